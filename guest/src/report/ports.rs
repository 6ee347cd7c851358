//! The ports that a balancer needs on its hosts, and the traffic that firewalls must let through. They come from what is
//! installed, so those of the user's templates are among them.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Cluster, Entry, names_of};
use crate::order::{IntoOrdered, Order};
use crate::response::{NeededPort, Opening, Party, Ports, Transport};
use crate::state::Installed;
use crate::state::installed::{Election, HostGroup, Listener};
use crate::values::{Bounded, HostSet, Port};

const API: &str = "the API";
const BGP_PORT: Port = Bounded(179);

pub fn ports(cluster: &Cluster, installed: &Installed) -> Ports {
    let mut needs = Needs { cluster, installed, ports: Ports { free: Vec::new(), open: Vec::new() } };
    needs.add_servers();
    for HostGroup { hosts, setup } in &installed.hosts {
        for program in &setup.programs {
            program.listeners.iter().for_each(|listener| needs.add_listener(listener, Some((hosts, &program.name))));
        }
    }
    installed.listeners.iter().for_each(|listener| needs.add_listener(listener, None));
    needs.add_elections();
    let mut ports = needs.ports;
    ports.free.order_by_key(|needed| needed.port);
    ports.open.order_by_key(|opening| (opening.protocol, opening.port));
    ports
}

struct Needs<'n> {
    cluster: &'n Cluster<'n>,
    installed: &'n Installed,
    ports: Ports,
}

fn party(hosts: &HostSet, others: &[&str]) -> Party {
    Party { hosts: hosts.clone(), others: others.iter().map(|&other| other.into()).collect() }
}

fn only(other: &str) -> Party {
    party(&HostSet::default(), &[other])
}

