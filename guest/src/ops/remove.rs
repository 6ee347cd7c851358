//! `remove`: the plan that takes a balancer away. It passes over the faults of fields that it does not use, so that a
//! broken cluster can be taken down.

use super::cluster::{check, chosen_host, require_balancer, with_cluster};
use crate::balancers;
use crate::change::rules::{lost_on_takeover, stranded_clients};
use crate::change::{self, Goal, allow_own, start};
use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Entry, Host, names_of};
use crate::rendering::render;
use crate::report::{Outcome, Work};
use crate::request::{Input, Op, Options};
use crate::response::Response;
use crate::rules::vip::missing_vip;
use crate::state::installed::Dial;
use crate::state::{Entrance, Installed, Members, Statement};
use crate::syntax::Sources;
use crate::values::HostSet;

/// The fields that have no say in what there is to remove, where it is, or where the clients go.
const UNUSED: &[&str] = &[
    "templates",
    "policy",
    "cluster.revision",
    "cluster.initHost",
    "cluster.certSANs",
    "cluster.cloudInit",
    "cluster.imageRegistry",
    "cluster.anonymousAuth",
    "cluster.podSubnets",
    "cluster.serviceSubnets",
    "cluster.servicePools",
    "cluster.externalEtcd",
    "observed.nodes",
    "observed.probes",
];
const UNUSED_OF_HOSTS: &[&str] = &["labels", "disk", "bgpRouterId"];
/// Of a balancer's own fields, only these are used.
const USED_OF_BALANCER: &[&str] = &[
    "type",
    "configDir",
    "namespace",
    "labelHosts",
    "serviceType",
    "name",
    "id",
    "dropletTag",
    "localProxy",
    "localProxySettings.type",
    "localProxySettings.configDir",
];

fn is_used(path: &str) -> bool {
    let is_in = |path: &str, fields: &[&str]| {
        fields
            .iter()
            .any(|field| path.strip_prefix(field).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '['])))
    };
    match (path.strip_prefix("cluster.balancer."), path.strip_prefix("hosts[").and_then(|rest| rest.split_once("]."))) {
        (Some(field), _) => is_in(field, USED_OF_BALANCER),
        (_, Some((_, field))) => !is_in(field, UNUSED_OF_HOSTS),
        _ => !is_in(path, UNUSED),
    }
}

pub fn run<'a>(input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let result = with_cluster(input, options, sources, &mut findings, |_, cluster, findings| {
        let is_whole = check_for_removal(cluster, options, findings);
        let departing = chosen_host(cluster, options, findings);
        let work = (!findings.has_errors()).then(|| plan(cluster, departing, options, is_whole, findings)).flatten();
        (Response::default(), work)
    });
    let (response, work) = result.unwrap_or_default();
    Outcome { findings, response, work }
}

/// Tells whether even the fields that a removal does not use could be read.
pub fn check_for_removal(cluster: &Cluster, options: &Options, findings: &mut Findings) -> bool {
    let is_whole = !findings.has_errors();
    findings.retain(|finding| {
        finding.severity == Severity::Error && is_used(finding.invalidates.as_ref().unwrap_or(&finding.path))
    });
    require_balancer(cluster, findings);
    balancers::installer(cluster).check_removal(cluster, options.host.is_none(), findings);
    if options.host.is_none() {
        missing_vip::check(cluster, findings);
    }
    is_whole
}

pub fn plan(
    cluster: &Cluster,
    departing: Option<&Host>,
    options: &Options,
    is_whole: bool,
    findings: &mut Findings,
) -> Option<Work> {
    let mut is_teardown = options.teardown == Some(true);
    let everywhere = departing.is_none() || is_teardown;
    let hosts = departing.map_or_else(
        || names_of(&cluster.hosts),
        |host| names_of(cluster.placement().chain(cluster.local_placement()).chain([host])),
    );
    let mut from = start::footprint(cluster, &hosts);
    from.leave_out(&cluster.document.skipped_hosts());
    let nothing = Installed { cluster: Members { entrance: None, ..from.cluster.clone() }, ..Installed::default() };
    if let Some(observation) = departing.is_none().then(|| start::observe(cluster, &from, &nothing, findings)).flatten()
    {
        from = observation.over(from, &nothing);
    }
    let to = match departing {
        Some(host) if !everywhere => without(&mut from, &names_of([host])),
        Some(host) => {
            from = Installed { objects: Vec::new(), ..start::footprint(cluster, &names_of([host])) };
            nothing
        }
        None if cluster.balancer.entry() == Entry::External && !is_teardown => {
            without_proxies(&from).unwrap_or(nothing)
        }
        None => nothing,
    };

    let has_way_out = from
        .cluster
        .servers
        .iter()
        .any(|server| server.direct_address().is_some() && departing.is_none_or(|host| *host.name != server.host));
    let needs_way_out = if everywhere { cluster.is_on_hosts() } else { cluster.local_proxy().is_some() };
    let strands_clients = needs_way_out && !has_way_out && !is_teardown;
    if strands_clients {
        findings.add(stranded_clients::finding());
        is_teardown = true;
    }
    let mut unused = Findings::default();
    let rendering =
        (is_whole && check(cluster, &Options::default(), &mut unused)).then(|| render(cluster, &mut unused));
    if everywhere && !is_teardown {
        lost_on_takeover::check_services(
            cluster,
            rendering.as_ref().map_or(&from, |rendering| &rendering.installed),
            &to,
            findings,
        );
    }
    let goal = Goal { is_for_runner: options.op == Some(Op::Plan), ..Goal::removal(&to, is_teardown) };
    let mut plan = change::plan(&from, &goal, findings)?;
    // The user may have lowered that error, and the proof of a teardown follows no client.
    if let Some(first) = plan.steps.first().filter(|_| strands_clients) {
        let nodes = departing.map_or_else(|| from.cluster.nodes.clone(), |host| names_of([host]));
        plan.interruptions.push(stranded_clients::interruption(nodes, &first.id));
    }
    // A file from a template of the user's need not say that it is fairlead's, so its bytes must.
    if let Some(rendering) = rendering.filter(|_| cluster.document.templates.is_some()) {
        allow_own(&mut plan.steps, &rendering.artifacts);
    }
    Some(Work::new(cluster, plan, Vec::new(), None))
}

/// The state in which these hosts have gone, and all else is as it was.
fn without(from: &mut Installed, hosts: &HostSet) -> Installed {
    from.clients.iter_mut().for_each(|dial| dial.is_assumed = false);
    let mut to = from.clone();
    to.leave_out(hosts);
    Statement::from(to).finish()
}

/// Somebody else's balancer stays, so the nodes go back to that. Nothing if they never left it.
fn without_proxies(from: &Installed) -> Option<Installed> {
    let entrance = from.cluster.entrance.clone().filter(|entrance| entrance.local_proxy_port.is_some())?;
    let url = entrance.url.clone()?;
    let mut to = Statement::default();
    to.clients = from.clients.iter().map(|dial| Dial::new(dial.client, &url)).collect();
    to.cluster = Members { entrance: Some(Entrance { local_proxy_port: None, ..entrance }), ..from.cluster.clone() };
    Some(to.finish())
}
