use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field};
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::Example;
use crate::values::suggest;

pub static RULE: Rule = Rule {
    code: "unknown-region",
    severity: Severity::Warning,
    finds: "A region that fairlead does not know.",
    breaks: "Unless DigitalOcean has opened it since, the request fails.",
    example: Example::breaking(EMPTY_ACCOUNT, &[("fra1", "fra")]),
    check: Some(check),
};

const REGIONS: &[&str] = &[
    "ams1", "ams2", "ams3", "atl1", "blr1", "fra1", "lon1", "nyc1", "nyc2", "nyc3", "ric1", "sfo1", "sfo2", "sfo3",
    "sgp1", "syd1", "tor1",
];

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let Some(region) = balancer.region.as_deref() else { return };
    if !REGIONS.contains(&region) && balancer.ours(cluster).is_none() {
        findings.add(RULE.finding(
            field("region"),
            format!("`{region}` is not a known region"),
            suggest(region, REGIONS),
        ));
    }
}
