//! Moves the clients that each node has: its kubelet or agent, its `/etc/hosts`, and a server's `admin.conf`.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::Planner;
use super::groups::{Fate, Group};
use crate::plan::Route;
use crate::state::installed::{Client, Dial, HostsEntry};
use crate::state::{Action, ApiServer, Phase, Step, When};
use crate::values::HostSet;

/// The group of the steps that point clients at the balancer.
pub const GROUP: &str = "clients";
/// Since 1.29, `kubeadm init` leaves this beside `admin.conf`.
const SUPER_ADMIN: &str = "/etc/kubernetes/super-admin.conf";

/// What one group's clients are to dial. Each is absent if it stays as it is.
#[derive(Default)]
struct Targets {
    kubelet: Option<String>,
    admin: Option<String>,
    /// Whether its entry in `/etc/hosts` changes.
    remaps: bool,
}

/// One round of moves.
struct Move<'m> {
    phase: Phase,
    prefix: &'m str,
    route: Route,
    when: When,
    /// The name in `/etc/hosts` that follows the route.
    domain: Option<&'m str>,
    /// Whether the servers leave the route untested.
    spares_servers: bool,
}

impl Move<'_> {
    fn step(&self, name: &str, hosts: &HostSet, action: Action, why: &str) -> Step {
        Step::new(format!("{}{name}", self.prefix), self.phase, hosts, action, why).when(self.when.clone())
    }
}

impl Targets {
    fn has_any(&self) -> bool {
        self.kubelet.is_some() || self.admin.is_some() || self.remaps
    }
}

fn unless_there(now: Option<&Dial>, url: String) -> Option<String> {
    now.is_none_or(|now| now.is_assumed || now.url != url).then_some(url)
}

impl<'p> Planner<'p> {
    /// Points nodes straight at a server. One whose own API server stays uses that.
    pub(super) fn send_nodes_to(
        &mut self,
        phase: Phase,
        prefix: &str,
        server: &ApiServer,
        is_meant: impl Fn(&Group) -> bool,
    ) {
        let (cluster, Some(url)) = (&self.to.cluster, server.url()) else { return };
        let (route, domain) = (Route::to(&url), self.from.cluster.domain().or(cluster.domain()));
        let targets = |group: &Group| {
            if !is_meant(group) || !group.is_joined {
                return Targets::default();
            }
            let own = group.new_server.filter(|_| group.fate == Fate::Stays).and_then(ApiServer::url);
            let is_agent = cluster.is_kubeadm()
                || group.old_server.or(group.new_server.filter(|_| group.fate == Fate::Stays)).is_none();
            // The node never comes back to a balancer, so its pods and its people need the domain to lead somewhere.
            let is_for_good = group.fate == Fate::Departs || cluster.entrance.is_none();
            let is_spared = !group.fate.is_cycled()
                && self
                    .spared
                    .as_ref()
                    .is_some_and(|spared| unless_there(group.kubelet.as_ref(), spared.url()).is_none());
            Targets {
                kubelet: unless_there(group.kubelet.as_ref(), own.clone().unwrap_or_else(|| route.node_url(cluster)))
                    .filter(|_| is_agent && !is_spared),
                admin: group.admin.as_ref().and_then(|now| unless_there(Some(now), own.unwrap_or_else(|| url.clone()))),
                remaps: is_for_good
                    && domain.is_some_and(|domain| {
                        group.has.address_of(domain).is_some_and(|now| Some(now) != route.address)
                    }),
            }
        };
        let targets = self.groups.iter().map(targets).collect();
        // It also runs on hosts that may have been reset already.
        let when = When::joined(cluster.distribution);
        self.move_nodes(&Move { phase, prefix, route, when, domain, spares_servers: false }, targets);
    }

