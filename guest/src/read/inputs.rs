//! The files of a request, from which each format takes what it recognises.

use super::deferred::DeferredFindings;
use super::paste_marks::with_paste_hint;
use super::rules::several_clusters;
use crate::findings::input::{invalid_syntax, unknown_format};
use crate::findings::{Finding, Findings, Severity};
use crate::resolve::is_network_data;
use crate::syntax::{self, Budget, Node, Source, Span, SyntaxError, Value};

type Documents<'a> = Result<Vec<Node<'a>>, SyntaxError>;

struct File<'a> {
    source: Source<'a>,
    documents: Documents<'a>,
    recognised: bool,
}

impl File<'_> {
    fn has_mapping(&self) -> bool {
        self.documents.iter().flatten().any(Node::is_map)
    }
}

pub struct Inputs<'a> {
    files: Vec<File<'a>>,
    repeated_keys: Findings,
    refusals: Vec<Finding>,
    pub budget: Budget,
    /// Whether hosts get their `ssh`.
    pub with_logins: bool,
    pub deferred: DeferredFindings,
}

impl<'a> Inputs<'a> {
    pub fn new(sources: impl Iterator<Item = Source<'a>>, with_logins: bool) -> Self {
        let mut budget = Budget::default();
        let parse = |source: Source<'a>| File {
            source,
            documents: syntax::parse(source.text, source.span, &mut budget).map(unpack_lists),
            recognised: false,
        };
        let files = sources.map(parse).collect();
        Self {
            files,
            repeated_keys: Findings::default(),
            refusals: Vec::new(),
            budget,
            with_logins,
            deferred: DeferredFindings::default(),
        }
    }

    /// Gives the files that are `wanted` to a parser that accepts more.
    pub fn parse_again(
        &mut self,
        wanted: fn(&Source) -> bool,
        parse: fn(&str, Span, &mut Budget) -> Documents<'static>,
    ) {
        for file in self.files.iter_mut().filter(|file| wanted(&file.source)) {
            let documents = parse(file.source.text, file.source.span, &mut self.budget);
            if documents.is_ok() || file.documents.is_err() {
                file.documents = documents.map(unpack_lists);
            }
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source<'a>> {
        self.files.iter().map(|file| &file.source)
    }

    /// The files that are still there, of those that are neither JSON nor YAML.
    pub fn texts(&self) -> impl Iterator<Item = &Source<'a>> {
        self.files.iter().filter(|file| !file.recognised && !file.has_mapping()).map(|file| &file.source)
    }

    /// The places of the files that a format has taken from so far.
    pub fn taken(&self) -> impl Iterator<Item = Span> {
        self.files.iter().filter(|file| file.recognised).map(|file| file.source.span)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.sources().any(|source| source.text.contains(name))
    }

    /// The JSON or YAML documents that are still there.
    pub fn documents(&self) -> impl Iterator<Item = &Node<'a>> {
        self.files.iter().flat_map(|file| file.documents.iter().flatten())
    }

    /// Takes the files that are `wanted`, of those that are neither JSON nor YAML.
    pub fn take_texts(&mut self, wanted: impl Fn(&Source) -> bool) -> Vec<Source<'a>> {
        self.take_files(|file| !file.has_mapping() && wanted(&file.source))
            .into_iter()
            .map(|(source, _)| source)
            .collect()
    }

    /// Takes the JSON or YAML files that are `wanted` for their names, whatever they hold. An empty one has no node.
    pub fn take_named(&mut self, wanted: impl Fn(&str) -> bool) -> Vec<(Source<'a>, Option<Node<'a>>)> {
        let mut taken = Vec::new();
        for (source, documents) in self.take_files(|file| wanted(file.source.name)) {
            let documents = self.parsed(&source, documents).unwrap_or_default();
            taken.extend(documents.is_empty().then_some((source, None)));
            taken.extend(documents.into_iter().map(|document| (source, Some(document))));
        }
        taken
    }

    fn take_files(&mut self, wanted: impl Fn(&File) -> bool) -> Vec<(Source<'a>, Documents<'a>)> {
        let take = |file: &mut File<'a>| {
            file.recognised = true;
            (file.source, std::mem::replace(&mut file.documents, Ok(Vec::new())))
        };
        self.files.iter_mut().filter(|file| !file.recognised && wanted(file)).map(take).collect()
    }

    /// What a parser made of a file. A failure ends the reading.
    pub fn parsed<T>(&mut self, source: &Source, result: Result<T, SyntaxError>) -> Option<T> {
        result.map_err(|error| self.refuse(syntax_fault(source, &error))).ok()
    }

    /// Reports a fault after which nothing else can be checked.
    pub fn refuse(&mut self, finding: Finding) {
        self.refusals.push(finding);
    }

    pub fn has_refusals(&self) -> bool {
        !self.refusals.is_empty()
    }

    /// Whether a file that no format has taken is neither JSON nor YAML.
    pub fn is_unparsed(&self) -> bool {
        self.files.iter().any(|file| file.documents.is_err())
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

    /// Refuses more than one of a kind of document that describes a whole cluster.
    pub fn refuse_several(&mut self, documents: &[(Source, Node)], kind: &str) {
        self.refusals.extend(several_clusters::among_objects(documents, kind));
    }

    pub fn note_repeated_keys(&mut self, document: &Node) {
        let mut repeated = Vec::new();
        document.repeated_keys(&mut repeated);
        for entry in repeated {
            if !self.repeated_keys.count_if_full(invalid_syntax::RULE.code.into(), Severity::Error, &[]) {
                self.repeated_keys.add(invalid_syntax::repeated_key(entry));
            }
        }
    }

    /// Reports the files that nothing could read, and gives the deferred findings if every file was read.
    pub fn finish(self, formats: &[&str], findings: &mut Findings) -> Option<DeferredFindings> {
        findings.append(self.repeated_keys);
        let any_recognised = self.files.iter().any(|file| file.recognised);
        let faults = self.files.iter().filter_map(|file| fault(file, any_recognised, formats));
        (faults.chain(self.refusals).map(|finding| findings.add(finding)).count() == 0).then_some(self.deferred)
    }
}

