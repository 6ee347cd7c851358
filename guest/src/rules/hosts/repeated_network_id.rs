use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "repeated-network-id",
    severity: RuleSeverity::Warning,
    finds: "Network data with two networks under the load-balanced one's id.",
    breaks: "fairlead takes the first IPv4 address of them; other tools take the first network, whatever it \
        holds.",
    example: Example::breaking(
        HOSTED,
        &[("", "        - {id: oam, link: nic0, type: ipv6, ip_address: \"2001:db8::11/64\"}\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for host in cluster.addressed() {
        let Some((network, link)) = host.network.as_ref().zip(host.link()) else { continue };
        if let Some(second) =
            network.interfaces.iter().filter(|other| other.id == link.id && !link.id.is_empty()).nth(1)
        {
            let message = format!("the network data of {} uses the id {} twice", host.name, quoted(&link.id));
            findings.add(
                RULE.finding(host.path("networkData"), message, "Give each network an id of its own.")
                    .host(host.name)
                    .span(second.span),
            );
        }
    }
}
