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
    /// The switches that only some balancers have.
    pub options: [bool; 3],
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
    (cluster, endpoint, any::<[bool; 3]>(), hosts).prop_map(|(cluster, (domain, address, port), options, mut hosts)| {
        let (balancer, distribution, version, is_ipv6, is_new) = cluster;
        hosts.insert(0, (ROLES[0], STATES[0]));
        Sample { balancer, distribution, version, is_ipv6, is_new, domain, address, port, options, hosts }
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
            let address = format!("{}/{}", self.ip(11 + at), if self.is_ipv6 { 64 } else { 24 });
            let network = json!({"version": 2, "ethernets": {"eth0": {"addresses": [address]}}});
            let host = json!({"name": format!("node-{at}"), "roles": roles, "state": state, "networkData": network});
            (!roles.is_empty()).then_some(host)
        };
        let has_address = !matches!(self.balancer, "haproxy" | "nginx" | "digitalocean");
        let port = match self.balancer {
            "kube-vip" => 6443,
            "keepalived" => self.port + 1000,
            "hosted" => self.port + 24_000,
            _ => self.port,
        };
        json!({
            "cluster": {
                "name": "sample",
                "distribution": self.distribution,
                "kubernetesVersion": self.version,
                "initHost": self.is_new.then_some("node-0"),
                "endpoint": {"domain": self.domain, "address": has_address.then(|| self.ip(self.address.into())), "port": port},
                "balancer": self.settings(),
            },
            "hosts": self.hosts.iter().enumerate().filter_map(host).collect::<Json>(),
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
                json!({"unicast": first, "routerId": second.then_some(77), "authPass": third.then_some("eight-ok")})
            }
            "hosted" => {
                json!({"workerPorts": first.then_some("31000-31002"), "workload": second.then_some("Deployment")})
            }
            "digitalocean" => json!({"name": "api", "region": "fra1", "dropletTag": "servers"}),
            _ => json!({}),
        };
        settings["type"] = self.balancer.into();
        settings
    }
}
