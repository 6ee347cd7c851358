//! `remove`: the plan that takes a balancer away. It checks only what it uses, so that a broken cluster can be
//! taken down.

use super::cluster::{chosen_host, require_balancer, with_cluster};
use crate::balancers::Rendering;
use crate::findings::Findings;
use crate::model::{Cluster, names_of};
use crate::plan::Plan;
use crate::plan::teardown::{Extent, take_off};
use crate::report::{Outcome, Work};
use crate::request::{Input, Options};
use crate::response::{Response, Revision};
use crate::rules;
use crate::syntax::Sources;

/// The fields that say what there is to remove, and where.
const USED: &[&str] = &[
    "set",
    "cluster.name",
    "cluster.distribution",
    "cluster.apiServerPort",
    "cluster.kubeProxy",
    "cluster.endpoint.address",
    "cluster.endpoint.domain",
    "cluster.balancer.type",
    "cluster.balancer.configDir",
    "cluster.balancer.namespace",
    "cluster.balancer.name",
    "cluster.balancer.id",
    "cluster.balancer.dropletTag",
    "observed.digitalocean",
];
const USED_OF_HOSTS: &[&str] = &["]", "].name", "].roles", "].namespace"];

fn is_used(path: &str) -> bool {
    let holds = |used: &&str| used.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let of_host = path.strip_prefix("hosts[").map(|rest| rest.trim_start_matches(|digit: char| digit.is_ascii_digit()));
    path == "hosts"
        || USED.iter().any(holds)
        || of_host.is_some_and(|field| USED_OF_HOSTS.contains(&field) || field.starts_with("].roles["))
}

pub fn run<'a>(input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let result = with_cluster(input, options, sources, &mut findings, |_, cluster, findings| {
        findings.retain(|finding| finding.spoils.as_deref().is_some_and(is_used) || finding.path == "set");
        require_balancer(cluster, findings);
        let departing = chosen_host(cluster, options, findings);
        if options.host.is_none() {
            rules::check_for_removal(cluster, findings);
        }
        let work = (!findings.has_errors()).then(|| plan(cluster, departing.map(|host| names_of([host])), findings));
        (Response { revision: Revision(cluster.revision), ..Response::default() }, work)
    });
    let (response, work) = result.unwrap_or_default();
    Outcome { findings, response, work }
}

fn plan(cluster: &Cluster, departing: Option<crate::values::HostSet>, findings: &mut Findings) -> Work {
    let extent = if departing.is_some() { Extent::SomeHosts } else { Extent::Everywhere };
    let (hosts, mut plan) = (departing.unwrap_or_else(|| names_of(&cluster.hosts)), Plan::default());
    if !take_off(&mut plan, cluster, &hosts, extent) {
        findings.add(rules::hosts::stranded_clients::finding());
    }
    let rendering = Rendering { artifacts: Vec::new(), steps: plan.into_steps(), leaving: names_of(&cluster.hosts) };
    Work::new(cluster, rendering)
}
