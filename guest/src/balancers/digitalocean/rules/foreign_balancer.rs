use super::examples::EXISTING;
use super::{digitalocean, field};
use crate::balancers::digitalocean::ownership::Ownership;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "foreign-balancer",
    severity: RuleSeverity::Error,
    finds: "A balancer that has this one's name or id but not its tag, or several with its name.",
    breaks: "It may be another cluster's. Changing or deleting it would take that cluster's API down.",
    example: Example::breaking(EXISTING, &[("tag: prod-control-plane", "tag: shop-frontends")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    match balancer.ownership(cluster) {
        Ownership::Foreign(other) => {
            let (selects, hint) = match other.tag() {
                "" => (
                    "by id, not by this cluster's tag".into(),
                    "If it is this cluster's, make it select by the tag at DigitalOcean. If not, choose another `name`.",
                ),
                tag => (
                    format!("by another tag, {}", quoted(tag)),
                    "If it is this cluster's, write that tag in `dropletTag`, in the same case. If not, choose another `name`.",
                ),
            };
            let message =
                format!("the balancer {} ({}) selects its droplets {selects}", quoted(other.name()), other.id());
            findings.add(RULE.finding(field("dropletTag"), message, hint));
        }
        Ownership::Several(all) => {
            let message = format!("{} balancers have this name: {}", all.len(), names(all.iter().map(|one| one.id())));
            findings.add(RULE.finding(field("name"), message, "State this cluster's own in `id`."));
        }
        _ => {}
    }
}
