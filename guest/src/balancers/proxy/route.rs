//! A port that is balanced, and the servers behind it.

use std::net::{IpAddr, Ipv4Addr};

use serde_json::{Value as Json, json};

use crate::document::{self, FallbackProbe};
use crate::model::{Cluster, Host, Role, State, Tuning};
use crate::state::RouteServers;
use crate::state::installed::Server;
use crate::values::{Port, socket};

pub struct Route<'c> {
    pub name: String,
    pub port: Port,
    /// Whether it is bound to loopback, wherever the others are.
    pub is_private: bool,
    /// Set if it is one of the user's.
    pub listener: Option<&'c document::Listener>,
    servers: Vec<&'c Host<'c>>,
    server_port: Port,
    probe: Probe<'c>,
}

enum Probe<'c> {
    Connect,
    Handshake,
    /// Answers 200 without credentials whenever the server is up.
    Ping,
    /// Any answer shows that the server is alive; 200 from the path, if there is one, that it is ready.
    Api {
        ready_path: Option<&'c str>,
    },
}

impl<'c> Route<'c> {
    fn new(name: impl Into<String>, port: Port, servers: impl Iterator<Item = &'c Host<'c>>, probe: Probe<'c>) -> Self {
        let (name, servers) = (name.into(), servers.collect());
        Self { name, port, is_private: false, listener: None, servers, server_port: port, probe }
    }

    pub fn api(cluster: &'c Cluster<'c>, tuning: &Tuning<'c>, port: Port) -> Self {
        let probe = match (tuning.path, cluster.distribution.fallback_probe) {
            (Some(path), _) => Probe::Api { ready_path: Some(path) },
            (None, _) if cluster.answers_anonymously() => Probe::Api { ready_path: Some("/readyz") },
            (None, FallbackProbe::AnyAnswer) => Probe::Api { ready_path: None },
            (None, FallbackProbe::Ping) => Probe::Ping,
            (None, FallbackProbe::Handshake) => Probe::Handshake,
        };
        Self { server_port: cluster.api_port, ..Self::new("api", port, cluster.control_planes(), probe) }
    }

    /// The API again, on the port that RKE2's agents dial.
    pub fn for_agents(cluster: &'c Cluster<'c>, tuning: &Tuning<'c>, port: Port) -> Self {
        Self { name: "agents".into(), ..Self::api(cluster, tuning, port) }
    }

    /// The API again, for the node that a shared proxy runs on.
    pub fn for_own_node(cluster: &'c Cluster<'c>, tuning: &Tuning<'c>, port: Port) -> Self {
        Self { name: "local".into(), is_private: true, ..Self::api(cluster, tuning, port) }
    }

    /// RKE2's port for joining nodes.
    pub fn supervisor(cluster: &'c Cluster<'c>) -> Option<Self> {
        Some(Self::new("supervisor", cluster.distribution.supervisor?.port, cluster.control_planes(), Probe::Ping))
    }

    pub fn to_workers(cluster: &'c Cluster<'c>, port: Port) -> Self {
        let workers = cluster.present().filter(|host| host.roles.has(Role::Worker));
        Self::new(format!("port-{port}"), port, workers, Probe::Connect)
    }

    pub fn listeners(cluster: &'c Cluster<'c>, tuning: &Tuning<'c>) -> Vec<Self> {
        let route = |listener: &'c document::Listener| {
            let servers = cluster.present().filter(|host| listener.leads_to(host));
            let route = Self::new(listener.name(), listener.port?, servers, Probe::Connect);
            Some(Self { listener: Some(listener), server_port: listener.target_port()?, ..route })
        };
        tuning.listeners.iter().filter_map(route).collect()
    }

    /// For haproxy's runtime API.
    pub fn servers(&self) -> RouteServers {
        let addresses = |is_draining| {
            let hosts = self.servers.iter().filter(|host| (host.state == State::Draining) == is_draining);
            hosts.filter_map(|host| host.ip()).collect()
        };
        RouteServers { name: self.name.clone(), active: addresses(false), draining: addresses(true) }
    }

    /// Each server's name in the config, its address, and whether it is draining.
    fn targets(&self) -> impl Iterator<Item = (String, String, bool)> {
        let of_host =
            |host: &&Host| Some((host.name.to_string(), host.ip()?.to_string(), host.state == State::Draining));
        // The underscore keeps these apart from hosts' names.
        let other = |(number, name): (u32, &str)| {
            let address = name.parse().map_or_else(|_| name.to_lowercase(), |ip: IpAddr| ip.to_string());
            (format!("server_{number}"), address, false)
        };
        let others = self.listener.iter().flat_map(|listener| listener.addresses.iter().flatten().map(|name| &**name));
        self.servers.iter().filter_map(of_host).chain((1..).zip(others).map(other))
    }

    pub fn backends(&self) -> Vec<Server> {
        self.targets().map(|(_, address, draining)| Server::new(address, Some(self.server_port), draining)).collect()
    }

    pub fn context(&self, binds: Vec<String>, spares: &[&str]) -> Json {
        let spare =
            |name| json!({"name": name, "address": socket(Ipv4Addr::UNSPECIFIED, self.server_port), "draining": true});
        let server = |(name, address, draining): (String, String, bool)| json!({"name": name, "address": socket(address, self.server_port), "draining": draining});
        let (probe, ready_path) = match self.probe {
            Probe::Connect => ("connect", None),
            Probe::Handshake => ("handshake", None),
            Probe::Ping => ("ping", None),
            Probe::Api { ready_path } => ("api", ready_path),
        };
        let listener = |listener: &document::Listener| {
            json!({
                "maxConnections": listener.max_connections(),
                "proxyProtocol": listener.proxy_protocol(),
                "checkPort": listener.check_port(),
                "checkPath": listener.health_check.as_ref().and_then(|check| check.path.as_ref()),
                "hasNames": listener.addresses.iter().flatten().any(|name| name.parse::<IpAddr>().is_err()),
            })
        };
        json!({
            "name": self.name,
            "binds": binds,
            "servers": self.targets().map(server).collect::<Json>(),
            "spares": spares.iter().filter(|_| self.listener.is_none()).map(spare).collect::<Json>(),
            "probe": probe,
            "readyPath": ready_path,
            "listener": self.listener.map(listener),
        })
    }
}
