//! The operations of `call`. Each runs the stages that it needs.

mod about;
mod admit;
mod archive;
mod cluster;
mod diff;
mod fleet;
mod function;
mod import;
mod plan;
mod remove;
mod render;
mod select;
mod share;
mod sides;
mod spare_address;
mod survey;
mod topology;

use crate::findings::input::{invalid_syntax, limit_exceeded};
use crate::findings::{Finding, Findings};
use crate::limits;
use crate::report::{self, Outcome};
use crate::request::{Op, Options, Request, Side};
use crate::response::Response;
use crate::syntax::{self, Node, Sources, Span, SyntaxError};

pub fn call(request: &[u8]) -> Response {
    if request.len() > limits::INPUT_BYTES {
        return refuse([too_large()]);
    }
    let text = str::from_utf8(request).map_err(|error| SyntaxError::new(error.valid_up_to(), "not UTF-8"));
    let tree = match text.and_then(|text| parse_json(text.strip_prefix('\u{feff}').unwrap_or(text))) {
        Ok(tree) => tree,
        Err(error) => return refuse([malformed("request", &error)]),
    };
    let mut findings = Findings::default();
    match Request::decode(tree, &mut findings) {
        Some(request) if !findings.has_errors() => run(request),
        request => {
            let options = request.map(|request| request.options).unwrap_or_default();
            report::respond(Outcome::of(findings), &Sources::default(), &options)
        }
    }
}

pub fn render_inline(cluster: &str, hosts: &str) -> Response {
    if cluster.len() + hosts.len() > limits::INPUT_BYTES {
        return refuse([too_large()]);
    }
    let parts = [("cluster", cluster), ("hosts", hosts)];
    match parts.map(|(key, text)| parse_json(text).map(|node| (key, node)).map_err(|error| (key, error))) {
        [Ok(cluster), Ok(hosts)] => {
            let main = Side::inline(Node::map([cluster, hosts], Span::NONE));
            let [old, new] = [(); 2].map(|()| Side::inline(Node::default()));
            run(Request { options: Options { op: Some(Op::Render), ..Options::default() }, main, old, new })
        }
        parts => refuse(parts.into_iter().filter_map(Result::err).map(|(key, error)| malformed(key, &error))),
    }
}

/// The response to a part of a request that is not one JSON value.
pub fn refuse_unless_json(part: &str, text: &str) -> Option<Response> {
    if text.len() > limits::INPUT_BYTES {
        return Some(refuse([too_large()]));
    }
    parse_json(text).err().map(|error| refuse([malformed(part, &error)]))
}

fn run(mut request: Request) -> Response {
    let (options, mut sources) = (&request.options, Sources::default());
    let outcome = match options.op.unwrap_or(Op::Render) {
        Op::Check if options.fleet == Some(true) => fleet::run(request.main.input(None), options, &mut sources),
        Op::Render | Op::Script | Op::Check => render::run(request.main.input(None), options, &mut sources),
        Op::Import => import::run(request.main.input(None), options, &mut sources),
        Op::Share => share::run(request.main.input(None), options, &mut sources),
        Op::Select => select::run(request.main.input(None), options, &mut sources),
        Op::Remove => remove::run(request.main.input(None), options, &mut sources),
        Op::Diff => diff::run(&request.main, &mut request.old, &mut request.new, options, &mut sources),
        op @ (Op::Survey | Op::Plan) => {
            let old = (!request.old.is_empty()).then(|| request.old.input(None));
            let run = if op == Op::Survey { survey::run } else { plan::run };
            run(old, request.main.input(None), options, &mut sources)
        }
        Op::Function => return function::run(request.main.input(None), options),
        Op::Admit => return admit::run(request.main.input(None), options),
        Op::Explain => about::explain(options.code.as_deref()),
        Op::Schema => about::schema(),
        Op::Version => about::version(),
    };
    let mut response = report::respond(outcome, &sources, options);
    if let Some(files) = response.files.as_mut().filter(|_| options.archive == Some(true)) {
        files.push(archive::record(files));
    }
    response
}

/// Says where in its text a fault is, since JSON that is not a file gets no location.
fn parse_json(text: &str) -> Result<Node<'_>, SyntaxError> {
    syntax::parse_json(text).map_err(|error| {
        let before = &text[..text.floor_char_boundary(error.offset)];
        let (line, column) = (
            before.matches('\n').count() + 1,
            before.chars().rev().take_while(|&character| character != '\n').count() + 1,
        );
        SyntaxError { message: format!("{}, at line {line}, column {column}", error.message), ..error }
    })
}

fn malformed(part: &str, error: &SyntaxError) -> Finding {
    let finding = invalid_syntax::from_parser(error, part, Span::NONE);
    Finding { message: format!("`{part}`: {}", finding.message), ..finding }
}

fn too_large() -> Finding {
    let message = format!("the request is larger than {} MiB", limits::INPUT_BYTES >> 20);
    limit_exceeded::RULE.finding("", message, "Send only the files that describe the cluster.")
}

fn refuse(faults: impl IntoIterator<Item = Finding>) -> Response {
    let mut findings = Findings::default();
    faults.into_iter().for_each(|fault| findings.add(fault));
    report::respond(Outcome::of(findings), &Sources::default(), &Options::default())
}
