use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::suggest;

pub static RULE: Rule = Rule {
    code: "unknown-region",
    severity: RuleSeverity::Warning,
    finds: "A region that fairlead does not know.",
    breaks: "Unless DigitalOcean has opened it since, the request fails.",
    example: Example::breaking(EMPTY_ACCOUNT, &[("fra1", "fra")]),
};

const REGIONS: &[&str] = &[
    "ams1", "ams2", "ams3", "atl1", "blr1", "fra1", "lon1", "nyc1", "nyc2", "nyc3", "ric1", "sfo1", "sfo2", "sfo3",
    "sgp1", "syd1", "tor1",
];

pub fn check(cluster: &Cluster, findings: &mut Findings) {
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
