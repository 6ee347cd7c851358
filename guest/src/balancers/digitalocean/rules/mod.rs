//! Rules for a DigitalOcean balancer.

mod examples;

use super::settings::DigitalOcean;
use crate::findings::Findings;
use crate::findings::input::missing_field;
use crate::model::Cluster;

crate::rules::rules! {
    checks: [
        refused_setting,
        unreachable_api,
        terminated_tls,
        incomplete_listing,
        foreign_balancer,
        adopted_balancer,
        immutable_field,
        balancer_gone,
        errored_balancer,
        unstated_setting,
        unchecked_account,
        stale_address,
        unfiltered_balancer,
        overlapping_name,
        missing_kops_rule,
        unknown_region,
    ],
    reported: [],
}

const LISTING: &str = "observed.digitalocean";
const HOW_TO_LIST: &str = "Put every page of `GET /v2/load_balancers?per_page=200` in `observed.digitalocean`, as a list if there are several.";

/// Nothing is deleted unless it is certainly ours. One that is gone already is no fault.
pub fn check_for_removal(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    require_identity(balancer, findings);
    unchecked_account::check(cluster, findings);
    incomplete_listing::check(cluster, findings);
    foreign_balancer::check(cluster, findings);
    immutable_field::check_identity(cluster, findings);
}

fn digitalocean<'a>(cluster: &Cluster<'a>) -> Option<&'a DigitalOcean> {
    cluster.settings()
}

fn field(name: impl std::fmt::Display) -> String {
    format!("cluster.balancer.{name}")
}

fn require(is_there: bool, path: &str, hint: &str, findings: &mut Findings) {
    if !is_there {
        findings.add(missing_field::RULE.finding(path, format!("`{path}` is not stated"), hint));
    }
}

fn require_identity(balancer: &DigitalOcean, findings: &mut Findings) {
    require(balancer.name.is_some(), &field("name"), "Add the balancer's name, such as `name: api-prod`.", findings);
    let hint = "Add the tag that the control-plane droplets have, and no others.";
    require(balancer.droplet_tag.is_some(), &field("dropletTag"), hint, findings);
}

/// Whether every forwarding rule could be read, so that one that seems to be missing really is.
fn has_readable_rules(balancer: &DigitalOcean, findings: &Findings) -> bool {
    let inputs = ["cluster.balancer.forwardingRules", "cluster.endpoint.port", "cluster.apiServerPort"];
    let mut rules = balancer.forwarding_rules.iter().flatten();
    rules.all(|rule| rule.entry_protocol.is_some() && rule.entry_port.is_some())
        && !findings.any_invalid(|path| inputs.iter().any(|input| path.starts_with(input)))
}
