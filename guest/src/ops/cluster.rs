//! The stages that every operation on a cluster starts with.

use std::collections::BTreeMap;

use crate::balancers::{self, Settings};
use crate::document::{Decode, Document, Level};
use crate::findings::input::{invalid_template, limit_exceeded, missing_field};
use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Host};
use crate::policy::severity;
use crate::read::{Reading, read, registered_servers};
use crate::request::{Input, Options};
use crate::resolve::resolve;
use crate::rules::document::retired_revision;
use crate::rules::hosts::undefined_host;
use crate::syntax::Sources;
use crate::syntax::path::Path;
use crate::{policy, words};

pub const BALANCER: Path = Path::Key(&Path::Key(&Path::Root, "cluster"), "balancer");

/// Resolves a tree and runs `work` on the cluster. Then gives each finding its final severity, and its place.
pub fn with_tree<T>(
    reading: &Reading,
    options: &Options,
    sources: &Sources,
    findings: &mut Findings,
    work: impl FnOnce(&Cluster, &mut Findings) -> T,
) -> T {
    let mut document = Document::decode(&reading.tree, Path::Root, findings).unwrap_or_default();
    let founder = document.founder();
    let stated = document.cluster.get_or_insert_default();
    stated.init_host = founder;
    let fields = stated.balancer;
    let balancer = fields.and_then(|fields| Settings::decode(fields.0, BALANCER, findings));
    let mut cluster = resolve(&document, balancer.as_ref().map(Settings::stated), sources, findings);
    let joined = document.hosts_stated_as(true).filter(|name| cluster.host(name).is_some_and(Host::is_control_plane));
    cluster.registered_servers = registered_servers(&cluster).union(&joined);
    let result = work(&cluster, findings);
    settle(severity::levels(&cluster), options, findings);
    findings.change(|finding| reading.explain(finding));
    result
}

/// As [`with_tree`], unless the input cannot be read at all.
pub fn with_cluster<'a, T>(
    input: Input<'a>,
    options: &Options,
    sources: &mut Sources<'a>,
    findings: &mut Findings,
    work: impl FnOnce(&Reading, &Cluster, &mut Findings) -> T,
) -> Option<T> {
    let reading = read(input, options, sources, findings)?;
    Some(with_tree(&reading, options, sources, findings, |cluster, findings| work(&reading, cluster, findings)))
}

/// Runs the rules, and tells whether the cluster may be rendered.
pub fn check(cluster: &Cluster, options: &Options, findings: &mut Findings) -> bool {
    policy::check(cluster, findings);
    settle(severity::levels(cluster), options, findings);
    !findings.has_errors()
}

/// Gives each finding its final severity.
pub fn settle(levels: Option<&BTreeMap<String, Level>>, options: &Options, findings: &mut Findings) {
    levels.inspect(|levels| severity::apply(levels, findings));
    if options.strict == Some(true) {
        findings.change(|finding| {
            if finding.severity == Severity::Warning {
                finding.severity = Severity::Error;
            }
        });
    }
}

/// Whether rendering has stopped half-way, and left no state to plan for.
pub fn is_cut_short(findings: &Findings) -> bool {
    findings.has(invalid_template::RULE.code) || findings.has(limit_exceeded::RULE.code)
}

pub fn require_renderable(cluster: &Cluster, findings: &mut Findings) {
    require_balancer(cluster, findings);
    retired_revision::finding(cluster).into_iter().for_each(|finding| findings.add(finding));
}

pub fn require_balancer(cluster: &Cluster, findings: &mut Findings) {
    if cluster.balancer_type.is_none() {
        let types = words::some_of(balancers::Type::ALL, usize::MAX);
        let hint =
            format!("Add `--set cluster.balancer.type=TYPE`, or that field in a document. The types are {types}.");
        findings.add(missing_field::RULE.finding("cluster.balancer.type", "no balancer is stated", hint));
    }
}

/// The host that the request names, if it names one.
pub fn chosen_host<'c>(cluster: &'c Cluster, options: &Options, findings: &mut Findings) -> Option<&'c Host<'c>> {
    let name = options.host.as_deref()?;
    let host = cluster.host(name);
    if host.is_none() {
        findings.add(undefined_host::finding(
            "host",
            "`--host`",
            &[name],
            cluster.hosts.iter().map(|host| &**host.name),
        ));
    }
    host
}
