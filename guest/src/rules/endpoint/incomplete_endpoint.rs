use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "incomplete-endpoint",
    severity: RuleSeverity::Error,
    finds: "An `address6` beside an `address` that is not IPv4; or `localProxy` beside a hosted or external balancer \
        that has neither an address nor a domain.",
    breaks: "A dual-stack endpoint has one address in each family. A node has no proxy until it has joined, so it needs \
        the balancer for that.",
    example: Example::both(
        KUBE_VIP,
        &[("{address: 192.0.2.10}", "{}"), ("{type: kube-vip}", "{type: external, localProxy: true}")],
        &[("{type: kube-vip}", "{type: external, localProxy: true}")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let endpoint = &cluster.endpoint;
    if let Some(first) = endpoint.address.filter(|first| first.is_ipv6() && endpoint.address6.is_some()) {
        let message = format!("`address6` is for a second address family, but {first} is IPv6 too");
        findings.add(RULE.finding(
            "cluster.endpoint.address",
            message,
            "Give the IPv4 address here, or keep only one.",
        ));
    }
    let is_stated_by_user = matches!(cluster.balancer.entry(), Entry::NodePort | Entry::External);
    let is_unreadable =
        ["domain", "address"].iter().any(|field| findings.is_invalid(&format!("cluster.endpoint.{field}")));
    if cluster.has_proxy_beside && is_stated_by_user && cluster.url().is_none() && !is_unreadable {
        let hint = "Set `cluster.endpoint.address` or `.domain`. For the nodes' proxies alone, use `type: haproxy`.";
        findings.add(RULE.finding("cluster.endpoint", "nothing says where joining hosts find the balancer", hint));
    }
}
