use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, State};
use crate::rules::hosts::may_be_miscounted;

pub static RULE: Rule = Rule {
    code: "empty-listener",
    severity: RuleSeverity::Warning,
    finds: "A listener with no `addresses`, and no active host in its role.",
    breaks: "haproxy closes every connection to that port. The API is not affected.",
    example: Example::both(
        KEEPALIVED,
        &[("routerId: 77", "routerId: 77, listeners: [{port: 443, targetPort: 30443}]")],
        &[("routerId: 77", "routerId: 77, listeners: [{port: 443, targetPort: 30443, to: control-plane}]")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for (at, listener) in cluster.balancer.listeners().iter().enumerate().filter(|(_, it)| it.port.is_some()) {
        let has_server = listener.addresses.iter().flatten().next().is_some()
            || cluster.present().any(|host| host.state == State::Active && listener.leads_to(host));
        if !has_server && !may_be_miscounted(findings) {
            let (path, name) = (format!("cluster.balancer.listeners[{at}]"), listener.name());
            let hint = "Set `to` to the role of the hosts that serve it, or list its servers in `addresses`.";
            findings.add(RULE.finding(path, format!("the listener `{name}` leads to no active host"), hint));
        }
    }
}
