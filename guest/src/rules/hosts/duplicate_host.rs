use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::order::Order;

pub static RULE: Rule = Rule {
    code: "duplicate-host",
    severity: RuleSeverity::Error,
    finds: "Two hosts with one name, in any letter case.",
    breaks: "haproxy refuses two servers of one name, Kubernetes takes them for one node, and installers silently \
        drop one.",
    example: Example::breaking(HAPROXY, &[("cp-3", "cp-2")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    // Hosts are sorted by name, which puts equal ones side by side unless their case differs.
    let mut hosts: Vec<_> = cluster.hosts.iter().collect();
    let has_capitals = hosts.iter().any(|host| host.name.bytes().any(|byte| byte.is_ascii_uppercase()));
    if has_capitals {
        hosts.order_by_key(|host| (host.name.to_ascii_lowercase(), host.index));
    }
    let is_same = |left: &str, right: &str| left == right || (has_capitals && left.eq_ignore_ascii_case(right));
    for pair in hosts.windows(2).filter(|pair| is_same(pair[0].name, pair[1].name)) {
        let message = format!("{} is also the name of `{}`", pair[1].name, pair[0].path(""));
        let hint = "Rename one, or make them one host with both sets of roles.";
        findings.add(RULE.finding(pair[1].path("name"), message, hint).hosts([pair[1].name, pair[0].name]));
    }
}
