use std::net::IpAddr;

use super::examples::{HAPROXY, config};
use crate::audit::listener::Listener;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::Span;
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "ambiguous-api",
    severity: RuleSeverity::Error,
    finds: "A proxy with several listeners that may be the API's. For any command but `check`, also several \
        addresses that may be the VIP.",
    breaks: "The wrong one would be judged, or imported.",
    example: config(HAPROXY, &[("", "listen other\n    bind :9443\n    server b-1 192.0.2.21:6443\n")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for candidates in &subject.ambiguous {
        let ports = names(candidates.iter().filter_map(Listener::port));
        let message = match candidates.len() {
            1 => format!("it is not clear whether the listener on port {ports} is the API's"),
            _ => format!("it is not clear which listener is the API's: those on the ports {ports} all may be"),
        };
        let hint = "Name its port, as in `--set cluster.endpoint.port=8443`, or give the cluster's hosts too.";
        found.push(RULE.finding("cluster.endpoint.port", message, hint).span(candidates[0].span()));
    }
}

/// A `check` judges them all, but a document has one.
pub fn among_vips(vips: &[(IpAddr, Span)]) -> Option<Finding> {
    let ((first, _), (_, span)) = vips.first().zip(vips.get(1))?;
    let message = format!("it is not clear which address is the API's: {}", names(vips.iter().map(|(vip, _)| vip)));
    let hint = format!("Name it, as in `--set cluster.endpoint.address={first}`.");
    Some(RULE.finding("cluster.endpoint.address", message, hint).span(*span).invalidates("cluster.endpoint.address"))
}
