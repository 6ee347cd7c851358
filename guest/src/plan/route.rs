//! A way to the API, and the tests of it.

use std::net::{IpAddr, Ipv4Addr};

use crate::model::Entry;
use crate::state::{Action, Condition, Members};
use crate::values::{Port, socket, split_url, url};

#[derive(Clone, PartialEq)]
pub struct Route {
    /// What goes in clients' URLs.
    pub host: String,
    pub port: Port,
    /// Where connections go, and what a domain maps to. Left to DNS if absent.
    pub address: Option<IpAddr>,
}

impl Route {
    /// Through the cluster's balancer.
    pub fn balanced(cluster: &Members) -> Option<Self> {
        let entrance = cluster.entrance.as_ref()?;
        let address = if entrance.kind == Entry::LocalProxy { Some(Ipv4Addr::LOCALHOST.into()) } else { cluster.vip() };
        Some(Self { address, ..Self::to(entrance.url.as_ref()?) })
    }

    /// The way of the nodes' own clients, which may have a proxy beside the balancer.
    pub fn of_nodes(cluster: &Members) -> Option<Self> {
        match cluster.entrance.as_ref()?.local_proxy_port {
            Some(_) => Some(Self::to(&cluster.url_of_nodes()?)),
            None => Self::balanced(cluster),
        }
    }

    pub fn to(url: &str) -> Self {
        let (host, port, _) = split_url(url);
        Self { host: host.into(), port, address: host.parse().ok() }
    }

    pub fn url(&self) -> String {
        url(&self.host, self.port)
    }

    pub fn node_url(&self, cluster: &Members) -> String {
        url(&self.host, cluster.node_port(self.port))
    }

    /// Tests the route as kubelet will use it, but without relying on `/etc/hosts`.
    pub fn test(&self, cluster: &Members) -> Action {
        self.wait(cluster, self.address.filter(|address| address.to_string() != self.host))
    }

    pub fn test_as_dialled(&self, cluster: &Members) -> Action {
        self.wait(cluster, None)
    }

    fn wait(&self, cluster: &Members, address: Option<IpAddr>) -> Action {
        Action::Wait(Condition::Api {
            url: format!("{}/readyz", self.url()),
            connect_to: address.map(|address| socket(address, self.port)),
            kubeconfig: cluster.distribution.kubelet_kubeconfig.to_owned(),
        })
    }

    /// The agents of k3s and RKE2 take no HTTP proxy to their servers, and no Go program takes one to loopback.
    pub fn no_proxy_check(&self, cluster: &Members) -> Option<Action> {
        let is_loopback = self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let check = || Action::CheckNoProxy { url: self.url(), service: "kubelet".into() };
        (cluster.is_kubeadm() && !is_loopback).then(check)
    }
}
