//! `fn`: a KRM function. Its config is a `ControlPlaneBalancer`; hosts may also come from the list's items.

use super::render;
use crate::findings::Findings;
use crate::findings::input::{invalid_syntax, unknown_format};
use crate::read::describes_hosts;
use crate::report::{self, Outcome, krm};
use crate::request::{File, Format, Input, Op, Options};
use crate::response::{Output, Response};
use crate::syntax::{self, Budget, Node, Source, Sources};
use crate::yaml_text;

pub fn run(input: Input, options: &Options) -> Response {
    let options = Options { op: Some(Op::Render), format: Some(Format::Text), ..options.clone() };
    let mut sources = Sources::default();
    let stdin = input.files.first().map_or(("stdin", ""), |file| (file.name, file.text));
    let source = sources.add(stdin.0, stdin.1, false);
    let mut findings = Findings::default();
    let Some(list) = resource_list(&source, &mut findings) else {
        return report::respond(Outcome::of(findings), &sources, &options);
    };

    let (config, items) = (list.get("functionConfig"), list.get("items").items());
    let hosts_are_listed = !config.at("spec.hosts").is_blank();
    let describing = items.iter().filter(|item| !hosts_are_listed && describes_hosts(item));
    let describing: String =
        describing.map(|item| format!("{}\n---\n", yaml_text::document(&item.to_json()))).collect();
    let config = yaml_text::document(&config.to_json());
    let files =
        vec![File { from_folder: true, ..File::new("items", &describing) }, File::new("functionConfig", &config)];

    let mut inner_sources = Sources::default();
    let as_function = Options { op: Some(Op::Function), ..options.clone() };
    let outcome = render::run(Input { files, ..input }, &as_function, &mut inner_sources);
    let mut response = report::respond(outcome, &inner_sources, &options);
    let stderr = response.output.take().unwrap_or_default().stderr;
    response.output = Some(Output { stdout: krm::resource_list(&source, &list, &response), stderr });
    response
}

fn resource_list<'a>(source: &Source<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    let documents = syntax::parse(source.text, source.span, &mut Budget::default());
    let documents = documents.map_err(|error| {
        findings.add(invalid_syntax::from_parser(&error, "", source.span.slice(error.offset, error.offset)))
    });
    let list = documents
        .ok()?
        .into_iter()
        .find(|document| document.get("kind").is("ResourceList") && document.get("functionConfig").is_map());
    if list.is_none() {
        let hint = "Let kustomize run this, with a `ControlPlaneBalancer` under `generators` or `transformers`.";
        findings.add(unknown_format::RULE.finding("", "the input is not a ResourceList with a `functionConfig`", hint));
    }
    list
}
