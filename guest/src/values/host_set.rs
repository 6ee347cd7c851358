use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::HostName;
use crate::order::Order;

// Copies share one list and its JSON, so a step costs about the same for 5 hosts as for 5,000.
/// Host names in order.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline, with = "Vec<HostName>"))]
pub struct HostSet(Rc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    names: Vec<HostName>,
    json: OnceCell<Box<RawValue>>,
    /// A set that is known to have all of these names.
    within: RefCell<Weak<Shared>>,
}

/// A plan comes to "all workers" in many ways. A set of at least this size is one of the latest, if it equals one.
const WORTH_SHARING: usize = 16;
const LATEST_KEPT: usize = 16;

thread_local! {
    static LATEST: RefCell<Vec<Weak<Shared>>> = const { RefCell::new(Vec::new()) };
}

impl HostSet {
    /// From names that are in order, with none repeated.
    fn from_sorted(names: Vec<HostName>) -> Self {
        debug_assert!(names.is_sorted_by(|left, right| left < right));
        let new = |names| Rc::new(Shared { names, ..Shared::default() });
        if names.len() < WORTH_SHARING {
            return Self(new(names));
        }
        LATEST.with_borrow_mut(|latest| {
            let is_same = |known: &Rc<Shared>| {
                known.names.len() == names.len() && known.names.iter().zip(&names).all(|(known, name)| known.is(name))
            };
            Self(latest.iter().filter_map(Weak::upgrade).find(is_same).unwrap_or_else(|| {
                let set = new(names);
                latest.retain(|known| known.strong_count() > 0);
                latest.truncate(LATEST_KEPT);
                latest.insert(0, Rc::downgrade(&set));
                set
            }))
        })
    }

    #[expect(clippy::disallowed_methods, reason = "it sorts all hosts")]
    fn from_unsorted(mut names: Vec<HostName>) -> Self {
        if !names.is_sorted_by(|left, right| left < right) {
            names.sort();
            names.dedup();
        }
        Self::from_sorted(names)
    }

    pub fn one(name: &HostName) -> Self {
        Self::from_sorted(vec![name.clone()])
    }

    pub fn has(&self, name: &HostName) -> bool {
        self.binary_search(name).is_ok()
    }

    pub fn filter(&self, mut keep: impl FnMut(&HostName) -> bool) -> Self {
        let mut kept = Vec::with_capacity(self.len());
        kept.extend(self.iter().filter(|name| keep(name)).cloned());
        kept.shrink_to_fit();
        if kept.len() == self.len() { self.clone() } else { Self::from_sorted(kept) }
    }

    /// Keeps only this host, and tells whether it was there.
    pub fn narrow_to(&mut self, host: &str) -> bool {
        *self = self.filter(|name| &**name == host);
        !self.is_empty()
    }

    pub fn without(&self, other: &Self) -> Self {
        if other.is_known_to_cover(self) {
            return Self::default();
        }
        let mut others = Walk(other);
        if other.is_empty() { self.clone() } else { self.filter(|name| !others.reaches(name)) }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        if other.is_known_to_cover(self) {
            return self.clone();
        }
        let mut others = Walk(other);
        if self.len() <= other.len() { self.filter(|name| others.reaches(name)) } else { other.intersection(self) }
    }

