//! What kube-vip does, by its variables and flags.

use std::net::IpAddr;

use super::pod::Pod;
use super::ports::split;
use crate::state::installed::{Claim, Election, Listener, Place, Program, Runner};
use crate::values::{Port, Scalar};

pub const NAME: &str = "kube-vip";

/// The flag that a variable overrides.
pub const FLAGS: [(&str, &str); 22] = [
    ("annotation", "--annotations"),
    ("cp_enable", "--controlplane"),
    ("port", "--port"),
    ("vip_arp", "--arp"),
    ("vip_routingtable", "--table"),
    ("vip_wireguard", "--wireguard"),
    ("lb_enable", "--enableLoadBalancer"),
    ("vip_leaseduration", "--leaseDuration"),
    ("vip_renewdeadline", "--leaseRenewDuration"),
    ("vip_retryperiod", "--leaseRetry"),
    ("bgp_as", "--localAS"),
    ("bgp_peers", "--bgppeers"),
    ("bgp_peeraddress", "--peerAddress"),
    ("address", "--address"),
    ("vip_address", "--vip"),
    ("vip_interface", "--interface"),
    ("cp_namespace", "--namespace"),
    ("bgp_enable", "--bgp"),
    ("svc_enable", "--services"),
    ("vip_leaderelection", "--leaderElection"),
    ("vip_leasename", "--leaseName"),
    ("prometheus_server", "--prometheusHTTPServer"),
];

/// As Go's `strconv.ParseBool` reads it.
pub fn is_true(value: &str) -> bool {
    matches!(value, "1" | "t" | "T" | "true" | "True" | "TRUE")
}

/// Where its exporter listens unless it is told otherwise.
pub const METRICS_ADDRESS: &str = ":2112";

/// From the value of `prometheus_server`, or of its flag.
pub fn metrics_listener(address: &str) -> Option<Listener> {
    let (address, port) = split(address);
    Some(Listener::new(Port::parse(port?)?, vec![address], Vec::new()))
}

pub fn of_pod(pod: &Pod, runner: Runner) -> Program {
    let flag = |name: &str| {
        let (_, flag) = FLAGS.iter().find(|(variable, _)| *variable == name)?;
        Some((pod.flag(flag)?, Place::default()))
    };
    program(runner, |name| {
        // kube-vip passes over an empty variable.
        let variable = pod.variables.get(name).filter(|(value, _)| !value.is_empty());
        variable.map(|(value, place)| (&**value, place.clone())).or_else(|| flag(name))
    })
}

/// `variable` gives a variable's value, and where it is set.
pub fn program<'v>(runner: Runner, variable: impl Fn(&str) -> Option<(&'v str, Place)>) -> Program {
    let value = |name| variable(name).map(|(value, _)| value);
    let is_on = |name| value(name).is_some_and(is_true);
    let election = if is_on("vip_leaderelection") {
        let namespace = value("cp_namespace").unwrap_or("kube-system").into();
        Election::Lease { namespace, lease: value("vip_leasename").unwrap_or("plndr-cp-lock").into() }
    } else {
        Election::None
    };
    let mut program = Program::new(NAME, runner);
    program.serves_services = is_on("svc_enable");
    program.listeners.extend(metrics_listener(value("prometheus_server").unwrap_or(METRICS_ADDRESS)));
    // Since v0.7 there may be an address of each family. A DNS name is looked up when kube-vip starts.
    let Some((addresses, place)) = variable("address").or_else(|| variable("vip_address")) else { return program };
    for address in addresses.split(',').map(|address| IpAddr::parse(address.trim())) {
        program.partial |= address.is_none();
        program.claims.extend(address.map(|address| Claim {
            address,
            interface: value("vip_interface").map(String::from),
            routed: is_on("bgp_enable"),
            election: election.clone(),
            place: place.clone(),
        }));
    }
    program
}