    pub(super) fn send_nodes_to_balancer(&mut self) {
        let (to, cluster) = (self.to, &self.to.cluster);
        let Some(route) = Route::balanced(cluster) else { return };
        let domain = cluster.domain();
        let targets = |group: &Group| {
            if !group.will_be_node {
                return Targets::default();
            }
            // Behind a front, the installer has set the nodes up, and only a node that dials something else is moved.
            let by_default = || {
                let (now, default) = (group.kubelet.as_ref()?, to.dial(Client::Kubelet)?);
                let own =
                    group.new_server.and_then(ApiServer::url).filter(|_| now.is_assumed || now.url != default.url);
                Some(own.unwrap_or_else(|| default.url.clone()))
            };
            let kubelet = group.wants.dial(Client::Kubelet).map(|dial| dial.url.clone()).or_else(by_default);
            // A server that has just joined dials what `cluster-info` held, which an earlier plan may have moved.
            let is_unsure = |now: &Dial| now.is_assumed && (group.is_new || self.from.cluster.url().is_none());
            let admin = group.admin.as_ref().zip(group.wants.dial(Client::Admin));
            let admin = admin.filter(|(now, wanted)| now.url != wanted.url || is_unsure(now));
            Targets {
                kubelet: kubelet.and_then(|url| unless_there(group.kubelet.as_ref(), url)),
                admin: admin.map(|(_, wanted)| wanted.url.clone()),
                remaps: domain.is_some_and(|domain| {
                    let wanted = group.wants.address_of(domain);
                    let is_unsure =
                        ((group.is_unknown && !group.is_observed) || group.is_unsettled) && wanted.is_some();
                    let mut entries = group.has.names.iter().filter(|entry| entry.name.eq_ignore_ascii_case(domain));
                    is_unsure
                        || group.has.address_of(domain) != wanted
                        || entries.any(|entry| Some(entry.address) != wanted)
                }),
            }
        };
        let mut targets: Vec<_> = self.groups.iter().map(targets).collect();
        let spares_servers = self.servers_test_last();
        if let Some(route) = Route::of_nodes(cluster).filter(|own| *own != route) {
            let kubelets =
                targets.iter_mut().map(|targets| Targets { kubelet: targets.kubelet.take(), ..Targets::default() });
            let round = Move {
                phase: Phase::Joined,
                prefix: "local-",
                route,
                when: When::Always,
                domain: None,
                spares_servers,
            };
            self.move_nodes(&round, kubelets.collect());
        }
        let route = Route { address: route.address.filter(|_| cluster.front().is_none() || domain.is_none()), ..route };
        self.move_nodes(
            &Move { phase: Phase::Joined, prefix: "", route, when: When::Always, domain, spares_servers },
            targets,
        );
    }

    /// The servers of k3s and RKE2 learn the VIP's names one by one, and until all have, its holder may lack them.
    pub(super) fn servers_test_last(&self) -> bool {
        !self.to.cluster.is_kubeadm()
            && self.to.cluster.vip().is_some()
            && self.groups.iter().any(|group| group.is_unknown || group.was_moved)
    }

    /// Moves hosts one at a time, each only once its new way works there.
    fn move_nodes(&mut self, round: &Move, targets: Vec<Targets>) {
        if !targets.iter().any(Targets::has_any) {
            return;
        }
        let start = self.plan.steps.len();
        self.steps_of_move(round, &targets).into_iter().for_each(|step| self.plan.add(step));
        self.plan.roll_since(start, &format!("{}{GROUP}", round.prefix));

        for (group, targets) in self.groups.iter_mut().zip(targets) {
            group.is_kubelet_certain |= targets.kubelet.is_some();
            group.kubelet = targets.kubelet.map(|url| Dial::new(Client::Kubelet, url)).or(group.kubelet.take());
            group.admin = targets.admin.map(|url| Dial::new(Client::Admin, url)).or(group.admin.take());
            if let Some(name) = round.domain.filter(|_| targets.remaps).map(str::to_lowercase) {
                self.has_remapped |= group.fate == Fate::Stays && !group.is_new;
                group.has.names.retain(|entry| entry.name != name);
                group.has.names.splice(..0, round.route.address.map(|address| HostsEntry { name, address }));
            }
        }
    }

