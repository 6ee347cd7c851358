//! Sorting, with one copy of the algorithm.
//!
//! The standard library compiles its sort anew for each comparison, at about 5 KB each, and `collect` into a `BTreeMap` or
//! a `BTreeSet` sorts too. Every start of the plugin reads the whole module, so only code that sorts all hosts uses those.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

/// As the `sort` methods of a slice: equal items keep their order.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Makes each key once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources = sorted_indexes(self.len(), &mut |left, right| compare(&self[left], &self[right]));
        rearrange(sources, &mut |left, right| self.swap(left, right));
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let sources = sorted_indexes(keys.len(), &mut |left, right| keys[left].cmp(&keys[right]));
        drop(keys);
        rearrange(sources, &mut |left, right| self.swap(left, right));
    }
}

#[inline(never)]
#[expect(clippy::disallowed_methods, reason = "this is the one copy")]
fn sorted_indexes(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indexes: Vec<_> = (0..length).collect();
    indexes.sort_by(|&left, &right| compare(left, right));
    indexes
}

/// Brings the item at `sources[at]` to each place `at`.
#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        // The item that was at `start` travels round its cycle, and each place that it leaves is done.
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

/// As `collect`.
pub trait IntoOrdered: Iterator + Sized {
    fn into_set(self) -> BTreeSet<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut set = BTreeSet::new();
        set.extend(self);
        set
    }

    fn into_map<K: Ord, V>(self) -> BTreeMap<K, V>
    where
        Self: Iterator<Item = (K, V)>,
    {
        let mut map = BTreeMap::new();
        map.extend(self);
        map
    }
}

impl<I: Iterator> IntoOrdered for I {}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "it is the reference")]
    fn agrees_with_the_standard_sort_on_every_short_list() {
        for length in 0..=6 {
            for digits in 0..4_usize.pow(length) {
                let items: Vec<_> = (0..length).map(|at| (digits >> (2 * at) & 3, at)).collect();
                let [mut wanted, mut by_key, mut by_comparison] = [(); 3].map(|()| items.clone());
                wanted.sort_by_key(|item| item.0);
                by_key.order_by_key(|item| item.0);
                by_comparison.order_by(|left, right| left.0.cmp(&right.0));
                assert_eq!((&by_key, &by_comparison), (&wanted, &wanted));
            }
        }
    }
}
