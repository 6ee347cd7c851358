use super::examples::manifest;
use crate::audit::keepalived::Instance;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::observe::keepalived::significant_part;
use crate::syntax::configs::Directive;

pub static RULE: Rule = Rule {
    code: "split-election",
    severity: RuleSeverity::Error,
    finds: "Two hosts' `keepalived.conf` that hold the same VIP with different router ids, versions, passwords or \
        advertisement intervals.",
    breaks: "Each host ignores the other's advertisements, so both hold the VIP at once.",
    example: manifest(
        "kind: ConfigMap\ndata:\n  lb-1.conf: |\n    vrrp_instance api {\n      virtual_router_id 77\n      virtual_ipaddress {\n        192.0.2.10\n      }\n    }\n  lb-2.conf: |\n    vrrp_instance api {\n      virtual_router_id 77\n      virtual_ipaddress {\n        192.0.2.10\n      }\n    }\n",
        &[("virtual_router_id 77", "virtual_router_id 78")],
        &[],
    ),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for (at, instance) in subject.instances.iter().enumerate() {
        let Some(first) = subject.instances[..at].iter().find(|other| other.is_peer_of(instance)) else { continue };
        let [own, other] = [instance, first].map(terms);
        for ((name, line, value), (.., theirs)) in own.into_iter().zip(other) {
            if value.zip(theirs).is_some_and(|(value, theirs)| value != theirs) {
                let message = format!(
                    "another host holds {} with another `{name}`, so both would hold it at once",
                    instance.vips[0].address.ip
                );
                let span = line.unwrap_or(instance.block).words[0].span();
                found.push(RULE.finding("", message, format!("Write the same `{name}` on each host.")).span(span));
            }
        }
    }
}

/// What all hosts must agree on: each setting's name, its line, and its value if that is known and counts.
fn terms<'r>(instance: &Instance<'r>) -> [(&'static str, Option<&'r Directive<'r>>, Option<String>); 4] {
    let globals = instance.config.all("global_defs").filter_map(|block| block.last("vrrp_version"));
    let version = instance.block.all("version").chain(globals).next().and_then(|line| line.word(1));
    // Version 3 has no password, and adopts the holder's interval.
    let is_version_2 = version != Some("3") && instance.vips.iter().all(|vip| vip.address.ip.is_ipv4());
    let counts = is_version_2 && !instance.config.is_incomplete();
    let password = significant_part(instance.auth_pass().and_then(|line| line.word(1)).unwrap_or_default());
    let line = |name| instance.block.last(name);
    [
        ("virtual_router_id", line("virtual_router_id"), instance.number("virtual_router_id").map(|id| id.to_string())),
        ("version", line("version"), (!instance.config.is_incomplete()).then(|| is_version_2.to_string())),
        ("auth_pass", instance.auth_pass(), (counts && !password.starts_with('$')).then(|| password.into())),
        ("advert_int", line("advert_int"), counts.then(|| instance.advert_seconds().to_string())),
    ]
}
