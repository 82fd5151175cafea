//! POSIX extended regular expressions over bytes, as `!match` and `!instances` take them.
//!
//! Only whether there is a match is asked, so a search that never visits a state twice at one place is enough.
//!
//! A library would not replace much. `regex-syntax` reads another language (`[\]]`, `\d`, `a**`, `[a&&b]`, `(|a)`), so
//! the reader, which is most of this file, would stay. `regex-automata` would replace only the search, and cannot stop
//! one at the evaluation's limit on steps. `regex-lite` needs `std`.

use super::{
    limits::{MAX_NESTING, MAX_REGEX_STATES},
    syntax::scan::is_word_byte,
};
use alloc::{vec, vec::Vec};

/// The most that `{m,n}` counts.
const MAX_REPEAT: usize = 255;

type ByteSet = [u64; 4];

/// Jumps are relative, so that a piece can be copied to repeat it.
#[derive(Clone, Copy)]
enum State {
    Byte(ByteSet),
    Either(isize),
    Jump(isize),
    Start,
    End,
    WordStart,
    WordEnd,
}

pub struct Regex {
    states: Vec<State>,
    /// The round in which each state was last visited. Rounds count on from one search to the next.
    visited: Vec<u64>,
    round: u64,
    /// The states to visit at this place and at the next.
    queues: [Vec<usize>; 2],
}

/// Why a pattern is refused.
pub type Refusal = &'static str;

fn set_of(test: impl Fn(u8) -> bool) -> ByteSet {
    let mut set = [0; 4];
    (0..=255).filter(|&byte| test(byte)).for_each(|byte| set[usize::from(byte / 64)] |= 1 << (byte % 64));
    set
}

