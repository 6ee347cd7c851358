use std::ops::Deref;
use std::rc::Rc;

use serde::Serialize;

use super::HostName;

// Copies share one list, so a step costs the same for 5 hosts as for 5,000.
/// Host names in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct HostSet(Rc<[HostName]>);

impl HostSet {
    pub fn one(name: &HostName) -> Self {
        Self(Rc::new([name.clone()]))
    }

    pub fn has(&self, name: &HostName) -> bool {
        self.0.binary_search(name).is_ok()
    }

    pub fn filter(&self, keep: impl Fn(&HostName) -> bool) -> Self {
        self.iter().filter(|name| keep(name)).cloned().collect()
    }

    /// Keeps only this host, and tells whether it was there.
    pub fn narrow_to(&mut self, host: &str) -> bool {
        *self = self.filter(|name| &**name == host);
        !self.is_empty()
    }

    pub fn without(&self, other: &Self) -> Self {
        if other.is_empty() { self.clone() } else { self.filter(|name| !other.has(name)) }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        if self.len() <= other.len() { self.filter(|name| other.has(name)) } else { other.intersection(self) }
    }

    pub fn union(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).cloned().collect()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        if self.len() <= other.len() { self.iter().any(|name| other.has(name)) } else { other.overlaps(self) }
    }

    pub fn covers(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || (self.len() >= other.len() && other.iter().all(|name| self.has(name)))
    }
}

impl FromIterator<HostName> for HostSet {
    fn from_iter<I: IntoIterator<Item = HostName>>(names: I) -> Self {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort();
        names.dedup();
        Self(names.into())
    }
}

impl Deref for HostSet {
    type Target = [HostName];

    fn deref(&self) -> &[HostName] {
        &self.0
    }
}
