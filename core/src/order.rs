//! One sort for all lists that are off the hot path. Each use of `slice::sort` adds kilobytes to the page's download.

use alloc::{collections::BinaryHeap, vec::Vec};

/// Sorts by a pair of numbers, keeping the order of equal items.
pub fn sort_by_key<T>(items: &mut [T], key: impl Fn(&T) -> (u32, u32)) {
    let mut sources = in_order(items.iter().map(key).zip(0..).collect());
    for start in 0..items.len() {
        // Each cycle of the permutation is walked once, marking its places as done.
        let mut place = start;
        loop {
            let source = core::mem::replace(&mut sources[place].1, place);
            if source == start || source == place {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}

type Keyed = Vec<((u32, u32), usize)>;

/// A heap sort is the least code, and most lists are in order already.
#[inline(never)]
fn in_order(keyed: Keyed) -> Keyed {
    if keyed.is_sorted() { keyed } else { BinaryHeap::from(keyed).into_sorted_vec() }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    #[test]
    fn agrees_with_the_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..60 {
            let mut items: Vec<_> = (0..length).map(|index| (random.u32(..3), random.u32(..3), index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| (item.0, item.1));
            super::sort_by_key(&mut items, |item| (item.0, item.1));
            assert_eq!(items, expected);
        }
    }
}
