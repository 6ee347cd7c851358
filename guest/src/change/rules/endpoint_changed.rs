use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "endpoint-changed",
    severity: RuleSeverity::Warning,
    finds: "A change that makes clients dial a name, an address or a port that they did not before.",
    breaks: "The API servers' certificates must name it before any client moves, and kubeconfigs outside the \
        cluster go on naming the old one.",
    example: Example::both(KUBE_VIP, &[("192.0.2.10}", "192.0.2.20}")], &[("eth0", "eth1")]).in_op("diff"),
};

pub fn compare(old_url: Option<&str>, old_names: &[String], new: &Cluster, findings: &mut Findings) {
    const UPDATE: &str =
        "update DNS and the kubeconfigs of people and programs, at the point where the plan asks for it";
    let added = names(new.required_cert_names().into_iter().filter(|name| !old_names.contains(name)));
    if !added.is_empty() {
        let hint = format!(
            "Before you run the plan, issue every API server a certificate with the names in `endpoint.certSANs`. Also {UPDATE}."
        );
        findings.add(RULE.finding(
            "cluster.endpoint",
            format!("the API servers' certificates must now name {added}"),
            hint,
        ));
    } else if let Some(url) = new.url().filter(|url| old_url.is_some_and(|old| old != url)) {
        findings.add(RULE.finding(
            "cluster.endpoint",
            format!("the endpoint moves to {url}"),
            format!("Remember to {UPDATE}."),
        ));
    }
}
