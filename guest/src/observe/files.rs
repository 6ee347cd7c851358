//! A host's files, and the configs that are spread over several of them.

use std::collections::BTreeMap;

use glob::{MatchOptions, Pattern};

use crate::document::Text;
use crate::limits;
use crate::order::IntoOrdered;
use crate::syntax::configs::{Config, Directive};
use crate::values::HostName;

/// Absolute path to text.
pub type Files<'a> = BTreeMap<&'a str, &'a str>;

pub type HostFiles<'a> = BTreeMap<HostName, Files<'a>>;

/// The files as one program sees them.
pub struct View<'v, 'a> {
    pub files: &'v Files<'a>,
    /// Each path in the program's container, and that path on the host. None for a program on the host itself.
    pub mounts: &'v [(String, String)],
}

/// A config with its `include`s in place.
pub struct Expanded<'a> {
    pub directives: Vec<Directive<'a>>,
    /// Whether a part could not be read, or an included file was not given.
    pub is_partial: bool,
}

impl<'a> View<'_, 'a> {
    pub fn host_path(&self, path: &str) -> String {
        let mapped = self.mounts.iter().filter_map(|(inside, outside)| {
            let rest = path
                .strip_prefix(inside.trim_end_matches('/'))
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some((rest.len(), format!("{}{rest}", outside.trim_end_matches('/'))))
        });
        mapped.min().map_or_else(|| path.into(), |(_, path)| path)
    }

    pub fn expand(&self, path: &'a str, parse: &dyn Fn(&'a str, &str) -> Config<'a>) -> Expanded<'a> {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let mut includer =
            Includer { view: self, folder, parse, files_left: limits::INCLUDED_FILES, is_partial: false };
        Expanded { directives: includer.file(path, 0), is_partial: includer.is_partial }
    }
}

struct Includer<'i, 'a> {
    view: &'i View<'i, 'a>,
    /// A relative path starts from the main config's folder.
    folder: &'a str,
    parse: &'i dyn Fn(&'a str, &str) -> Config<'a>,
    files_left: usize,
    is_partial: bool,
}

impl<'a> Includer<'_, 'a> {
    fn file(&mut self, path: &'a str, depth: usize) -> Vec<Directive<'a>> {
        if self.files_left == 0 || depth > limits::DEPTH {
            self.is_partial = true;
            return Vec::new();
        }
        self.files_left -= 1;
        let config = (self.parse)(path, self.view.files[path]);
        self.is_partial |= !config.unread.is_empty();
        self.block(config.directives, depth + 1)
    }

    fn block(&mut self, directives: Vec<Directive<'a>>, depth: usize) -> Vec<Directive<'a>> {
        let mut expanded = Vec::with_capacity(directives.len());
        for directive in directives {
            match directive.included() {
                Some(pattern) => {
                    self.matching(&pattern.text).into_iter().for_each(|path| expanded.extend(self.file(path, depth)))
                }
                None => expanded.push(Directive { block: self.block(directive.block, depth + 1), ..directive }),
            }
        }
        expanded
    }

    /// Even a pattern that matches nothing leaves doubt, since not all of a host's files need be given.
    fn matching(&mut self, pattern: &str) -> Vec<&'a str> {
        let pattern =
            if pattern.starts_with('/') { self.view.host_path(pattern) } else { format!("{}/{pattern}", self.folder) };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        // Matching takes a time that grows steeply with the number of stars.
        let pattern = Pattern::new(&pattern).ok().filter(|_| pattern.matches('*').count() <= 2);
        let paths = self.view.files.keys().copied();
        let paths: Vec<_> =
            paths.filter(|path| pattern.as_ref().is_some_and(|glob| glob.matches_with(path, options))).collect();
        self.is_partial |= paths.is_empty();
        paths
    }
}

/// One host's part of `observed.files`.
pub fn texts<'a>(observed: &'a BTreeMap<String, Text>) -> Files<'a> {
    observed.iter().map(|(path, text)| (&**path, text.0)).into_map()
}
