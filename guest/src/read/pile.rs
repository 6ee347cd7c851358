//! The files of a request, from which each format takes what it recognises.

use crate::findings::{Finding, Findings};
use crate::rules::input::{invalid_syntax, unknown_format};
use crate::syntax::{self, Budget, Node, Source, SyntaxError};

struct File<'a> {
    source: Source<'a>,
    documents: Result<Vec<Node<'a>>, SyntaxError>,
    recognised: bool,
}

pub struct Pile<'a> {
    files: Vec<File<'a>>,
    repeated_keys: Vec<Finding>,
}

impl<'a> Pile<'a> {
    pub fn new(sources: impl Iterator<Item = Source<'a>>) -> Self {
        let mut budget = Budget::default();
        let parse = |source: Source<'a>| File {
            source,
            documents: syntax::parse(source.text, source.span, &mut budget),
            recognised: false,
        };
        Self { files: sources.map(parse).collect(), repeated_keys: Vec::new() }
    }

    /// Takes the JSON or YAML documents that are `wanted`, in order. The rest of their files may then go unread.
    pub fn take_documents(&mut self, wanted: impl Fn(&Source, &Node) -> bool) -> Vec<(Source<'a>, Node<'a>)> {
        let mut taken = Vec::new();
        for File { source, documents, recognised } in &mut self.files {
            let Ok(documents) = documents else { continue };
            for document in documents.extract_if(.., |document| wanted(source, document)) {
                *recognised = true;
                taken.push((*source, document));
            }
        }
        taken.iter().for_each(|(_, document)| self.note_repeated_keys(document));
        taken
    }

    pub fn note_repeated_keys(&mut self, document: &Node) {
        let mut repeated = Vec::new();
        document.repeated_keys(&mut repeated);
        self.repeated_keys.extend(repeated.into_iter().map(invalid_syntax::repeated_key));
    }

    /// Reports the files that nothing could read, and tells whether there were none.
    pub fn finish(self, findings: &mut Findings) -> bool {
        self.repeated_keys.into_iter().for_each(|finding| findings.add(finding));
        let any_recognised = self.files.iter().any(|file| file.recognised);
        let faults = self.files.iter().filter_map(|file| fault(file, any_recognised));
        faults.map(|finding| findings.add(finding)).count() == 0
    }
}

fn fault(File { source, documents, recognised }: &File, any_recognised: bool) -> Option<Finding> {
    let is_named_as_data = [".yaml", ".yml", ".json"].iter().any(|ending| source.name.ends_with(ending));
    let may_pass = source.from_folder && any_recognised;
    match documents {
        Err(error) if !may_pass || is_named_as_data => {
            Some(invalid_syntax::from_parser(error, "", source.span.slice(error.offset, error.offset)))
        }
        Ok(documents) if !may_pass && !recognised && (!documents.is_empty() || !any_recognised) => {
            Some(unknown_format::of_file(source, documents.first()))
        }
        _ => None,
    }
}
