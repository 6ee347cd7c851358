//! Sorting that is compiled once. The standard library's adds 5 kB to the module for every place that uses it.

use std::cmp::Ordering;

/// Stable sorts.
pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|left, right| key(left).cmp(&key(right)));
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sorted_indexes(self.len(), &|left, right| compare(&self[left], &self[right]));
        permute(sources, &mut |left, right| self.swap(left, right));
    }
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
            items.arrange_by_key(|item| item.0);
            assert_eq!(items, wanted);
        }
    }
}