    fn steps_of_move(&self, round: &Move, targets: &[Targets]) -> Vec<Step> {
        let (cluster, route) = (&self.to.cluster, &round.route);
        let id = |name: &str| format!("{}{name}", round.prefix);
        let step = |name: &str, hosts: &HostSet, action, why: &str| round.step(name, hosts, action, why);
        let pairs = || self.groups.iter().zip(targets).filter(|(_, targets)| targets.has_any());
        let hosts = |is_meant: &dyn Fn(&Group, &Targets) -> bool| {
            let pairs = self.groups.iter().zip(targets);
            self.hosts_of(pairs.map(|(group, targets)| targets.has_any() && is_meant(group, targets)).collect())
        };
        let own_url = |group: &Group, targets: &Targets| {
            let dialled = targets.kubelet.as_ref().or(group.kubelet.as_ref().map(|dial| &dial.url))?;
            group.new_server.and_then(ApiServer::url).filter(|own| own == dialled && group.fate != Fate::Departs)
        };
        let has_kubelet = |group: &Group, targets: &Targets| targets.kubelet.is_some() || group.kubelet.is_some();
        let beside =
            Route::of_nodes(cluster).filter(|own| Some(own) != Route::balanced(cluster).as_ref()).map(|own| own.url());
        // A kubelet that stays at its own proxy has nothing to do with the domain.
        let follows = |group: &Group, targets: &Targets| {
            let stays_beside = targets.kubelet.is_none()
                && group.kubelet.as_ref().is_some_and(|now| Some(&now.url) == beside.as_ref());
            has_kubelet(group, targets) && own_url(group, targets).is_none() && !stays_beside
        };
        let servers = pairs().filter(|(_, targets)| targets.kubelet.is_some());
        let servers: Vec<_> =
            servers.filter_map(|(group, targets)| Some((&group.hosts, Route::to(&own_url(group, targets)?)))).collect();
        let (followers, moved) =
            (hosts(&follows), hosts(&|group, targets| follows(group, targets) && targets.kubelet.is_some()));
        let tested = if round.spares_servers { hosts(&has_kubelet) } else { hosts(&|_, _| true) };
        let remapped = hosts(&|_, targets| targets.remaps);
        let node_url = pairs().find_map(|(group, targets)| targets.kubelet.clone().filter(|_| follows(group, targets)));

        let own_routes = servers.iter().map(|(hosts, own)| (format!("-{}", hosts[0]), *hosts, own));
        let checks =
            [(String::new(), &moved, route)].into_iter().chain(own_routes).filter_map(|(suffix, hosts, route)| {
                let why = "fairlead's own tests take no HTTP proxy, and would not notice.";
                Some(step(&format!("check-no-proxy{suffix}"), hosts, route.no_proxy_check(cluster)?, why))
            });
        let mut steps: Vec<_> = checks.collect();

        let why = "Nothing is repointed until the API answers this way.";
        let mut tests = vec![step("wait-for-api", &tested, route.test(cluster), why)];
        // An agent behind a proxy of its own dials a server.
        if let Some(direct) = node_url.as_ref().filter(|&url| *url != route.node_url(cluster)) {
            let direct =
                Route { port: cluster.servers.first().map_or(route.port, |server| server.port), ..Route::to(direct) };
            tests.push(step("wait-for-server", &moved, direct.test(cluster), why));
        }
        let entry = round
            .domain
            .map(|name| step("hosts-entry", &remapped, hosts_entry(name, route.address), why_entry(route.address)));
        // Clients that go to an address need the domain as it is until they have gone. DNS can be tested only once
        // `/etc/hosts` is out of the way.
        let (entry, late_entry) = if round.prefix.is_empty() { (entry, None) } else { (None, entry) };
        tests.splice(if route.address.is_some() { tests.len()..tests.len() } else { 0..0 }, entry);
        steps.extend(tests);

        let mut changes = vec![id("hosts-entry"), id("client-server")];
        steps.extend(
            node_url.map(|url| step("client-server", &moved, self.set_server(url), "Point the node at the API.")),
        );
        let why = "It reads its server only when it starts.";
        steps.push(
            step("restart-client", &followers, self.restart_client(), why).if_changed(&changes).or_restore(&changes),
        );
        for (host, own) in &servers {
            let name = format!("client-server-{}", host[0]);
            let why = "A kubelet may not be newer than its API server, so a server's kubelet uses its own.";
            steps.push(step(&format!("wait-for-{name}"), host, own.test(cluster), why));
            steps.push(step(&name, host, self.set_server(own.url()), why));
            changes.push(id(&name));
        }
        let servers = servers.iter().map(|(host, _)| host[0].clone()).collect();
        steps.push(
            step("restart-server-client", &servers, self.restart_client(), why)
                .if_changed(&changes[2..])
                .or_restore(&changes[2..]),
        );
        let why = "If the API no longer answers, put the old files back.";
        steps.push(
            step("verify-client", &tested, route.test_as_dialled(cluster), why)
                .if_changed(&changes)
                .or_restore(&changes),
        );

        steps.extend(self.admin_steps(round, targets));
        steps.extend(late_entry);
        if self.has_kube_proxy() {
            let action = Action::RestartContainer { container: "kube-proxy".into() };
            let why = "Its container has a copy of /etc/hosts from when it started.";
            steps.push(step("restart-kube-proxy", &remapped, action, why).if_changed(&changes[..1]));
        }
        steps
    }

