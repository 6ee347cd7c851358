use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::HostName;
use crate::ordering::Arrange;

// Copies share one list and its JSON, so a step costs about the same for 5 hosts as for 5,000.
/// Host names in order.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline, with = "Vec<HostName>"))]
pub struct HostSet(Rc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    names: Vec<HostName>,
    json: OnceCell<Box<RawValue>>,
}

impl HostSet {
    /// From names that are in order, with none repeated.
    fn from_sorted(names: Vec<HostName>) -> Self {
        debug_assert!(names.is_sorted_by(|left, right| left < right));
        Self(Rc::new(Shared { names, json: OnceCell::new() }))
    }

    pub fn one(name: &HostName) -> Self {
        Self::from_sorted(vec![name.clone()])
    }

    pub fn has(&self, name: &HostName) -> bool {
        self.binary_search(name).is_ok()
    }

    pub fn filter(&self, mut keep: impl FnMut(&HostName) -> bool) -> Self {
        let kept: Vec<_> = self.iter().filter(|name| keep(name)).cloned().collect();
        if kept.len() == self.len() { self.clone() } else { Self::from_sorted(kept) }
    }

    /// Keeps only this host, and tells whether it was there.
    pub fn narrow_to(&mut self, host: &str) -> bool {
        *self = self.filter(|name| &**name == host);
        !self.is_empty()
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut others = Walk(other);
        if other.is_empty() { self.clone() } else { self.filter(|name| !others.reaches(name)) }
    }

    pub fn intersection(&self, other: &Self) -> Self {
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

    pub fn covers(&self, other: &Self) -> bool {
        let mut own = Walk(self);
        Rc::ptr_eq(&self.0, &other.0) || (self.len() >= other.len() && other.iter().all(|name| own.reaches(name)))
    }
}

/// The rest of a set, for looking names up in their order.
struct Walk<'s>(&'s [HostName]);

impl Walk<'_> {
    fn reaches(&mut self, name: &HostName) -> bool {
        // Most sets have most of their names in common, so the next one is the likeliest.
        let found = if self.0.first().is_some_and(|next| next.is(name)) { Ok(0) } else { self.0.binary_search(name) };
        self.0 = &self.0[found.map_or_else(|after| after, |at| at + 1)..];
        found.is_ok()
    }
}

impl FromIterator<HostName> for HostSet {
    fn from_iter<I: IntoIterator<Item = HostName>>(names: I) -> Self {
        let mut names: Vec<_> = names.into_iter().collect();
        if !names.is_sorted_by(|left, right| left < right) {
            names.arrange_by(HostName::cmp);
            names.dedup();
        }
        Self::from_sorted(names)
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
