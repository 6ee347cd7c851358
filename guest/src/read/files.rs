//! A request's files, once each has its place in the input.

use super::inputs::{Inputs, is_named_as_data};
use super::{formats, repeats, running};
use crate::findings::Findings;
use crate::order::Order;
use crate::request::File;
use crate::syntax::{self, Budget, Source, Sources, Span};

#[derive(Clone, Default)]
pub struct Files<'a> {
    /// In the order of their places.
    pub descriptions: Vec<Source<'a>>,
    /// Each with the name of the template that it replaces.
    pub templates: Vec<(&'a str, Source<'a>)>,
    /// Those of the descriptions that are the administrator's policy.
    pub policies: Vec<Span>,
}

impl<'a> Files<'a> {
    pub fn add(given: Vec<File<'a>>, sources: &mut Sources<'a>) -> Self {
        let mut files = Self::default();
        for file in repeats::each_once(given) {
            let source = sources.add(file.name, file.text, file.from_folder);
            files.policies.extend(file.is_policy.then_some(source.span));
            match file.template {
                Some(name) => files.templates.push((name, source)),
                None => files.descriptions.push(source),
            }
        }
        files
    }

    /// Leaves what holds for every cluster of a fleet.
    pub fn take_descriptions(&mut self) -> Vec<Source<'a>> {
        self.descriptions.extract_if(.., |source| !self.policies.contains(&source.span)).collect()
    }

    pub fn with(&self, descriptions: &[Source<'a>]) -> Self {
        let mut files = self.clone();
        files.descriptions.extend(descriptions);
        files.descriptions.order_by_key(|source| source.span);
        files
    }

    /// The files of folders that no format takes. One that is named as YAML or JSON and does not parse is a fault instead.
    pub fn unread(&self) -> Vec<Source<'a>> {
        let mut inputs = Inputs::new(self.descriptions.iter().copied(), false);
        let (layers, _) = formats::read_all(&mut inputs, &mut Findings::default());
        running::take(&mut inputs, layers.iter().any(|layer| running::describes_cluster(&layer.tree)));
        let taken: Vec<_> = inputs.taken().collect();
        let is_faulty = |source: &Source| {
            is_named_as_data(source) && syntax::parse(source.text, source.span, &mut Budget::default()).is_err()
        };
        let rest = self.descriptions.iter().filter(|source| taken.binary_search(&source.span).is_err());
        rest.filter(|source| source.from_folder && !is_faulty(source)).copied().collect()
    }

    pub fn bytes(&self) -> u64 {
        let templates = self.templates.iter().map(|(_, source)| source);
        self.descriptions.iter().chain(templates).map(|source| source.text.len() as u64).sum()
    }
}
