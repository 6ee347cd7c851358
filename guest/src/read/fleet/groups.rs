//! The clusters found so far, and which of them a folder belongs to.

use std::ops::Range;

use super::classify::File;
use crate::order::Order;

/// A cluster while its files are gathered.
pub struct Group<'f, 'a> {
    /// Its main file.
    pub head: &'f File<'a>,
    pub name: String,
    pub folder: &'f [&'a str],
    pub files: Vec<&'f File<'a>>,
}

/// Sorted by their folders.
pub struct Groups<'f, 'a>(pub Vec<Group<'f, 'a>>);

impl<'f, 'a> Groups<'f, 'a> {
    pub fn add(&mut self, head: &'f File<'a>) {
        self.0.push(Group { head, name: head.name.clone(), folder: &head.folder, files: vec![head] });
    }

    pub fn sort(&mut self) {
        self.0.order_by_key(|group| group.folder);
    }

    /// The indexes of those in a folder or below it.
    pub fn under(&self, folder: &[&str]) -> Range<usize> {
        let start = self.0.partition_point(|group| group.folder < folder);
        start..start + self.0[start..].partition_point(|group| group.folder.starts_with(folder))
    }

    /// The only one in the nearest folder, from this one upwards, that has any in or below it.
    pub fn nearest(&self, folder: &[&str]) -> Option<usize> {
        let found = (0..=folder.len()).rev().map(|depth| self.under(&folder[..depth])).find(|it| !it.is_empty())?;
        (found.len() == 1).then_some(found.start)
    }

    /// The nearest, if the folder is that one's own or below it.
    pub fn around(&self, folder: &[&str]) -> Option<usize> {
        self.nearest(folder).filter(|at| folder.starts_with(self.0[*at].folder))
    }
}
