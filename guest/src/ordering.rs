//! Sorting that is compiled once. The standard library's adds 5 kB to the module for every place that uses it.

use std::cmp::Ordering;

/// Stable sorts.
pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|left, right| key(left).cmp(&key(right)));
    }

    /// Quicker on long lists. `rank` must never fall where `compare` rises; `compare` only settles its ties.
    fn arrange_by_rank(&mut self, rank: impl Fn(&T) -> u128, compare: impl Fn(&T, &T) -> Ordering);
}

/// A rank that orders texts by their first 16 bytes.
pub fn text_rank(text: &str) -> u128 {
    let (mut first, length) = ([0; 16], text.len().min(16));
    first[..length].copy_from_slice(&text.as_bytes()[..length]);
    u128::from_be_bytes(first)
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sorted_indexes(self.len(), &|left, right| compare(&self[left], &self[right]));
        permute(sources, &mut |left, right| self.swap(left, right));
    }

    fn arrange_by_rank(&mut self, rank: impl Fn(&T) -> u128, compare: impl Fn(&T, &T) -> Ordering) {
        let ranked = self.iter().map(rank).zip(0..).collect();
        let sources = ranked_indexes(ranked, &|left, right| compare(&self[left], &self[right]));
        permute(sources, &mut |left, right| self.swap(left, right));
    }
}

#[inline(never)]
fn ranked_indexes(mut ranked: Vec<(u128, usize)>, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    ranked.sort_by(|left, right| if left.0 == right.0 { compare(left.1, right.1) } else { left.0.cmp(&right.0) });
    ranked.iter().map(|(_, index)| *index).collect()
}

#[inline(never)]
fn sorted_indexes(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indexes: Vec<_> = (0..count).collect();
    indexes.sort_by(|&left, &right| compare(left, right));
    indexes
}

/// Brings the item at `sources[at]` to `at`, one cycle after another.
#[inline(never)]
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}

pub trait Gather: Iterator + Sized {
    /// `collect` for a B-tree, whose own way sorts first.
    fn gather<C: Default + Extend<Self::Item>>(self) -> C {
        let mut collection = C::default();
        collection.extend(self);
        collection
    }
}

impl<I: Iterator> Gather for I {}

#[cfg(test)]
mod tests {
    use super::Arrange;

    #[test]
    fn every_short_list_is_sorted_as_the_standard_library_sorts_it() {
        for digits in 0..5usize.pow(5) {
            let mut items: Vec<_> = (0..5).map(|at| (digits / 5usize.pow(at) % 5, at)).collect();
            let mut wanted = items.clone();
            wanted.sort_by_key(|item| item.0);
            let mut ranked = items.clone();
            items.arrange_by_key(|item| item.0);
            ranked.arrange_by_rank(|item| item.0 as u128 / 2, |left, right| left.0.cmp(&right.0));
            assert_eq!((&items, &ranked), (&wanted, &wanted));
        }
    }
}
