//! kube-vip's variables, for the version in the image's tag.

use std::net::IpAddr;

use serde_json::{Value as Json, json};

use super::settings::{Announcement, KubeVip, Peer, router_id};
use crate::model::{Cluster, Host};
use crate::observe;
use crate::rules::hosts::has_no_machines_yet;
use crate::state::installed::{Place, Program, Runner};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Text(String),
    /// A field of the pod, which kubelet fills in.
    PodField(&'static str),
}

pub type Environment = Vec<(String, Setting)>;

pub fn of_host(settings: &KubeVip, cluster: &Cluster, host: &Host) -> Environment {
    let mut environment = Environment::new();
    let mut set = |name: &str, value: &dyn ToString| environment.push((name.into(), Setting::Text(value.to_string())));
    let for_each_vip =
        |text: fn(IpAddr) -> String| cluster.vips().map(|(vip, _)| text(vip)).collect::<Vec<_>>().join(",");
    set("address", &for_each_vip(|vip| vip.to_string()));
    set("port", &cluster.api_port);
    set(settings.prefix_variable(), &for_each_vip(|vip| ipnet::IpNet::from(vip).prefix_len().to_string()));
    set("cp_enable", &true);
    set("cp_namespace", &"kube-system");
    // With BGP too: without an election, a host whose API server is dead goes on announcing the VIP.
    set("vip_leaderelection", &true);
    let lease = settings.lease(cluster);
    set("vip_leaseduration", &lease.duration);
    set("vip_renewdeadline", &lease.renew_deadline);
    set("vip_retryperiod", &lease.retry_period);
    match settings.mode() {
        Announcement::Arp => {
            set("vip_arp", &true);
            // A new holder announces itself only at the next tick, by default up to 3 s later. 500 ms is the least.
            set("vip_arpRate", &500);
            host.device().inspect(|device| set("vip_interface", device));
        }
        Announcement::Bgp => {
            set("bgp_enable", &true);
            // On a real link, the host would also answer ARP for it.
            set("vip_interface", &"lo");
            set("bgp_as", &settings.bgp.as_ref().and_then(|bgp| bgp.number).map_or(65_000, |number| number.0));
            set("bgp_peers", &settings.peers().iter().filter_map(peer).collect::<Vec<_>>().join(","));
            // An id that is stated would win over the one that kube-vip takes from the interface.
            let is_looked_up = settings.variable("bgp_routerinterface").is_some_and(|name| !name.is_empty());
            router_id(host)
                .filter(|_| !(is_looked_up && has_no_machines_yet(cluster)))
                .inspect(|id| set("bgp_routerid", id));
        }
    }
    settings.metrics_port.inspect(|port| set("prometheus_server", &format!(":{port}")));
    if !cluster.is_kubeadm() {
        // The Service address needs kube-proxy, and would hide that this host's own API server is down.
        set("KUBERNETES_SERVICE_HOST", &"127.0.0.1");
        set("KUBERNETES_SERVICE_PORT", &cluster.api_port);
    }
    if settings.is_at_least(0, 8) {
        environment.push(("vip_nodename".into(), Setting::PodField("spec.nodeName")));
    }
    environment.retain(|(name, _)| settings.variable(name).is_none());
    let own = settings.env.iter().flatten().filter(|(_, value)| !value.0.reveal().is_empty());
    environment.extend(own.map(|(name, value)| (name.to_string(), Setting::Text(value.0.reveal().into()))));
    environment
}

impl KubeVip {
    /// Exactly one of the two may be set: old versions glue `vip_subnet` onto the address as it is.
    pub fn prefix_variable(&self) -> &'static str {
        if self.is_at_least(0, 9) { "vip_subnet" } else { "vip_cidr" }
    }
}

/// `address:AS:password:multihop`. Old versions refuse an empty last part.
fn peer(peer: &Peer) -> Option<String> {
    let password = peer.password.as_ref().map_or("", |password| password.reveal());
    let address = match peer.address? {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("[{address}]"),
    };
    Some(format!("{address}:{}:{password}:{}", peer.number?, peer.multihop == Some(true)))
}

pub fn context(environment: &Environment) -> Json {
    let variable = |(name, setting): &(String, Setting)| match setting {
        // kubelet expands `$(NAME)` in a value, and reads `$$` as one dollar sign.
        Setting::Text(text) => json!({"name": name, "value": text.replace('$', "$$"), "field": null}),
        Setting::PodField(field) => json!({"name": name, "value": null, "field": field}),
    };
    environment.iter().map(variable).collect()
}

/// What kube-vip does with these variables.
pub fn program(settings: &KubeVip, environment: &Environment, runner: Runner) -> Program {
    let value = |name: &str| match environment.iter().find(|(own, _)| own == name)? {
        (_, Setting::Text(text)) => Some((text.as_str(), Place::default())),
        (_, Setting::PodField(_)) => None,
    };
    let flag =
        |name: &str| (name == "prometheus_server" && settings.can_close_metrics()).then(|| ("", Place::default()));
    observe::kube_vip::program(runner, |name| value(name).or_else(|| flag(name)))
}
