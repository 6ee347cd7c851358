//! Steps that point kubelets, agents and kube-proxy at an API address.

use std::net::IpAddr;

use super::Plan;
use crate::model::{Cluster, Entry, Host, KubeProxy, names_of};
use crate::state::{Action, Condition, Phase, Step, Target, When};
use crate::values::{HostSet, Port, socket, url, usability};

/// The group of the steps that point clients at the balancer.
pub const GROUP: &str = "clients";

/// A way to the API.
pub struct Route {
    /// What goes in clients' URLs.
    host: String,
    port: Port,
    /// Where connections go, and what the endpoint's domain maps to. Left to DNS if absent.
    address: Option<IpAddr>,
    is_direct: bool,
    /// Whether even the kubelets of control-plane hosts take it.
    is_for_all: bool,
}

impl Route {
    /// Through the balancer, which listens on `address`.
    pub fn balanced(cluster: &Cluster, address: Option<IpAddr>) -> Option<Self> {
        Some(Self {
            host: cluster.dialled_host()?,
            port: cluster.endpoint.port,
            address,
            is_direct: false,
            is_for_all: false,
        })
    }

    /// Straight to one API server, by the address that its certificate is sure to name.
    pub fn direct(cluster: &Cluster, server: &Host) -> Option<Self> {
        Some(Self::at(cluster, server.bind_address().or(server.ip())?))
    }

    /// For hosts whose own API server is about to go, or yet to come.
    pub fn for_all(self) -> Self {
        Self { is_for_all: true, ..self }
    }

    fn at(cluster: &Cluster, address: IpAddr) -> Self {
        Self {
            host: address.to_string(),
            port: cluster.api_port,
            address: Some(address),
            is_direct: true,
            is_for_all: false,
        }
    }

    /// The way from a server to its own API server, where this route would lead elsewhere.
    pub fn own_server(&self, cluster: &Cluster, server: &Host) -> Option<Self> {
        let listed = server.address.filter(|&address| !self.is_local(cluster) && usability(address).is_ok());
        Some(Self::at(cluster, server.bind_address().or(listed.map(|address| address.ip))?))
    }

    fn is_local(&self, cluster: &Cluster) -> bool {
        !self.is_direct && cluster.balancer.entry() == Entry::LocalProxy
    }

    /// The servers of k3s and RKE2 learn the VIP's names one by one, and until all have, its holder may lack them.
    fn is_tested_last_on_servers(&self, cluster: &Cluster) -> bool {
        !cluster.is_kubeadm() && !self.is_direct && cluster.vip().is_some()
    }

    /// An agent of k3s or RKE2 starts its node's proxy, so it must be able to reach a server without it.
    pub fn for_agents(&self, cluster: &Cluster) -> Option<Self> {
        Self::direct(cluster, cluster.first_server().filter(|_| !cluster.is_kubeadm() && self.is_local(cluster))?)
    }

    /// The agents of k3s and RKE2 take no HTTP proxy to their servers, and no Go program takes one to loopback.
    fn no_proxy_check(&self, cluster: &Cluster) -> Option<Action> {
        let is_loopback = self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let check = || Action::CheckNoProxy { url: self.url(), service: "kubelet".into() };
        (cluster.is_kubeadm() && !is_loopback).then(check)
    }

    fn id(&self, name: &str) -> String {
        format!("{}{name}", if self.is_direct { "bypass-" } else { "" })
    }

    fn url(&self) -> String {
        url(&self.host, self.port)
    }

    /// The URL that a node is given. Where there is a supervisor, that is what a node dials.
    pub fn node_url(&self, cluster: &Cluster) -> String {
        url(&self.host, cluster.distribution.supervisor.map_or(self.port, |supervisor| supervisor.port))
    }

    /// Tests the route as kubelet will use it, but without relying on `/etc/hosts`.
    pub fn test(&self, cluster: &Cluster) -> Action {
        self.wait(cluster, self.address.filter(|address| address.to_string() != self.host))
    }

    fn wait(&self, cluster: &Cluster, address: Option<IpAddr>) -> Action {
        Action::Wait(Condition::Api {
            url: format!("{}/readyz", self.url()),
            connect_to: address.map(|address| socket(address, self.port)),
            kubeconfig: cluster.distribution.kubelet_kubeconfig.to_owned(),
        })
    }
}

/// Lets nodes that are about to join find the API under the endpoint's domain.
pub fn map_domain_for_joining(plan: &mut Plan, cluster: &Cluster, address: IpAddr, why: String) {
    if let Some(domain) = cluster.endpoint.domain {
        let action = Action::SetHostsEntry { name: domain.to_string(), address };
        let step = Step::new("prepare-hosts-entry", Phase::Prepare, cluster.node_names(), action, why);
        plan.add(step.when(When::not_joined(cluster)));
    }
}

