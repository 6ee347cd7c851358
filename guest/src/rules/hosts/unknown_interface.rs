use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::network::{Interface, Network};
use crate::model::{Assignment, Cluster};
use crate::words::{names, quoted, some_of};

pub static RULE: Rule = Rule {
    code: "unknown-interface",
    severity: RuleSeverity::Error,
    finds: "A load-balanced interface that a backend's network data does not have, or several that could be it.",
    breaks: "The host's address cannot be found. In OpenStack data, name a network's `id` or an interface: a \
        link's `id` is neither.",
    example: Example::breaking(HOSTED, &[("interface: oam", "interface: nic0")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for host in cluster.addressed() {
        let Some(network) = &host.network else { continue };
        let finding = match (host.assignment, host.interface) {
            (Assignment::UnknownInterface, Some(wanted)) => {
                let message = format!("the network data of {} has no interface or network `{wanted}`", host.name);
                RULE.finding(host.path("networkData"), message, alternatives(network, wanted))
            }
            (Assignment::Ambiguous, _)
                if !findings.is_invalid("cluster.interface") && !findings.is_invalid(&host.path("interface")) =>
            {
                let message = format!(
                    "{} has static addresses on several interfaces, and none is named as the load-balanced one",
                    host.name
                );
                let choices = names(network.static_interfaces().map(|link| quoted(link.name())));
                RULE.finding(
                    host.path("networkData"),
                    message,
                    format!("Set `cluster.interface`, or the host's own, to one of {choices}."),
                )
            }
            _ => continue,
        };
        findings.add(finding.host(host.name));
    }
}

fn alternatives(network: &Network, wanted: &str) -> String {
    let on_link = network.interfaces.iter().filter(|interface| interface.link == wanted && !interface.id.is_empty());
    let on_link = names(on_link.map(|interface| quoted(&interface.id)));
    if !on_link.is_empty() {
        return format!("That is the id of a link. Set `interface` to a network on it: {on_link}.");
    }
    let known = || network.interfaces.iter().map(Interface::name);
    match network.interfaces.len() {
        0 => "Add it to the network data, with a static address.".into(),
        _ => format!(
            "Set `cluster.interface`, or the host's own, to one that it has: {}.",
            some_of(known().map(quoted), 12)
        ),
    }
}
