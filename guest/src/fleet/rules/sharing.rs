//! Finds what several clusters have, in a time that grows with their number and not with its square.

use crate::order::Order;

/// A key, the index of the cluster that has it, and how it has it.
type Use<K, T> = (K, usize, T);

/// For each item that clashes with another cluster's item of the same key: that item, and the other.
pub fn pairs<K: Ord, T>(items: &mut [Use<K, T>], clashes: impl Fn(&T, &T) -> bool) -> Vec<[&Use<K, T>; 2]> {
    /// Items that are further apart than this in their order are not compared.
    const REACH: usize = 64;
    items.order_by(|left, right| left.0.cmp(&right.0));
    let mut pairs = Vec::new();
    for group in items.chunk_by(|left, right| left.0 == right.0) {
        for (at, item) in group.iter().enumerate() {
            let mut near = group[at.saturating_sub(REACH)..].iter().take(2 * REACH);
            pairs.extend(near.find(|other| other.1 != item.1 && clashes(&item.2, &other.2)).map(|other| [item, other]));
        }
    }
    pairs
}
