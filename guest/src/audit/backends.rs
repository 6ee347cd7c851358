//! Compares a proxy's servers with the control-plane hosts of the cluster's description.

use std::collections::{HashMap, HashSet};

use super::listener::{Backend, Listener};
use crate::model::{Cluster, Host};

pub struct Comparison<'c, 'r> {
    /// The active hosts that it does not list. Absent if an unclear backend may be any of them.
    pub unlisted: Option<Vec<&'c Host<'c>>>,
    pub gone: Vec<&'c Backend<'r>>,
    /// Names that only DNS could match with a host, and addresses that a host without one may have.
    pub unclear: Vec<&'c Backend<'r>>,
}

fn first_label(name: &str) -> String {
    name.split('.').next().unwrap_or_default().to_lowercase()
}

pub fn compare<'c, 'r>(api: &'c Listener<'r>, cluster: &'c Cluster) -> Comparison<'c, 'r> {
    let by_name: HashMap<_, _> = cluster.hosts.iter().map(|host| (first_label(host.name), host)).collect();
    let addresses = |host: &'c Host<'c>| host.addresses().map(move |address| (address.ip, host));
    let by_address: HashMap<_, _> = cluster.control_planes().flat_map(addresses).collect();
    let servers: HashSet<_> = cluster.control_planes().map(|host| host.name).collect();
    let has_all_addresses = cluster.control_planes().all(|host| host.ip().is_some());
    let (mut listed, mut gone, mut unclear) = (HashSet::new(), Vec::new(), Vec::new());
    for backend in api.backends.iter().filter(|backend| !backend.is_own_host()) {
        let named = |name: &str| by_name.get(&first_label(name)).copied();
        let host = match backend.ip() {
            Some(ip) => by_address.get(&ip).copied().or(backend.name.and_then(named).filter(|it| it.ip().is_none())),
            None => named(&backend.host).or(backend.name.and_then(named)),
        };
        match host {
            Some(host) if servers.contains(host.name) => drop(listed.insert(host.name)),
            None if backend.ip().is_none() || !has_all_addresses => unclear.push(backend),
            _ => gone.push(backend),
        }
    }
    let is_clear = unclear.is_empty() && !api.backends.iter().any(Backend::is_own_host);
    let unlisted = cluster.active_control_planes().filter(|host| !listed.contains(host.name));
    Comparison { unlisted: is_clear.then(|| unlisted.collect()), gone, unclear }
}