    fn admin_steps(&self, round: &Move, targets: &[Targets]) -> Vec<Step> {
        let (cluster, route, mut steps) = (&self.to.cluster, &round.route, Vec::new());
        let step = |name: &str, hosts: &HostSet, action, why: &str| round.step(name, hosts, action, why);
        let pairs = || self.groups.iter().zip(targets);
        let mut admins: BTreeMap<&String, Vec<HostSet>> = BTreeMap::new();
        pairs().for_each(|(group, targets)| {
            targets.admin.iter().for_each(|url| admins.entry(url).or_default().push(group.hosts.clone()))
        });
        for (url, hosts) in &admins {
            let hosts = HostSet::union_of(hosts);
            let suffix = if admins.len() == 1 { String::new() } else { format!("-{}", hosts[0]) };
            let why = "kubeadm and kubectl on this server use it.";
            if **url != route.url() {
                steps.push(step(&format!("wait-for-admin-server{suffix}"), &hosts, Route::to(url).test(cluster), why));
            }
            for (name, path) in [("admin", cluster.distribution.admin_kubeconfig), ("super-admin", SUPER_ADMIN)] {
                let action = Action::SetKubeconfigServer { path: path.into(), server: (*url).clone() };
                steps.push(
                    step(&format!("{name}-server{suffix}"), &hosts, action, why)
                        .when(When::Joined { joined_file: path.into() }),
                );
            }
        }
        steps
    }

    fn set_server(&self, server: String) -> Action {
        let distribution = self.to.cluster.distribution;
        match &distribution.agent {
            None => Action::SetKubeconfigServer { path: distribution.kubelet_kubeconfig.into(), server },
            Some(agent) => Action::SetAgentServer {
                server,
                services: distribution.worker_services.iter().map(|&service| service.into()).collect(),
                variable: agent.url_variable.into(),
                config_file: agent.config_file.into(),
            },
        }
    }

    fn restart_client(&self) -> Action {
        let mut services = self.to.cluster.distribution.worker_services.iter().map(|&service| service.to_owned());
        let service = services.next().unwrap_or_default();
        Action::RestartService { service, alternatives: services.collect(), reload: false, unless_serving: None }
    }
}

fn hosts_entry(name: &str, address: Option<IpAddr>) -> Action {
    match address {
        Some(address) => Action::SetHostsEntry { name: name.into(), address, candidates: Vec::new() },
        None => Action::RemoveHostsEntry { name: name.into() },
    }
}

fn why_entry(address: Option<IpAddr>) -> &'static str {
    if address.is_some() { "Send the endpoint's domain this way." } else { "Leave the endpoint's domain to DNS." }
}
