use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::Cluster;
use crate::model::network::{Dangling, Format};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "dangling-link",
    severity: RuleSeverity::Error,
    finds: "Network data in which a backend's network, bond, bridge or VLAN is built on a link that is not \
        defined.",
    breaks: "cloud-init ignores such a network, so the address is never configured; on such a bond or VLAN, it \
        and netplan give up altogether.",
    example: Example::breaking(HOSTED, &[("link: nic0", "link: nic1")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for host in cluster.addressed() {
        let Some(network) = &host.network else { continue };
        for Dangling { from, to, span } in &network.dangling {
            let message = format!(
                "in the network data of {}, {} is built on {}, which is not defined",
                host.name,
                quoted(from),
                quoted(to)
            );
            let finding = RULE.finding(host.path("networkData"), message, "Define that link, or correct the name.");
            // netplan merges several files, so another may define it.
            let severity = if network.format == Format::Netplan { Severity::Warning } else { Severity::Error };
            findings.add(finding.host(host.name).span(*span).severity(severity));
        }
    }
}
