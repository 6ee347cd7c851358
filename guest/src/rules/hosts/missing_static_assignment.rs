use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::network::{Format, Interface, Network};
use crate::model::{Addressing, Assignment, Cluster, Host};
use crate::syntax::Span;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "missing-static-assignment",
    severity: RuleSeverity::Error,
    finds: "A backend with no static address on the load-balanced interface.",
    breaks: "An address from DHCP or SLAAC can change, and the balancer would go on dialling the old one. Leaving \
        the host out would hide that it gets no traffic.",
    example: Example::breaking(
        HOSTED,
        &[("type: ipv4, ip_address: 192.0.2.11, netmask: 255.255.255.0", "type: ipv4_dhcp")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for host in cluster.addressed() {
        let addressing = cluster.addressing(host);
        let name = host.name;
        let (field, message, hint) = match (&host.network, host.link()) {
            (None, _) if host.assignment == Assignment::Unreadable => continue,
            (None, _) if addressing == Addressing::FromNetworkData => (
                "networkData",
                format!(
                    "{name} has no network data, so nothing shows that its address{} is static",
                    on_interface(host)
                ),
                "Add its OpenStack, cloud-init or netplan network config as `networkData`. If the hosts are no \
                 BareMetalHosts, an `address` is enough, with `labelHosts: false`."
                    .into(),
            ),
            (None, _)
                if host.address.is_none()
                    && !findings.is_invalid(&host.path("networkData"))
                    && !findings.is_invalid(&host.path("address6")) =>
            {
                (
                    "address",
                    format!("{name} has no static address{}", on_interface(host)),
                    "Add `address: 192.0.2.11/24` with its own address, or its `networkData`.".into(),
                )
            }
            (Some(network), Some(link)) if link.statics.is_empty() => {
                let cause = link.dynamic.map_or(String::new(), |source| format!(": it uses {source}"));
                (
                    "networkData",
                    format!("{name} has no static address on {}{cause}", quoted(link.name())),
                    remedy(network, link),
                )
            }
            (Some(network), None) if host.assignment == Assignment::NoneStatic => {
                let link = network.interfaces.iter().min_by_key(|link| link.dynamic.is_none());
                let cause = link.and_then(|link| Some(format!(": {} uses {}", quoted(link.name()), link.dynamic?)));
                let hint = link.map_or("Add an interface with a static address.".into(), |link| remedy(network, link));
                (
                    "networkData",
                    format!("{name} has no static address on any interface{}", cause.unwrap_or_default()),
                    hint,
                )
            }
            _ => continue,
        };
        let span = host.link().map_or(Span::NONE, |link| link.span);
        findings.add(RULE.finding(host.path(field), message, hint).host(name).span(span));
    }
}

fn on_interface(host: &Host) -> String {
    host.interface.map_or(String::new(), |interface| format!(" on `{interface}`"))
}

fn remedy(network: &Network, link: &Interface) -> String {
    if let Some(upper) = link.carries.as_deref().filter(|_| link.dynamic.is_none()) {
        return format!(
            "It only carries {0}. Set `interface` to {0}, or to another that has the address.",
            quoted(upper)
        );
    }
    let addition = match network.format {
        Format::OpenStack => r#""type": "ipv4", "ip_address": "192.0.2.11", "netmask": "255.255.255.0""#,
        Format::CloudInitV1 => "subnets: [{type: static, address: 192.0.2.11/24}]",
        Format::Netplan => "addresses: [192.0.2.11/24]",
        Format::IpAddr => {
            return "Give it a static address. If its lease is reserved, give its `address` and `interface` in place of \
                    the network data."
                .into();
        }
    };
    let others = names(network.static_interfaces().map(|other| quoted(other.name())));
    let alternative =
        if others.is_empty() { others } else { format!(" Or set `interface` to one that is static: {others}.") };
    format!("Give {} its own address, as in `{addition}`.{alternative}", quoted(link.name()))
}