/// `kubectl get` wraps the objects that it prints in a `List`.
fn unpack_lists(documents: Vec<Node>) -> Vec<Node> {
    let mut unpacked = Vec::with_capacity(documents.len());
    for mut document in documents {
        let is_list = document.get("kind").str().is_some_and(|kind| kind.ends_with("List") && kind != "ResourceList");
        let items = document.get("items").items();
        if !is_list || items.is_empty() || items.iter().any(|item| item.get("kind").is_blank()) {
            unpacked.push(document);
        } else if let Value::List(items) = document.take("items").value {
            unpacked.extend(items);
        }
    }
    unpacked
}

pub fn is_named_as_data(source: &Source) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| source.name.ends_with(ending))
}

fn syntax_fault(source: &Source, error: &SyntaxError) -> Finding {
    with_paste_hint(
        invalid_syntax::from_parser(error, "", source.span.slice(error.offset, error.offset)),
        Some(error.cause),
        source,
    )
}

fn fault(File { source, documents, recognised }: &File, any_recognised: bool, formats: &[&str]) -> Option<Finding> {
    let may_pass = source.from_folder && any_recognised;
    match documents {
        Err(error) if !may_pass || is_named_as_data(source) => Some(syntax_fault(source, error)),
        Ok(documents) if !may_pass && !recognised && (!documents.is_empty() || !any_recognised) => {
            let first = documents.first();
            let finding = unknown_format::of_file(source, first, first.is_some_and(is_network_data), formats);
            Some(with_paste_hint(finding, None, source))
        }
        _ => None,
    }
}
