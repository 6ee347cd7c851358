//! Moves the clients that the whole cluster shares: kube-proxy, the network plugin, and `cluster-info`.

use std::net::IpAddr;

use super::Planner;
use super::node_clients::GROUP;
use crate::order::Order;
use crate::plan::Route;
use crate::state::installed::{Client, Dial};
use crate::state::{Action, ApiServer, Phase, Step, Target};
use crate::values::{HostName, HostSet, split_url};

impl Planner<'_> {
    pub(super) fn has_kube_proxy(&self) -> bool {
        self.from.dial(Client::KubeProxy).or(self.to.dial(Client::KubeProxy)).is_some()
    }

    pub(super) fn shared_dial(&self, client: Client) -> Option<&Dial> {
        self.shared.iter().find(|dial| dial.client == client)
    }

    /// Points them straight at a server, from that server.
    pub(super) fn send_shared_to(&mut self, phase: Phase, prefix: &str, server: &ApiServer) {
        let Some(url) = server.url() else { return };
        let is_at =
            |dial: Option<&Dial>, route: &Route| dial.is_some_and(|now| !now.is_assumed && now.url == route.url());
        // A client that is on every node shows that every node has its proxy.
        let is_in_use = |route: &Route| match self.shared_dial(Client::KubeProxy) {
            None => self
                .groups
                .iter()
                .all(|group| !group.is_joined || group.old_server.is_some() || is_at(group.kubelet.as_ref(), route)),
            kube_proxy => is_at(kube_proxy, route),
        };
        let route = self.spared.clone().filter(is_in_use).unwrap_or_else(|| Route::to(&url));
        self.move_shared(phase, prefix, &server.host, &route, Some(&url));
    }

    /// Gives the host that does it.
    pub(super) fn send_shared_to_balancer(&mut self) -> HostSet {
        let cluster = &self.to.cluster;
        let (Some(route), Some(server)) =
            (Route::of_nodes(cluster), self.goal.first_server.or_else(|| Some(&self.anchor()?.host)))
        else {
            return HostSet::default();
        };
        let (start, host) = (self.plan.steps.len(), HostSet::one(server));
        if self.servers_test_last() {
            let why = "Every server has the VIP's names by now.";
            self.plan.add(Step::new("verify-endpoint", Phase::Finish, &host, route.test(cluster), why));
            self.plan.roll_since(start, GROUP);
        }
        let for_joining = self.to.dial(Client::ClusterInfo).map(|dial| &*dial.url);
        self.move_shared(Phase::Finish, "", server, &route, for_joining);
        if self.plan.steps.len() > start { host } else { HostSet::default() }
    }

    fn move_shared(&mut self, phase: Phase, prefix: &str, from: &HostName, route: &Route, for_joining: Option<&str>) {
        let (server, kubeconfig) = (route.url(), self.to.cluster.distribution.admin_kubeconfig.to_owned());
        let differs = |client, url: &str| self.shared_dial(client).map(|now| now.is_assumed || now.url != url);
        let mut moves = Vec::new();
        // Behind a front, the installer has set kube-proxy up.
        let is_ours = !self.to.cluster.is_off_hosts() && !self.goal.artifacts.is_empty();
        if self.has_kube_proxy() && differs(Client::KubeProxy, &server).unwrap_or(is_ours) {
            let action = Action::SetKubeProxyServer { server: server.clone(), kubeconfig: kubeconfig.clone() };
            let why = "kube-proxy has one ConfigMap, so the route must already work on every node.";
            moves.push((Dial::new(Client::KubeProxy, &server), "kube-proxy-server", action, why));
        }
        let is_remapped = self.has_remapped && route.host.parse::<IpAddr>().is_err();
        if let Some(now) =
            self.shared_dial(Client::NetworkPlugin).filter(|now| now.is_assumed || now.url != server || is_remapped)
        {
            let mark = route.address.map_or_else(|| server.clone(), |address| format!("{server}@{address}"));
            let mut sockets = self.sockets_of_plugin(now);
            sockets.retain(|socket| is_remapped || *socket != socket_of(&server));
            let action = Action::SetNetworkPluginServer {
                server: server.clone(),
                from: sockets,
                mark,
                kubeconfig: kubeconfig.clone(),
            };
            let why = "An installer may have pointed Calico or Cilium at the balancer.";
            moves.push((Dial::new(Client::NetworkPlugin, &server), "network-plugin-server", action, why));
        }
        if let Some(url) = for_joining.filter(|url| differs(Client::ClusterInfo, url) == Some(true)) {
            let action = Action::SetClusterEndpoint { server: url.into(), kubeconfig };
            let why = "A host that joins, and `kubeadm upgrade`, take the endpoint from here.";
            moves.push((Dial::new(Client::ClusterInfo, url), "cluster-endpoint", action, why));
        }
        for (dial, id, action, why) in moves {
            self.plan.add(
                Step::new(format!("{prefix}{id}"), phase, &HostSet::one(from), action, why).target(Target::Cluster),
            );
            self.shared.retain(|now| now.client != dial.client);
            self.shared.push(dial);
        }
    }

    /// Every spelling of what the plugin may dial now, as its two variables would have it.
    fn sockets_of_plugin(&self, now: &Dial) -> Vec<String> {
        let mut sockets = vec![socket_of(&now.url)];
        let old = &self.from.cluster;
        if let Some(entrance) = old.entrance.as_ref().filter(|_| old.url_of_nodes().as_ref() == Some(&now.url)) {
            let hosts = entrance.domain.clone().into_iter().chain(entrance.address.map(|address| address.to_string()));
            sockets.extend(hosts.map(|host| format!("{host}:{}", entrance.port)));
            sockets.extend(
                old.local_port()
                    .iter()
                    .flat_map(|port| ["localhost", "127.0.0.1"].map(|host| format!("{host}:{port}"))),
            );
        }
        // An earlier plan may have stopped on its detour.
        sockets.extend(
            old.servers.iter().filter(|_| now.is_assumed).filter_map(ApiServer::url).map(|url| socket_of(&url)),
        );
        sockets.order();
        sockets.dedup();
        sockets
    }
}

fn socket_of(url: &str) -> String {
    let (host, port, _) = split_url(url);
    format!("{host}:{port}")
}
