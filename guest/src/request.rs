//! The request of `call`.

use crate::document::{Decode, Document, Ssh, Text, expect, record};
use crate::findings::Findings;
use crate::findings::input::{invalid_value, missing_field, unknown_field};
use crate::order::Order;
use crate::syntax::path::Path;
use crate::syntax::{Entry, Node, Span, Value};
use crate::values::choice;

choice! {
    /// An operation.
    pub enum Op {
        Render = "render",
        Check = "check",
        Import = "import",
        Share = "share",
        Select = "select",
        Remove = "remove",
        Diff = "diff",
        Survey = "survey",
        Plan = "plan",
        Script = "script",
        Explain = "explain",
        Schema = "schema",
        Version = "version",
        Function = "fn",
        Admit = "admit",
    }
}

choice! {
    /// How a response's `output` is written.
    pub enum Format {
        Text = "text",
        Json = "json",
        Yaml = "yaml",
        Sarif = "sarif",
        Github = "github",
        Script = "script",
        Manifests = "manifests",
        Capi = "capi",
    }
}

record! {
    /// One operation with its input.
    pub struct Options {
        /// Required.
        "op" op: Op,
        /// Keeps only this host's part; or names the host of a script, or the one that departs.
        "host" host: String,
        /// For `explain`: the rule. Default: all.
        "code" code: String,
        /// Makes every warning an error.
        "strict" strict: bool,
        /// For `check`: `sources` are a repository with several clusters.
        "fleet" fleet: bool,
        /// For `survey` and `plan`: the balancer is to go.
        "remove" remove: bool,
        /// For a removal: the cluster is going away too.
        "teardown" teardown: bool,
        "ssh" ssh: Ssh,
        /// For `survey`: reach each host by its name.
        "sshByName" ssh_by_name: bool,
        "format" format: Format,
        /// Lets text have a terminal's colours.
        "color" color: bool,
        /// Asks for `files`.
        "bundle" bundle: bool,
        /// Adds to `files` the record that `--out` keeps, so that a later `--out` may replace them.
        "archive" archive: bool,
        /// For `diff`: asks for `stages`.
        "stages" stages: bool,
        /// For a preview: a placeholder for a secret is only a warning, and a made-up word takes its place.
        "standIns" stand_ins: bool,
        /// For `select`: the paths in a folder, each after the folder's own name. A subfolder's ends with a slash.
        "entries" entries: Vec<String>,
        /// Asks for `topology`.
        "topology" topology: bool,
        /// Asks for `probeTargets`.
        "probeTargets" probe_targets: bool,
    }
}

impl Options {
    /// The ends of the paths of the hosts' logins that flags replace, so that a fault in those does not matter.
    pub fn overruled_logins(&self) -> Vec<&'static str> {
        let Some(ssh) = &self.ssh else { return Vec::new() };
        let fields = [
            ssh.user.as_ref().map(|_| "].ssh.user"),
            ssh.port.map(|_| "].ssh.port"),
            ssh.identity_file.as_ref().map(|_| "].ssh.identityFile"),
        ];
        fields.into_iter().flatten().collect()
    }
}

record! {
    /// A file in any format that is read. It is recognised by its content.
    #[cfg_attr(test, schemars(rename = "Source"))]
    pub struct StatedFile<'a> {
        /// What diagnostics call it.
        "name" name: String,
        "text" text: Text<'a>,
        /// Lets the engine pass over it if it is in no known format.
        "fromFolder" from_folder: bool,
        /// The template that its text replaces, if it is one.
        "template" template: String,
        /// Marks the administrator's policy, which nothing else can weaken.
        "policy" policy: bool,
    }
}

/// A request taken apart. The inline document is moved, not copied: it may be most of the input.
pub struct Request<'a> {
    pub options: Options,
    pub main: Side<'a>,
    pub old: Side<'a>,
    pub new: Side<'a>,
}

/// The fields that describe one cluster, still as trees.
pub struct Side<'a> {
    sources: Node<'a>,
    set: Node<'a>,
    inline: Node<'a>,
}