impl Needs<'_> {
    fn allow(&mut self, (port, last_port): (Port, Option<Port>), from: Party, to: Party, what: &str) {
        self.add(Opening { protocol: Transport::Tcp, from, to, what: what.into(), port: Some(port), last_port });
    }

    /// Those that differ only in one end become one.
    fn add(&mut self, new: Opening) {
        let is_alike = |old: &&mut Opening| {
            (old.protocol, old.port, old.last_port, &old.what) == (new.protocol, new.port, new.last_port, &new.what)
                && (old.to == new.to || old.from == new.from)
        };
        let Some(old) = self.ports.open.iter_mut().find(is_alike) else { return self.ports.open.push(new) };
        for (old, new) in [(&mut old.from, new.from), (&mut old.to, new.to)] {
            if !old.hosts.covers(&new.hosts) {
                old.hosts = old.hosts.union(&new.hosts);
            }
            old.others = old.others.drain(..).chain(new.others).into_set().into_iter().collect();
        }
    }

    /// Whatever the balancer, nodes dial the servers themselves: on a detour, and for the Service `kubernetes`.
    fn add_servers(&mut self) {
        let (cluster, members) = (self.cluster, &self.installed.cluster);
        let others: &[_] = match cluster.balancer.entry() {
            Entry::Vip if cluster.balancer.tuning(cluster).is_none() => &["clients"],
            Entry::External => &["balancer"],
            _ => &[],
        };
        let ports = [cluster.api_port].into_iter().chain(cluster.distribution.supervisor.map(|it| it.port));
        for port in ports.filter(|_| !members.servers.is_empty()) {
            self.allow((port, None), party(&members.nodes, others), party(&members.server_hosts(), &[]), API);
        }
        if cluster.balancer.entry() == Entry::External {
            self.allow((cluster.endpoint.port, None), party(&members.nodes, &["clients"]), only("balancer"), API);
        }
    }

    /// `home` has its hosts and its program, unless it is off the hosts.
    fn add_listener(&mut self, listener: &Listener, home: Option<(&HostSet, &str)>) {
        // Neighbouring ports with the same servers are installed as one range, but each has its own name and checks.
        let stated = self.cluster.balancer.listeners().iter().filter_map(|stated| stated.port);
        let ports = stated.filter(|&port| listener.covers(port)).into_set();
        if listener.last_port.is_some_and(|last| ports.len() > (last.0 - listener.port.0) as usize) {
            return ports
                .into_iter()
                .for_each(|port| self.add_ports(&Listener { port, last_port: None, ..listener.clone() }, home));
        }
        self.add_ports(listener, home);
    }

    fn add_ports(&mut self, listener: &Listener, home: Option<(&HostSet, &str)>) {
        let (cluster, members) = (self.cluster, &self.installed.cluster);
        let stated = cluster.balancer.listeners().iter().find(|it| it.port.is_some_and(|port| listener.covers(port)));
        let is_metrics = cluster.balancer.metrics_port(cluster) == Some(listener.port)
            || cluster.proxies().any(|tuning| tuning.metrics_port == Some(listener.port));
        let (what, users) = match stated {
            Some(stated) if listener.last_port.is_none() => {
                (format!("the listener `{}`", stated.name()), only("clients"))
            }
            None if listener.serves_api(members) => {
                let others: &[_] = if cluster.balancer.entry() == Entry::LocalProxy { &[] } else { &["clients"] };
                (API.into(), party(&members.nodes, others))
            }
            None if listener.servers.is_empty() && is_metrics => ("metrics".into(), only("monitoring")),
            None if listener.servers.is_empty() && listener.is_local() => ("health checks".into(), Party::default()),
            _ => ("other traffic".into(), only("clients")),
        };
        let own = home.map_or_else(|| only("balancer"), |(hosts, _)| party(hosts, &[]));
        if let Some((hosts, program)) = home {
            self.take(listener, hosts, format!("{program}, for {what}"));
        }
        if !listener.is_local() {
            self.allow((listener.port, listener.last_port), users, own.clone(), &what);
        }
        for (port, servers) in self.servers_of(listener) {
            let ports = port.map_or((listener.port, listener.last_port), |port| (port, None));
            self.allow(ports, own.clone(), servers.clone(), &what);
            if let Some(port) = stated.and_then(|stated| stated.check_port()) {
                self.allow((port, None), own.clone(), servers, &format!("the checks of {what}"));
            }
        }
    }

    fn take(&mut self, listener: &Listener, hosts: &HostSet, what: String) {
        let Listener { port, last_port, addresses, .. } = listener;
        let is_it = |old: &&mut NeededPort| (old.port, &old.addresses, &old.what) == (*port, addresses, &what);
        match self.ports.free.iter_mut().find(is_it) {
            Some(old) => old.hosts = old.hosts.union(hosts),
            None => {
                let (hosts, addresses) = (hosts.clone(), addresses.clone());
                self.ports.free.push(NeededPort { hosts, port: *port, last_port: *last_port, addresses, what });
            }
        }
    }

    /// By their port. A provider's tag stands for the API servers.
    fn servers_of(&self, listener: &Listener) -> Vec<(Option<Port>, Party)> {
        let mut by_port: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for server in &listener.servers {
            by_port.entry(server.port).or_default().insert(server.address.as_deref());
        }
        let servers = self.installed.cluster.server_hosts();
        let party = |(port, mut addresses): (_, BTreeSet<Option<&str>>)| {
            if addresses.remove(&None) {
                return (port, if servers.is_empty() { only("servers") } else { party(&servers, &[]) });
            }
            let mut left: BTreeMap<_, _> =
                addresses.iter().flatten().map(|text| (text.parse().map_err(|_| *text), *text)).into_map();
            let hosts =
                self.cluster.present().filter(|host| host.ip().is_some_and(|ip| left.remove(&Ok(ip)).is_some()));
            let hosts = names_of(hosts);
            (port, party(&hosts, &left.into_values().collect::<Vec<_>>()))
        };
        by_port.into_iter().map(party).collect()
    }

    fn add_elections(&mut self) {
        let holders = |is_meant: fn(&Election) -> bool| {
            let groups =
                self.installed.hosts.iter().filter(|group| group.setup.claims().any(|it| is_meant(&it.election)));
            party(&HostSet::union_of(&groups.map(|group| group.hosts.clone()).collect::<Vec<_>>()), &[])
        };
        let (all, by_vrrp) = (holders(|_| true), holders(|election| matches!(election, Election::Vrrp { .. })));
        if by_vrrp.hosts.len() > 1 {
            let (from, what) = (by_vrrp.clone(), "the election of the VIP's holder".into());
            self.add(Opening { protocol: Transport::Vrrp, from, to: by_vrrp, what, port: None, last_port: None });
        }
        for router in self.cluster.balancer.routers() {
            self.allow((BGP_PORT, None), all.clone(), only(&router.to_string()), "BGP");
        }
    }
}
