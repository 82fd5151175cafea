//! "Did you mean": the known name that is nearest to a misspelt one.

/// No name is this long, and the bound lets the distance table live on the stack.
const MAX_NAME: usize = 63;

/// The candidate within a few typing slips of `word`, letter case aside. The first wins a tie.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (word.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|name| name.len() <= MAX_NAME && name.len().abs_diff(word.len()) <= allowed)
        .map(|name| (slips(word.as_bytes(), name.as_bytes(), allowed as u8), name))
        .filter(|&(slips, _)| usize::from(slips) <= allowed && usize::from(slips) < word.len())
        .min_by_key(|&(slips, _)| slips)
        .map(|(_, name)| name)
}

/// Edit distance, in which swapping two neighbours counts once. Past `allowed` it is only a lower bound.
fn slips(word: &[u8], name: &[u8], allowed: u8) -> u8 {
    let shared = word.iter().zip(name).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let (word, name) = (&word[shared..], &name[shared..]);
    let same = |i: usize, j: usize| word[i].eq_ignore_ascii_case(&name[j]);
    let mut row: [u8; MAX_NAME + 1] = core::array::from_fn(|j| j as u8);
    let mut above = row;
    for i in 0..word.len() {
        let two_above = core::mem::replace(&mut above, row);
        row[0] = i as u8 + 1;
        let mut least = row[0];
        for j in 0..name.len() {
            row[j + 1] = (above[j] + u8::from(!same(i, j))).min(above[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(two_above[j - 1] + 1);
            }
            least = least.min(row[j + 1]);
        }
        if least > allowed {
            return least;
        }
    }
    row[name.len()]
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn finds_slips_and_nothing_far() {
        let names = ["MOV", "MUL", "TEXCOORD", "X"];
        assert_eq!(closest("move", names), Some("MOV"));
        assert_eq!(closest("MLU", names), Some("MUL"));
        assert_eq!(closest("TEXCORD", names), Some("TEXCOORD"));
        assert_eq!(closest("ADD", names), None);
        assert_eq!(closest("Y", names), None);
    }
}
