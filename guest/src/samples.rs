//! Random clusters, for property tests. Most of them pass the rules.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value as Json, json};

#[derive(Clone, Debug)]
pub struct Sample {
    pub balancer: &'static str,
    pub distribution: &'static str,
    pub version: &'static str,
    pub is_ipv6: bool,
    pub is_new: bool,
    pub domain: Option<&'static str>,
    /// The last part of the endpoint's address.
    pub address: u8,
    pub port: u16,
    pub api_port: u16,
    pub has_user_data: bool,
    /// Whether a balancer off the hosts has a known address. A provider's then exists.
    pub has_address: bool,
    /// The place of a host that has another address than usual.
    pub moved: Option<usize>,
    /// The switches that only some balancers have.
    pub options: [bool; 3],
    pub has_local_proxy: bool,
    pub has_second_vip: bool,
    /// Whether it has listeners, and a metrics port, where its type can.
    pub has_more_ports: bool,
    /// The roles and the state of each machine. One with no roles is left out.
    pub hosts: Vec<(&'static [&'static str], &'static str)>,
}

const BALANCERS: &[&str] = &["haproxy", "nginx", "kube-vip", "keepalived", "hosted", "digitalocean", "external"];
const ROLES: &[&[&str]] = &[
    &["control-plane"],
    &["control-plane"],
    &["control-plane", "worker"],
    &["worker"],
    &["worker"],
    &["balancer"],
    &[],
];
const STATES: &[&str] = &["active", "active", "active", "active", "active", "draining", "absent"];

pub fn sample() -> impl Strategy<Value = Sample> {
    let cluster = (
        select(BALANCERS),
        select(&["kubeadm", "kubeadm", "k3s", "rke2"][..]),
        select(&["v1.28.4", "v1.29.1", "v1.33.4"][..]),
        prop::bool::weighted(0.2),
        prop::bool::weighted(0.3),
    );
    let endpoint =
        (select(&[None, Some("api.example.org"), Some("k8s.example.net")][..]), 200..202_u8, select(&[6443, 8443][..]));
    let hosts = prop::collection::vec((select(ROLES), select(STATES)), 1..7);
    let rarities = (
        select(&[6443, 6443, 6443, 7443][..]),
        prop::bool::weighted(0.15),
        prop::bool::weighted(0.7),
        prop::option::weighted(0.3, 0..4_usize),
    );
    let additions = (prop::bool::weighted(0.4), prop::bool::weighted(0.25), prop::bool::weighted(0.3));
    (cluster, endpoint, any::<[bool; 3]>(), hosts, rarities, additions).prop_map(
        |(cluster, (domain, address, port), options, mut hosts, rarities, additions)| {
            let (has_local_proxy, has_second_vip, has_more_ports) = additions;
            let (api_port, has_user_data, has_address, moved) = rarities;
            let (balancer, distribution, version, is_ipv6, is_new) = cluster;
            hosts.insert(0, (ROLES[0], STATES[0]));
            Sample {
                balancer,
                distribution,
                version,
                is_ipv6,
                is_new,
                domain,
                address,
                port,
                api_port,
                has_user_data,
                has_address,
                moved,
                options,
                has_local_proxy,
                has_second_vip,
                has_more_ports,
                hosts,
            }
        },
    )
}

/// A cluster, and the same one with any number of its parts changed.
pub fn pair() -> impl Strategy<Value = (Sample, Sample)> {
    let dice = prop::collection::vec(0..100_u8, 27);
    (sample(), sample(), dice).prop_map(|(old, other, dice)| {
        let mut dice = dice.into_iter();
        let mut changes = |percent| dice.next().is_some_and(|die| die < percent);
        let mut new = old.clone();
        macro_rules! take {
            ($($field:ident $percent:literal),+) => { $(if changes($percent) { new.$field = other.$field; })+ };
        }
        take!(balancer 50, version 10, is_new 10, domain 25, address 25, port 25, api_port 8, has_address 20, moved 15, options 40);
        take!(has_local_proxy 40, has_second_vip 30, has_more_ports 30);
        // The first host is a server in both samples, so the others are mixed from the far end.
        new.hosts.resize(old.hosts.len().max(other.hosts.len()), (&[], STATES[0]));
        let percent = if changes(50) { 30 } else { 0 };
        for (at, host) in new.hosts.iter_mut().enumerate().filter(|_| changes(percent)) {
            *host = other.hosts.iter().rev().nth(at).copied().unwrap_or((&[], STATES[0]));
        }
        (old, new)
    })
}

/// Runs a test on the same `cases` values each time.
pub fn for_each<T: std::fmt::Debug>(cases: u32, values: impl Strategy<Value = T>, test: impl Fn(T)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let result =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha)).run(&values, |value| {
            test(value);
            Ok(())
        });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