/// One cluster's description, ready to be read.
#[derive(Clone)]
pub struct Input<'a> {
    pub files: Vec<File<'a>>,
    pub inline: Node<'a>,
    pub set: Vec<&'a Entry<'a>>,
    /// Whether to read how an installer logs in. Only `survey` does, so no other operation fails on that, or prints it.
    pub with_logins: bool,
}

#[derive(Clone)]
pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub from_folder: bool,
    /// Whether it is the administrator's policy, which wins over every other.
    pub is_policy: bool,
    /// The template that its text replaces, if it is not a description.
    pub template: Option<&'a str>,
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, from_folder: false, is_policy: false, template: None }
    }
}

impl<'a> Request<'a> {
    pub fn decode(mut request: Node<'a>, findings: &mut Findings) -> Option<Self> {
        expect(request.is_map(), "a mapping", &request, Path::Key(&Path::Root, "request"), findings)?;
        let main = Side::take(&mut request, Path::Root, findings);
        let [old, new] = ["old", "new"].map(|key| {
            let (mut node, path) = (request.take(key), Path::Key(&Path::Root, key));
            expect(node.is_map() || node.is_blank(), "a mapping", &node, path, findings);
            let side = Side::take(&mut node, path, findings);
            report_rest(&node, path, &[], findings);
            side
        });
        // To take it for no host at all would make a removal from one host a removal from every one.
        if matches!(&request.get("host").value, Value::Quoted(host) if host.trim().is_empty()) {
            findings.add(invalid_value::RULE.finding(
                "host",
                "`host` is empty",
                "Name a host, or leave the field out.",
            ));
        }
        let options = Node::map(Options::FIELDS.iter().map(|key| (*key, request.take(key))), Span::NONE);
        let options = Options::decode(&options, Path::Root, findings)?;
        report_rest(&request, Path::Root, &[Options::FIELDS, &["old", "new"]].concat(), findings);
        if options.op.is_none() {
            findings.add(missing_field::RULE.finding("op", "the request has no `op`", "Add `\"op\": \"render\"`."));
        }
        Some(Self { options, main, old, new })
    }
}

fn report_rest(node: &Node, path: Path, other_fields: &[&str], findings: &mut Findings) {
    for entry in node.entries() {
        let known = [other_fields, &["sources", "set"], Document::FIELDS].concat();
        unknown_field::report(entry, path, &known, findings);
    }
}

impl<'a> Side<'a> {
    pub fn inline(document: Node<'a>) -> Self {
        Self { sources: Node::default(), set: Node::default(), inline: document }
    }

    fn take(node: &mut Node<'a>, path: Path, findings: &mut Findings) -> Self {
        let (sources, set) = (node.take("sources"), node.take("set"));
        Vec::<StatedFile>::decode(&sources, Path::Key(&path, "sources"), findings);
        expect(set.is_map() || set.is_blank(), "a mapping", &set, Path::Key(&path, "set"), findings);
        let inline = Node::map(Document::FIELDS.iter().map(|key| (*key, node.take(key))), Span::NONE);
        Self { sources, set, inline }
    }

    pub fn is_empty(&self) -> bool {
        self.sources.items().is_empty() && self.inline.entries().is_empty()
    }

    /// Gives the input once; `shared` adds another side's `set`.
    pub fn input<'s>(&'s mut self, shared: Option<&'s Side<'a>>) -> Input<'s> {
        let inline = std::mem::take(&mut self.inline);
        let files = self.sources.items().iter().map(|file| File {
            name: file.get("name").raw().unwrap_or("input"),
            text: file.get("text").raw().unwrap_or_default(),
            from_folder: file.get("fromFolder").is_true(),
            is_policy: file.get("policy").is_true(),
            template: file.get("template").str(),
        });
        let mut set: Vec<_> = shared.iter().flat_map(|side| side.set.entries()).chain(self.set.entries()).collect();
        // A JSON object has no order, and a new type clears the balancer's other fields.
        set.order_by_key(|entry| (entry.key != "cluster.balancer.type", entry.key.len(), &entry.key));
        Input { files: files.collect(), inline, set, with_logins: false }
    }
}
