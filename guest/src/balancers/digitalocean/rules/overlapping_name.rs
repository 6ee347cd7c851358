use super::examples::EXISTING;
use super::{digitalocean, field};
use crate::balancers::digitalocean::listing::{Listed, Listing};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "overlapping-name",
    severity: RuleSeverity::Warning,
    finds: "Another balancer whose name or tag contains this one's.",
    breaks: "fairlead matches exactly, but kops matches parts of names and tags: it may adopt or delete the other one.",
    example: Example::breaking(
        EXISTING,
        &[("", "      - {id: 0a1b2c3d-0000-4000-8000-000000000002, name: api-prod-eu, tag: eu}\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let Some(Listing { balancers, .. }) = Listing::of(cluster.document) else { return };
    let mut report = |key, what, own: Option<&str>, text_of: fn(Listed) -> &str| {
        let Some(own) = own else { return };
        let texts = balancers.iter().map(|other| text_of(*other));
        let longer = names(texts.filter(|text| text.contains(own) && *text != own).map(quoted));
        if !longer.is_empty() {
            let hint = "If kops works on this account, check what it would change before you let it.";
            findings.add(RULE.finding(
                field(key),
                format!("this {what} is part of another balancer's: {longer}"),
                hint,
            ));
        }
    };
    report("name", "name", balancer.name.as_deref(), |other| other.name());
    report("dropletTag", "tag", balancer.droplet_tag.as_deref(), |other| other.tag());
}
