//! Where each host stands in the list that its author wrote. In the merged list it has another index.

use std::collections::HashMap;

use crate::syntax::Node;

/// By the index in the merged list. The hosts of the first list keep theirs, and are here only if a later one adds to them.
#[derive(Default)]
pub struct OwnPlaces(HashMap<usize, Vec<Place>>);

struct Place {
    index: usize,
    /// The fields that this list gives the host. Absent for the list that has brought it, which answers for all the rest.
    fields: Option<Vec<String>>,
}

/// The index of a path such as `hosts[1].address`, and what follows it.
pub fn split_at_host(path: &str) -> Option<(usize, &str)> {
    let (index, rest) = path.strip_prefix("hosts[")?.split_once(']')?;
    Some((index.parse().ok()?, rest))
}

impl OwnPlaces {
    pub fn note(&mut self, merged: usize, index: usize, host: &Node, is_new: bool) {
        let stated = || host.entries().iter().filter(|it| !it.node.is_blank()).map(|it| it.key.to_string()).collect();
        self.0.entry(merged).or_default().push(Place { index, fields: (!is_new).then(stated) });
    }

    /// Gives each path in a text the index of the list that has the last word on its field.
    pub fn rewrite(&self, text: &mut String) {
        if self.0.is_empty() {
            return;
        }
        let starts: Vec<_> = text.match_indices("hosts[").map(|(start, _)| start).collect();
        for start in starts.into_iter().rev() {
            let Some((merged, rest)) = split_at_host(&text[start..]) else { continue };
            let field = rest.trim_start_matches('.').split(|it: char| !it.is_alphanumeric()).next().unwrap_or_default();
            let has_field = |place: &&Place| place.fields.as_ref().is_none_or(|all| all.iter().any(|it| it == field));
            let Some(place) = self.0.get(&merged).and_then(|places| places.iter().rfind(has_field)) else { continue };
            text.replace_range(start..text.len() - rest.len(), &format!("hosts[{}]", place.index));
        }
    }
}
