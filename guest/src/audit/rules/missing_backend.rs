use std::collections::HashSet;

use super::examples::{DESCRIBED, manifest};
use crate::audit::backends;
use crate::audit::listener::{Detail, Listener};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::model::Host;
use crate::values::socket;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "missing-backend",
    severity: RuleSeverity::Warning,
    finds: "A control-plane host that a running proxy does not list, though the cluster's description or another \
        host's proxy does.",
    breaks: "It gets no requests. When the listed servers are down, so is the API.",
    example: manifest(DESCRIBED, &[("      server cp-2 192.0.2.12:6443 check\n", "")], &[]),
};

/// To compare one with.
const ENOUGH_PROXIES: usize = 16;

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for api in &subject.apis {
        let missing: Vec<(String, String)> = match subject.cluster {
            Some(cluster) => {
                let Some(unlisted) = backends::compare(api, cluster).unlisted else { continue };
                let address = |host: &Host| host.ip().map_or_else(|| host.name.to_string(), |ip| ip.to_string());
                unlisted.into_iter().map(|host| (host.name.to_string(), address(host))).collect()
            }
            None => listed_elsewhere(subject, api),
        };
        let (Some((name, address)), Some(port)) = (missing.first(), api.backend_port()) else { continue };
        let (line, span) = match &api.detail {
            Detail::Haproxy(route) => {
                (format!("server {name} {} check", socket(address, port)), route.back.section.span())
            }
            Detail::Nginx(stream) => {
                (format!("server {};", socket(address, port)), stream.upstream.unwrap_or(stream.server).span())
            }
            Detail::Own => continue,
        };
        let source = if subject.cluster.is_some() { "the control plane has" } else { "another proxy has" };
        let with_address = |(name, address): &(String, String)| {
            if name == address { quoted(name) } else { format!("{} at {}", quoted(name), quoted(address)) }
        };
        let message =
            format!("{source} {}, to which this proxy sends nothing", names(missing.iter().map(with_address)));
        let hint = format!("Add a line for each like the others, or correct the one that it has: {}.", quoted(&line));
        found.push(RULE.finding("", message, hint).span(span).named(missing.iter().map(|(name, _)| &**name)));
    }
}

/// The names and addresses that another proxy has for the same API.
fn listed_elsewhere(subject: &Subject, api: &Listener) -> Vec<(String, String)> {
    let (own, mut seen) = (api.hosts(), HashSet::new());
    let is_same_api = |other: &&Listener| other.backends.iter().any(|backend| own.contains(&*backend.host));
    let others = subject
        .apis
        .iter()
        .filter(|other| !std::ptr::eq(other.config, api.config))
        .filter(is_same_api)
        .take(ENOUGH_PROXIES);
    let backends = others.flat_map(|other| &other.backends).filter(|it| !it.is_draining && !it.is_own_host());
    let backends = backends.filter(|backend| !own.contains(&*backend.host) && seen.insert(&backend.host));
    backends.map(|backend| (backend.name.unwrap_or(&backend.host).into(), backend.host.clone())).collect()
}