/// Moves `hosts` to a route, one at a time, each only once the route works there.
pub fn repoint(plan: &mut Plan, cluster: &Cluster, phase: Phase, hosts: &HostSet, route: &Route) {
    // A bypass also runs on hosts that may have been reset already.
    let when = if route.is_direct { When::joined(cluster) } else { When::Always };
    let step = |name: &str, hosts: &HostSet, action, why: &str| {
        Step::new(route.id(name), phase, hosts, action, why).when(when.clone())
    };
    // A k3s or RKE2 server's kubelet always talks to its own process.
    let agents = if cluster.is_kubeadm() {
        hosts.clone()
    } else {
        hosts.without(&names_of(cluster.hosts.iter().filter(|host| host.is_control_plane())))
    };
    let tested = if route.is_tested_last_on_servers(cluster) { &agents } else { hosts };
    let servers = cluster.control_planes().filter(|host| !route.is_for_all && agents.has(host.name));
    let servers: Vec<_> = servers.filter_map(|host| Some((host, route.own_server(cluster, host)?))).collect();
    let server_names = names_of(servers.iter().map(|(host, _)| *host));
    let others = agents.without(&server_names);
    let start = plan.steps.len();

    let own_routes = servers.iter().map(|(host, own)| (format!("-{}", host.name), HostSet::one(host.name), own));
    for (suffix, hosts, route) in [(String::new(), others.clone(), route)].into_iter().chain(own_routes) {
        if let Some(check) = route.no_proxy_check(cluster) {
            let why = "fairlead's own tests take no HTTP proxy, and would not notice.";
            plan.add(step(&format!("check-no-proxy{suffix}"), &hosts, check, why));
        }
    }
    let why = "Nothing is repointed until the API answers this way.";
    if route.address.is_some() {
        plan.add(step("wait-for-api", tested, route.test(cluster), why));
    }
    let agent_route = route.for_agents(cluster);
    if let Some(direct) = &agent_route {
        plan.add(step("wait-for-server", &others, direct.test(cluster), why));
    }
    if let Some(name) = cluster.endpoint.domain.map(|domain| domain.to_string()) {
        plan.add(match route.address {
            Some(address) => step(
                "hosts-entry",
                hosts,
                Action::SetHostsEntry { name, address },
                "Send the endpoint's domain this way.",
            ),
            None => {
                step("hosts-entry", hosts, Action::RemoveHostsEntry { name }, "Leave the endpoint's domain to DNS.")
            }
        });
    }
    let mut changes = vec![route.id("hosts-entry"), route.id("client-server")];
    let (set_server, restart) = node_agent(cluster, agent_route.as_ref().unwrap_or(route));
    plan.add(step("client-server", &others, set_server, "Point the node at the API."));
    let why = "It reads its server only when it starts.";
    plan.add(step("restart-client", &others, restart.clone(), why).if_changed(&changes).or_restore(&changes));
    let shared_changes = changes.len();
    for (host, own) in servers {
        let (name, host) = (format!("client-server-{}", host.name), HostSet::one(host.name));
        let why = "A kubelet may not be newer than its API server, so a server's kubelet uses its own.";
        plan.add(step(&format!("wait-for-{name}"), &host, own.test(cluster), why));
        plan.add(step(&name, &host, node_agent(cluster, &own).0, why));
        changes.push(route.id(&name));
    }
    let own_changes = &changes[shared_changes..];
    plan.add(
        step("restart-server-client", &server_names, restart, why).if_changed(own_changes).or_restore(own_changes),
    );
    let why = "If the API no longer answers, put the old files back.";
    plan.add(step("verify-client", tested, route.wait(cluster, None), why).if_changed(&changes).or_restore(&changes));
    if has_kube_proxy_pods(cluster) {
        let action = Action::RestartContainer { container: "kube-proxy".into() };
        let why = "Its container has a copy of /etc/hosts from when it started.";
        plan.add(step("restart-kube-proxy", hosts, action, why).if_changed(&changes[..1]));
    }
    plan.roll_since(start, &route.id(GROUP));
}

/// Points kube-proxy at a route, from the control-plane host `from`.
pub fn repoint_kube_proxy(plan: &mut Plan, cluster: &Cluster, phase: Phase, from: &Host, route: &Route) {
    if has_kube_proxy_pods(cluster) {
        let action = Action::SetKubeProxyServer {
            server: route.url(),
            kubeconfig: cluster.distribution.admin_kubeconfig.to_owned(),
        };
        let why = "kube-proxy has one ConfigMap, so the route must already work on every node.";
        plan.add(
            Step::new(route.id("kube-proxy-server"), phase, &HostSet::one(from.name), action, why)
                .target(Target::Cluster),
        );
    }
}

/// Points every client at the balancer.
pub fn use_balancer(plan: &mut Plan, cluster: &Cluster, address: Option<IpAddr>) {
    let (Some(route), Some(server)) = (Route::balanced(cluster, address), cluster.first_server()) else { return };
    repoint(plan, cluster, Phase::Joined, cluster.node_names(), &route);
    if route.is_tested_last_on_servers(cluster) {
        let (start, why) = (plan.steps.len(), "Every server has the VIP's names by now.");
        plan.add(Step::new("verify-endpoint", Phase::Finish, &HostSet::one(server.name), route.test(cluster), why));
        plan.roll_since(start, GROUP);
    }
    repoint_kube_proxy(plan, cluster, Phase::Finish, server, &route);
}

/// k3s and RKE2 run kube-proxy themselves, through the agent's own balancer.
pub fn has_kube_proxy_pods(cluster: &Cluster) -> bool {
    cluster.is_kubeadm() && cluster.kube_proxy != KubeProxy::Disabled
}

/// The actions that point a node at a route, and that restart what reads that setting.
fn node_agent(cluster: &Cluster, route: &Route) -> (Action, Action) {
    let distribution = cluster.distribution;
    let services: Vec<String> = distribution.worker_services.iter().map(|&service| service.into()).collect();
    let (service, alternatives) = (services[0].clone(), services[1..].to_vec());
    let restart = Action::RestartService { service, alternatives, reload: false, unless_serving: None };
    let server = route.node_url(cluster);
    let set_server = match &distribution.agent {
        None => Action::SetKubeconfigServer { path: distribution.kubelet_kubeconfig.into(), server },
        Some(agent) => Action::SetAgentServer {
            server,
            services,
            variable: agent.url_variable.into(),
            config_file: agent.config_file.into(),
        },
    };
    (set_server, restart)
}
