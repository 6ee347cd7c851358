//! `remove`: the plan that takes a balancer away. It checks only what it uses, so that a broken cluster can be
//! taken down.

use super::cluster::{check, chosen_host, require_balancer, with_cluster};
use crate::balancers;
use crate::change::allow_own;
use crate::change::rules::stranded_clients;
use crate::findings::Findings;
use crate::model::{Cluster, names_of};
use crate::plan::teardown::{Extent, put_back, removal_steps, take_off};
use crate::plan::{Plan, Situation};
use crate::rendering::{Rendering, render};
use crate::report::{Outcome, Work};
use crate::request::{Input, Options};
use crate::response::Response;
use crate::rules::vip::missing_vip;
use crate::state::Phase;
use crate::syntax::Sources;
use crate::values::HostSet;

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
    "observed.files",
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
        let is_whole = !findings.has_errors();
        findings.retain(|finding| finding.invalidates.as_deref().is_some_and(is_used) || finding.path == "set");
        require_balancer(cluster, findings);
        let departing = chosen_host(cluster, options, findings);
        let extent = if options.host.is_some() { Extent::SomeHosts } else { Extent::Everywhere };
        balancers::installer(cluster).check_removal(cluster, extent, findings);
        if extent == Extent::Everywhere {
            missing_vip::check(cluster, findings);
        }
        let work =
            (!findings.has_errors()).then(|| plan(cluster, departing.map(|host| names_of([host])), is_whole, findings));
        (Response::default(), work)
    });
    let (response, work) = result.unwrap_or_default();
    Outcome { findings, response, work }
}

/// `is_whole` tells whether even the fields that a removal does not use could be read.
fn plan(cluster: &Cluster, departing: Option<HostSet>, is_whole: bool, findings: &mut Findings) -> Work {
    let extent = if departing.is_some() { Extent::SomeHosts } else { Extent::Everywhere };
    let (hosts, mut plan) = (departing.unwrap_or_else(|| names_of(&cluster.hosts)), Plan::default());
    let footprint = balancers::installer(cluster).footprint(cluster, &hosts, extent);
    if !take_off(&mut plan, cluster, &hosts, extent, &footprint) {
        findings.add(stranded_clients::finding());
    }
    let names_file = Vec::from_iter(balancers::certificates::footprint(cluster, &hosts));
    removal_steps(&names_file, Phase::Joined).into_iter().for_each(|step| plan.add(step));
    put_back(&mut plan, cluster, &hosts, extent);
    let mut steps = plan.into_steps();
    // A file from a template of the user's need not say that it is fairlead's, so its bytes must.
    let mut unused = Findings::default();
    if cluster.document.templates.is_some() && is_whole && check(cluster, &Options::default(), &mut unused) {
        allow_own(&mut steps, &render(cluster, &mut unused).artifacts);
    }
    let rendering = Rendering { artifacts: Vec::new(), steps, installed: None, leaving: names_of(&cluster.hosts) };
    Work::new(cluster, rendering, &Situation::Removal)
}