impl Sample {
    fn ip(&self, last: usize) -> String {
        if self.is_ipv6 { format!("2001:db8::{last}") } else { format!("192.0.2.{last}") }
    }

    pub fn document(&self) -> Json {
        let host = |(at, (roles, state)): (usize, &(&[&str], &str))| {
            let address = format!(
                "{}/{}",
                self.ip(if self.moved == Some(at) { 31 + at } else { 11 + at }),
                if self.is_ipv6 { 64 } else { 24 }
            );
            let network = json!({"version": 2, "ethernets": {"eth0": {"addresses": [address]}}});
            let host = json!({"name": format!("node-{at}"), "roles": roles, "state": state, "networkData": network});
            (!roles.is_empty()).then_some(host)
        };
        let has_address = match self.balancer {
            "haproxy" | "nginx" | "digitalocean" => false,
            "hosted" | "external" => self.has_address || self.domain.is_none(),
            _ => true,
        };
        let listed = json!({
            "id": "4de7ac8b-495b-4884-9a69-1050c6793cd6", "name": "api", "tag": "servers", "status": "active", "ip": "203.0.113.7",
            "region": {"slug": "fra1"},
            "forwarding_rules": [{"entry_protocol": "tcp", "entry_port": self.port, "target_protocol": "tcp", "target_port": self.api_port}],
        });
        let is_listed = self.balancer == "digitalocean" && self.has_address;
        let port = match self.balancer {
            "kube-vip" => self.api_port,
            "keepalived" => self.port + 1000,
            "hosted" => self.port + 24_000,
            _ => self.port,
        };
        json!({
            "cluster": {
                "name": "sample",
                "distribution": self.distribution,
                "kubernetesVersion": self.version,
                "apiServerPort": self.api_port,
                "cloudInit": self.has_user_data.then(|| json!({})),
                "initHost": self.is_new.then_some("node-0"),
                "endpoint": {
                    "domain": self.domain,
                    "address": has_address.then(|| self.ip(self.address.into())),
                    "address6": (has_address && self.has_second_vip && !self.is_ipv6).then(|| format!("2001:db8::{}", self.address)),
                    "port": port,
                },
                "balancer": self.settings(),
            },
            "hosts": self.hosts.iter().enumerate().filter_map(host).collect::<Json>(),
            "observed": is_listed.then(|| json!({"digitalocean": {"load_balancers": [listed]}})),
        })
    }

    fn settings(&self) -> Json {
        let [first, second, third] = self.options;
        let mut settings = match self.balancer {
            "haproxy" | "nginx" => json!({
                "dial": first.then_some("loopback"),
                "healthPort": second.then_some(8082),
                "configDir": third.then_some("/etc/balancer"),
            }),
            "kube-vip" => json!({
                "mode": if first { "bgp" } else { "arp" },
                "bgp": first.then(|| json!({"peers": [{"address": self.ip(1), "as": 65001, "password": third.then_some("not-so-secret")}]})),
                "env": second.then(|| json!({"vip_leasename": "other-lock", "prometheus_server": "127.0.0.1:2113"})),
            }),
            "keepalived" => {
                json!({"unicast": first, "routerId": second.then_some(77), "authPass": third.then_some("eight-ok"), "vrrpVersion": self.is_new.then_some(2)})
            }
            "hosted" => {
                json!({"workerPorts": first.then_some("31000-31002"), "workload": second.then_some("Deployment")})
            }
            "digitalocean" => json!({"name": "api", "region": "fra1", "dropletTag": "servers"}),
            _ => json!({}),
        };
        if self.has_local_proxy && !matches!(self.balancer, "haproxy" | "nginx") {
            settings["localProxy"] = true.into();
            settings["localProxySettings"] = json!(third.then(|| json!({"type": "nginx", "healthPort": 8083})));
        }
        if self.has_more_ports && matches!(self.balancer, "haproxy" | "keepalived" | "hosted") {
            // It takes the port that the endpoint has in other samples.
            let port = match self.balancer {
                "haproxy" if self.port != 8443 => 8443,
                "keepalived" if self.port != 8443 => 9443,
                _ => 31_443,
            };
            settings["listeners"] = json!([
                {"name": "https", "port": port, "targetPort": 30_443, "proxyProtocol": first},
                {"port": 31_080, "targetPort": 80, "addresses": ["198.51.100.7", "web.example.org"]},
            ]);
        }
        if self.has_more_ports && matches!(self.balancer, "haproxy" | "keepalived" | "hosted" | "kube-vip") {
            settings["metricsPort"] = 8405.into();
        }
        settings["type"] = self.balancer.into();
        settings
    }
}
