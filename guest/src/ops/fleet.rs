//! `check` with `fleet`: each cluster alone, and then across them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::cluster::{settle, with_tree};
use super::render;
use crate::document::Level;
use crate::findings::input::{limit_exceeded, unknown_format};
use crate::findings::{Finding, Findings, Severity};
use crate::fleet::{self, Holdings};
use crate::limits;
use crate::policy::severity;
use crate::read::{self, Files, Member};
use crate::report::Outcome;
use crate::request::{Input, Options};
use crate::response::{FleetCluster, Response};
use crate::syntax::{Sources, Span};

const CHECK_LESS: &str = "Check a part of the repository at a time.";

/// One cluster, checked alone.
#[derive(Default)]
struct Checked {
    findings: Findings,
    response: Response,
    /// Its `policy.severity`.
    levels: Option<BTreeMap<String, Level>>,
}

pub fn run<'a>(mut input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let (mut findings, mut shared) = (Findings::default(), Files::add(std::mem::take(&mut input.files), sources));
    let Some(found) = read::split_fleet(&shared.take_descriptions()) else {
        findings.add(limit_exceeded::RULE.finding("", "too many clusters share too many files", CHECK_LESS));
        return Outcome::of(findings);
    };
    found.strays.iter().for_each(|stray| findings.add(read::stray_part(stray)));
    if let Some(refusal) = refusal(&found.members, &shared) {
        findings.add(refusal);
        return Outcome::of(findings);
    }
    let check = |member| check(member, &shared, &input, options, sources);
    let (mut clusters, holdings): (Vec<_>, Vec<_>) = found.members.iter().map(check).unzip();
    for (at, clash) in fleet::rules::check(&holdings) {
        clusters[at].findings.add(clash);
    }

    let (mut lines, mut listed) = (Vec::new(), 0);
    for (member, Checked { findings: mut own, response, levels }) in found.members.iter().zip(clusters) {
        settle(levels.as_ref(), options, &mut own);
        let (mut own, name) = (own.into_vec(), Rc::<str>::from(&*member.name));
        let count = |severity| own.iter().filter(|finding| finding.severity == severity).count() as u32;
        let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
        lines.push(FleetCluster {
            name: member.name.clone(),
            ok: errors == 0,
            errors,
            warnings,
            balancer: response.balancer,
            url: response.endpoint.and_then(|endpoint| endpoint.url),
        });
        if listed >= limits::FINDINGS_OF_A_FLEET {
            own = own.into_iter().max_by_key(|finding| finding.severity).into_iter().collect();
        }
        listed += own.len();
        let start = Span { end: member.main.start, ..member.main };
        findings.extend(own.into_iter().map(|it| Finding {
            cluster: Some(name.clone()),
            span: it.span.or(start),
            ..it
        }));
    }
    Outcome { findings, response: Response { fleet: Some(lines), ..Response::default() }, work: None }
}

fn check<'a>(
    member: &Member<'a>,
    shared: &Files<'a>,
    input: &Input<'a>,
    options: &Options,
    sources: &Sources<'a>,
) -> (Checked, Holdings) {
    let mut checked = Checked::default();
    let own = Input { files: Vec::new(), inline: input.inline.clone(), set: input.set.clone(), ..*input };
    let Some(reading) = read::read_files(shared.with(&member.sources), own, options, sources, &mut checked.findings)
    else {
        return (checked, Holdings::default());
    };
    let holdings = with_tree(&reading, options, sources, &mut checked.findings, |cluster, findings| {
        let running = reading.given.as_ref().map(|given| given.subject(cluster));
        checked.response = render::answer(&reading, running.as_ref(), cluster, options, findings).0;
        checked.levels = severity::levels(cluster).cloned();
        Holdings::of(&member.name, cluster, &reading.tree, running.as_ref(), !reading.is_derived())
    });
    (checked, holdings)
}

fn refusal(members: &[Member], shared: &Files) -> Option<Finding> {
    let sources = members.iter().flat_map(|member| &member.sources);
    let bytes = sources.map(|source| source.text.len() as u64).sum::<u64>() + shared.bytes() * members.len() as u64;
    if members.is_empty() {
        let hint = "Name a folder that holds documents, inventories or balancers' configs.";
        Some(unknown_format::RULE.finding("", "no cluster was found in these files", hint))
    } else if members.len() > limits::CLUSTERS || bytes > limits::FLEET_BYTES {
        let message = format!(
            "there are {} clusters, which read {} MiB together; the limits are {} and {} MiB",
            members.len(),
            bytes >> 20,
            limits::CLUSTERS,
            limits::FLEET_BYTES >> 20
        );
        Some(limit_exceeded::RULE.finding("", message, CHECK_LESS))
    } else {
        None
    }
}