    pub fn union(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).cloned().collect()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let mut others = Walk(other);
        if self.len() <= other.len() { self.iter().any(|name| others.reaches(name)) } else { other.overlaps(self) }
    }

    /// Divides the hosts of several sets into parts that are in the same sets. Each part comes with the indexes of
    /// its sets. It walks each distinct list once, however many of the sets share it.
    pub fn partition<'s>(sets: impl IntoIterator<Item = &'s HostSet>) -> Vec<(HostSet, Vec<usize>)> {
        let (mut lists, mut list_at) = (Vec::<(&HostSet, Vec<usize>)>::new(), BTreeMap::new());
        for (index, set) in sets.into_iter().enumerate() {
            let at = *list_at.entry(Rc::as_ptr(&set.0)).or_insert(lists.len());
            if at == lists.len() {
                lists.push((set, Vec::new()));
            }
            lists[at].1.push(index);
        }
        let all = Self::union_of(&lists.iter().map(|(set, _)| (*set).clone()).collect::<Vec<_>>());
        // Each list splits the parts that it touches. A part is known by the last list that did, and its parent.
        let (mut part_of, mut origins) = (vec![0; all.len()], vec![(0, 0)]);
        for (at, (set, _)) in lists.iter().enumerate() {
            let (mut rest, mut children, mut last) = (Walk(&all), BTreeMap::new(), None);
            for name in set.iter() {
                rest.reaches(name);
                let part = &mut part_of[all.len() - rest.0.len() - 1];
                // Neighbours are mostly in one part.
                let (parent, child) = last.filter(|(parent, _)| parent == part).unwrap_or_else(|| {
                    let child = children.entry(*part).or_insert_with(|| {
                        origins.push((at, *part));
                        origins.len() - 1
                    });
                    (*part, *child)
                });
                (*part, last) = (child, Some((parent, child)));
            }
        }
        let mut members = vec![Vec::new(); origins.len()];
        all.iter().zip(part_of).for_each(|(name, part)| members[part].push(name.clone()));
        let part = |(part, names): (usize, Vec<HostName>)| {
            let ancestry =
                std::iter::successors(Some(part), |&part| Some(origins[part].1).filter(|&parent| parent != 0));
            let own_lists = ancestry.map(|part| &lists[origins[part].0]);
            let whole = own_lists.clone().map(|(set, _)| *set).find(|set| set.len() == names.len());
            let mut indexes: Vec<_> = own_lists.flat_map(|(_, indexes)| indexes).copied().collect();
            indexes.order();
            (whole.cloned().unwrap_or_else(|| Self::from_sorted(names)), indexes)
        };
        members.into_iter().enumerate().filter(|(_, names)| !names.is_empty()).map(part).collect()
    }

    /// The hosts that are in any of the sets.
    pub fn union_of(sets: &[HostSet]) -> Self {
        let Some(largest) = sets.iter().max_by_key(|set| set.len()) else { return Self::default() };
        let others: Vec<_> = sets.iter().filter(|set| !largest.covers(set)).collect();
        if others.is_empty() {
            largest.clone()
        } else {
            others.into_iter().chain([largest]).flat_map(|set| set.iter().cloned()).collect()
        }
    }

    pub fn covers(&self, other: &Self) -> bool {
        if self.is_known_to_cover(other) {
            return true;
        }
        let mut own = Walk(self);
        let covers = self.len() >= other.len() && other.iter().all(|name| own.reaches(name));
        if covers {
            other.0.within.replace(Rc::downgrade(&self.0));
        }
        covers
    }

    fn is_known_to_cover(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || other.0.within.borrow().as_ptr() == Rc::as_ptr(&self.0)
    }
}

/// A cursor for looking up names in rising order. It holds the part of the set that has not been passed yet.
struct Walk<'s>(&'s [HostName]);

impl Walk<'_> {
    #[inline(always)]
    fn reaches(&mut self, name: &HostName) -> bool {
        // Most sets have most of their names in common, so the next one is the likeliest.
        match self.0 {
            [] => false,
            [next, rest @ ..] if next.is(name) => {
                self.0 = rest;
                true
            }
            _ => self.searches(name),
        }
    }

    fn searches(&mut self, name: &HostName) -> bool {
        let found = if self.0[0] == *name { Ok(0) } else { self.0.binary_search(name) };
        self.0 = &self.0[found.map_or_else(|after| after, |at| at + 1)..];
        found.is_ok()
    }
}

impl FromIterator<HostName> for HostSet {
    fn from_iter<I: IntoIterator<Item = HostName>>(names: I) -> Self {
        Self::from_unsorted(names.into_iter().collect())
    }
}

impl Deref for HostSet {
    type Target = [HostName];

    fn deref(&self) -> &[HostName] {
        &self.0.names
    }
}

impl PartialEq for HostSet {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.covers(other)
    }
}

impl Serialize for HostSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = self.0.json.get_or_init(|| {
            // Nothing in a name's alphabet needs escaping.
            let list = if self.is_empty() { "[]".into() } else { format!("[\"{}\"]", self.join("\",\"")) };
            RawValue::from_string(list).expect("this is a list of strings")
        });
        json.serialize(serializer)
    }
}