fn holds(set: &ByteSet, byte: u8) -> bool {
    set[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
}

impl Regex {
    pub fn new(pattern: &[u8]) -> Result<Self, Refusal> {
        let mut reader = Reader { rest: pattern };
        let states = reader.alternatives(0)?;
        if !reader.rest.is_empty() {
            return Err("a `)` has no `(`");
        }
        Ok(Self { visited: vec![0; states.len()], states, round: 0, queues: Default::default() })
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Whether it occurs in a text, and the steps taken. With more steps than allowed, the answer is void.
    pub fn search(&mut self, text: &[u8], allowed: u64) -> (bool, u64) {
        let is_word = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(|&byte| is_word_byte(byte));
        let ([pending, next], mut steps) = (&mut self.queues, 0);
        let is_anchored = matches!(self.states.first(), Some(State::Start));
        next.clear();
        for at in 0..=text.len() {
            pending.clear();
            core::mem::swap(pending, next);
            pending.extend((at == 0 || !is_anchored).then_some(0));
            if pending.is_empty() || steps > allowed {
                break;
            }
            self.round += 1;
            while let Some(index) = pending.pop() {
                steps += 1;
                let Some(state) = self.states.get(index) else { return (true, steps) };
                if core::mem::replace(&mut self.visited[index], self.round) == self.round {
                    continue;
                }
                match *state {
                    State::Byte(set) if text.get(at).is_some_and(|&byte| holds(&set, byte)) => next.push(index + 1),
                    State::Either(offset) => pending.extend([index + 1, index.wrapping_add_signed(offset)]),
                    State::Jump(offset) => pending.push(index.wrapping_add_signed(offset)),
                    State::Start if at == 0 => pending.push(index + 1),
                    State::End if at == text.len() => pending.push(index + 1),
                    State::WordStart if !is_word(at.checked_sub(1)) && is_word(Some(at)) => pending.push(index + 1),
                    State::WordEnd if is_word(at.checked_sub(1)) && !is_word(Some(at)) => pending.push(index + 1),
                    _ => {}
                }
            }
        }
        (false, steps)
    }
}

struct Reader<'a> {
    rest: &'a [u8],
}

fn bounded(states: usize) -> Result<(), Refusal> {
    if states <= MAX_REGEX_STATES { Ok(()) } else { Err("it is over the limit on size") }
}

impl Reader<'_> {
    fn take(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn byte(&mut self, missing: Refusal) -> Result<u8, Refusal> {
        self.rest.split_off_first().copied().ok_or(missing)
    }

    fn alternatives(&mut self, depth: u32) -> Result<Vec<State>, Refusal> {
        let mut states = self.sequence(depth)?;
        while self.take(b"|") {
            let other = self.sequence(depth)?;
            states.insert(0, State::Either(states.len() as isize + 2));
            states.push(State::Jump(other.len() as isize + 1));
            states.extend(other);
            bounded(states.len())?;
        }
        Ok(states)
    }

    fn sequence(&mut self, depth: u32) -> Result<Vec<State>, Refusal> {
        let (mut states, before) = (Vec::new(), self.rest.len());
        while !matches!(self.rest, [] | [b'|' | b')', ..]) {
            let is_start = self.rest[0] == b'^';
            let atom = self.atom(depth)?;
            match self.repeat()? {
                Some(_) if is_start => return Err("`^` cannot be repeated"),
                Some((least, most)) => repeat(&mut states, &atom, least, most)?,
                None => states.extend(atom),
            }
            bounded(states.len())?;
        }
        if self.rest.len() < before { Ok(states) } else { Err("it is empty, or one of its alternatives is") }
    }

    fn atom(&mut self, depth: u32) -> Result<Vec<State>, Refusal> {
        if self.repeat()?.is_some() {
            return Err("a repeat follows nothing that can be repeated");
        }
        let state = match self.byte("it ends early")? {
            b'(' if self.take(b")") => return Ok(Vec::new()),
            b'(' if depth >= MAX_NESTING => return Err("it is over the limit on nesting"),
            b'(' => {
                let states = self.alternatives(depth + 1)?;
                return if self.take(b")") { Ok(states) } else { Err("a `(` has no `)`") };
            }
            b'^' => State::Start,
            b'$' => State::End,
            b'.' => State::Byte([u64::MAX; 4]),
            b'[' if self.take(b"[:<:]]") => State::WordStart,
            b'[' if self.take(b"[:>:]]") => State::WordEnd,
            b'[' => State::Byte(self.bracket()?),
            b'\\' => match self.byte("it ends in a backslash")? {
                b'1'..=b'9' => return Err("back-references are not part of POSIX extended expressions"),
                quoted => State::Byte(set_of(|byte| byte == quoted)),
            },
            plain => State::Byte(set_of(|byte| byte == plain)),
        };
        Ok(vec![state])
    }

    /// The least and the most repeats, if a repeat is next.
    fn repeat(&mut self) -> Result<Option<(usize, Option<usize>)>, Refusal> {
        let bounds = match self.rest {
            [b'*', ..] => (0, None),
            [b'+', ..] => (1, None),
            [b'?', ..] => (0, Some(1)),
            [b'{', b'0'..=b'9', ..] => {
                self.take(b"{");
                let least = self.count().unwrap_or_default();
                let most = if self.take(b",") { self.count() } else { Some(least) };
                let is_valid = self.take(b"}") && (least..=MAX_REPEAT).contains(&most.unwrap_or(least));
                return if is_valid { Ok(Some((least, most))) } else { Err("a `{m,n}` needs m <= n <= 255") };
            }
            _ => return Ok(None),
        };
        self.rest = &self.rest[1..];
        Ok(Some(bounds))
    }

    fn count(&mut self) -> Option<usize> {
        let digits = self.rest.split_off(..self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
        let numbers = digits.iter().map(|digit| usize::from(digit - b'0'));
        numbers.reduce(|count, digit| (count * 10 + digit).min(MAX_REPEAT + 1))
    }

    fn bracket(&mut self) -> Result<ByteSet, Refusal> {
        let (is_negated, mut set, mut is_first) = (self.take(b"^"), [0; 4], true);
        while is_first || !self.take(b"]") {
            let more = if self.take(b"[:") {
                self.named_class()?
            } else if !is_first && matches!(self.rest, [b'-', next, ..] if *next != b']') {
                return Err("a `-` in brackets is not first, last or in a range");
            } else {
                let first = self.bracket_byte()?;
                let is_range = !self.rest.starts_with(b"-]") && self.take(b"-");
                let last = if is_range { self.bracket_byte()? } else { first };
                if last < first {
                    return Err("a range in brackets runs backwards");
                }
                set_of(|byte| (first..=last).contains(&byte))
            };
            set = core::array::from_fn(|word| set[word] | more[word]);
            is_first = false;
        }
        Ok(if is_negated { set.map(|word| !word) } else { set })
    }

    fn bracket_byte(&mut self) -> Result<u8, Refusal> {
        match *self.rest {
            [b'[', b'.', byte, b'.', b']', ..] | [b'[', b'=', byte, b'=', b']', ..] => {
                self.rest = &self.rest[5..];
                Ok(byte)
            }
            [b'[', b'.' | b'=', ..] => Err("`[. .]` and `[= =]` take one character"),
            _ => self.byte("a `[` has no `]`"),
        }
    }

    fn named_class(&mut self) -> Result<ByteSet, Refusal> {
        let name = self.rest.split_off(..self.rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let test: fn(&u8) -> bool = match name.filter(|_| self.take(b":]")).unwrap_or_default() {
            b"alnum" => u8::is_ascii_alphanumeric,
            b"alpha" => u8::is_ascii_alphabetic,
            b"blank" => |byte| matches!(byte, b' ' | b'\t'),
            b"cntrl" => u8::is_ascii_control,
            b"digit" => u8::is_ascii_digit,
            b"graph" => u8::is_ascii_graphic,
            b"lower" => u8::is_ascii_lowercase,
            b"print" => |byte| matches!(byte, b' '..=b'~'),
            b"punct" => u8::is_ascii_punctuation,
            b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
            b"upper" => u8::is_ascii_uppercase,
            b"xdigit" => u8::is_ascii_hexdigit,
            _ => return Err("it names an unknown class of characters"),
        };
        Ok(set_of(|byte| test(&byte)))
    }
}

fn repeat(states: &mut Vec<State>, atom: &[State], least: usize, most: Option<usize>) -> Result<(), Refusal> {
    bounded((atom.len() + 1) * most.unwrap_or(least + 1))?;
    let len = atom.len() as isize;
    (0..least).for_each(|_| states.extend(atom));
    for _ in least..most.unwrap_or(least + 1) {
        states.push(State::Either(len + 1 + isize::from(most.is_none())));
        states.extend(atom);
        states.extend(most.is_none().then_some(State::Jump(-len - 1)));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::Regex;

    #[test]
    fn matches_as_llvm_does() {
        for (pattern, matching, other) in [
            ("^(a|c)b{1,2}$", "abb", "abbb"),
            ("x[^]a-c-]*y", "_xdey", "x]y"),
            ("[[:digit:]]+\\.$", "v12.", "v12x"),
            ("[[:<:]]b", "a b", "ab"),
            ("^(a*)*b", "aaab", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"),
            ("()a{\\d", "a{d", "a{1"),
        ] {
            let mut regex = Regex::new(pattern.as_bytes()).unwrap();
            assert_eq!(
                [matching, other].map(|text| regex.search(text.as_bytes(), 10_000).0),
                [true, false],
                "{pattern}"
            );
        }
    }

    #[test]
    fn refuses_what_llvm_refuses() {
        for pattern in ["", "a|", "a)", "(", "a**", "*a", "^*", "[a", "[z-a]", "a{2,1}", "a{256}", "[[:x:]]", "a\\"] {
            assert!(Regex::new(pattern.as_bytes()).is_err(), "{pattern}");
        }
    }
}
