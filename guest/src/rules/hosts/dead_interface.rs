use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Addressing, Cluster, Host};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "dead-interface",
    severity: RuleSeverity::LowerableError,
    finds: "Network data by which a backend's load-balanced interface would never come up: its name is too long, it is \
        left down, or cloud-init gives up on the data.",
    breaks: "The host never gets the address that the balancer dials.",
    example: Example::breaking(HOSTED, &[("name: eno1", "name: management-network")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let matters = |host: &&Host| host.is_control_plane() || cluster.addressing(host) != Addressing::Nothing;
    for host in cluster.present().filter(|host| host.network.is_some()).filter(matters) {
        let Some((link, obstacle)) = host.link().and_then(|link| Some((link, link.obstacle?))) else { continue };
        let message = format!("{} would never come up on {}: {}", quoted(link.name()), host.name, obstacle.cause);
        findings
            .add(RULE.finding(host.path("networkData"), message, obstacle.hint).host(host.name).span(obstacle.span));
    }
}
