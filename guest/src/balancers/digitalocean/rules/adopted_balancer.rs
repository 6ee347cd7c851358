use super::examples::EXISTING;
use super::{digitalocean, field};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "adopted-balancer",
    severity: RuleSeverity::Note,
    finds: "A balancer that counts as this cluster's only because it has the name and the tag.",
    breaks: "The plan may change it, and `remove` deletes it, though something else may have made it.",
    example: Example::both(
        EXISTING,
        &[],
        &[("    region", "    id: 0a1b2c3d-0000-4000-8000-000000000001\n    region")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(ours) = digitalocean(cluster).filter(|balancer| balancer.id.is_none()).and_then(|it| it.ours(cluster))
    else {
        return;
    };
    let message = format!("the balancer {} exists already, and is taken to be this cluster's", quoted(ours.name()));
    let hint =
        format!("If it is, state {} in `cluster.balancer.id`. If not, choose another name and tag.", quoted(ours.id()));
    findings.add(RULE.finding(field("id"), message, hint));
}
