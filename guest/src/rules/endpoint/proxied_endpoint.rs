use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::document::Text;
use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::observe;
use crate::state::{Action, Step};
use crate::syntax::configs::environment::{assigned, lines_of_service};
use crate::values::split_url;
use crate::words::names;

macro_rules! with_no_proxy {
    ($list:literal) => {
        &[(
            "",
            concat!(
                "observed:\n  files:\n    worker-1:\n      /etc/default/kubelet: |\n",
                "        HTTPS_PROXY=http://proxy.example.net:3128\n        NO_PROXY=",
                $list,
                "\n"
            ),
        )]
    };
}

pub static RULE: Rule = Rule {
    code: "proxied-endpoint",
    severity: RuleSeverity::Error,
    finds: "A kubelet whose observed files give it an `HTTPS_PROXY`, and a `NO_PROXY` that lacks what it is to dial.",
    breaks: "kubelet asks the HTTP proxy for the API, and so never reaches the balancer.",
    example: Example::both(HAPROXY, with_no_proxy!("192.0.2.0/24"), with_no_proxy!("192.0.2.0/24,.example.org")),
};

/// What each host's script would find at its step `check-no-proxy`.
pub fn check(cluster: &Cluster, steps: &[Step], findings: &mut Findings) {
    let Some(observed) = cluster.document.observed_files() else {
        return;
    };
    for step in steps {
        let Action::CheckNoProxy { url, .. } = &step.action else { continue };
        let (host, port, _) = split_url(url);
        let port = &port.to_string();
        let proxied = observed.iter().filter(|(name, files)| step.hosts.has(name) && is_proxied(files, host, port));
        let proxied: Vec<_> = proxied.map(|(name, _)| name).collect();
        if let Some(first) = proxied.first() {
            let message = format!("on {}, kubelet would dial {host} through its `HTTPS_PROXY`", names(&proxied));
            let hint = format!("Add {host} to kubelet's `NO_PROXY` there.");
            findings.add(RULE.finding(format!("observed.files.{first}"), message, hint).hosts(proxied));
        }
    }
}

fn is_proxied(files: &BTreeMap<String, Text>, host: &str, port: &str) -> bool {
    let lines = lines_of_service(&observe::texts(files), "kubelet");
    let value = |spellings: [&str; 2]| {
        let last = |name| lines.iter().rev().find_map(|line| assigned(line, name));
        spellings.into_iter().filter_map(last).find(|value| !value.is_empty())
    };
    let exempt = value(["NO_PROXY", "no_proxy"]).unwrap_or_default().to_lowercase();
    value(["HTTPS_PROXY", "https_proxy"]).is_some() && !exempt.split(',').any(|entry| covers(entry.trim(), host, port))
}

/// As Go's httpproxy matches one entry of `NO_PROXY`.
fn covers(entry: &str, host: &str, port: &str) -> bool {
    let without_port = entry.strip_suffix(port).and_then(|rest| rest.strip_suffix(':')).unwrap_or(entry);
    let is_named = match host.parse::<IpAddr>() {
        Ok(ip) => {
            entry.parse().is_ok_and(|subnet: IpNet| subnet.contains(&ip))
                || [entry, without_port.trim_matches(['[', ']'])].iter().any(|entry| entry.parse() == Ok(ip))
        }
        Err(_) => match without_port.strip_prefix("*.").or(without_port.strip_prefix('.')) {
            Some(parent) => host.ends_with(&format!(".{parent}")),
            None => format!(".{host}").ends_with(&format!(".{without_port}")),
        },
    };
    is_named || entry == "*"
}
