//! What the audit's rules see: the running balancer, with the API's parts told from the rest.

use std::collections::HashSet;
use std::net::IpAddr;

use super::api::{self, Choice, Wanted};
use super::keepalived::{self, Instance, Vip};
use super::kube_vip::KubeVip;
use super::listener::{Detail, Listener, Route, Stream};
use super::running::{Config, Program, Running};
use super::{haproxy, nginx};
use crate::document::Asset;
use crate::findings::Finding;
use crate::limits;
use crate::model::{Cluster, Distribution};
use crate::order::Order;
use crate::syntax::Span;
use crate::values::Scalar;

pub struct Subject<'r> {
    pub running: &'r Running,
    /// Present if the input also describes the cluster.
    pub cluster: Option<&'r Cluster<'r>>,
    pub apis: Vec<Listener<'r>>,
    pub other_listeners: Vec<Listener<'r>>,
    /// For each config in which the API's listener is not clear, those that may be it.
    pub ambiguous: Vec<Vec<Listener<'r>>>,
    /// Those that may hold the API's address.
    pub instances: Vec<Instance<'r>>,
    pub other_instances: Vec<Instance<'r>>,
    /// The configs that have too many parts to compare.
    pub too_large: Vec<&'r Config>,
    pub wanted_address: Option<IpAddr>,
}

pub type Check = fn(&Subject, &mut Vec<Finding>);

impl<'r> Subject<'r> {
    pub fn new(running: &'r Running, wanted: &Wanted, cluster: Option<&'r Cluster<'r>>) -> Self {
        let mut subject = Self {
            running,
            cluster,
            apis: Vec::new(),
            other_listeners: Vec::new(),
            ambiguous: Vec::new(),
            instances: Vec::new(),
            other_instances: Vec::new(),
            too_large: Vec::new(),
            wanted_address: wanted.address,
        };
        running.of(Program::Haproxy).for_each(|config| subject.add_proxy(config, haproxy::listeners(config), wanted));
        running.of(Program::Nginx).for_each(|config| subject.add_proxy(config, nginx::listeners(config), wanted));
        for config in running.of(Program::Keepalived) {
            match keepalived::instances(config).map(|all| api::instances(all, &subject.apis, wanted)) {
                Some([own, others]) if subject.instances.len() + own.len() <= limits::AUDITED_PARTS => {
                    subject.instances.extend(own);
                    subject.other_instances.extend(others);
                }
                _ => subject.too_large.push(config),
            }
        }
        subject
    }

    fn add_proxy(&mut self, config: &'r Config, listeners: Option<Vec<Listener<'r>>>, wanted: &Wanted) {
        let Some(listeners) = listeners else { return self.too_large.push(config) };
        let (chosen, is_clear) = match api::listeners(&listeners, wanted) {
            Choice::Found(chosen) => (chosen, true),
            Choice::Ambiguous(chosen) => (chosen, false),
        };
        if is_clear && self.apis.len() + chosen.len() > limits::AUDITED_PARTS {
            return self.too_large.push(config);
        }
        let mut candidates = Vec::new();
        for (at, listener) in listeners.into_iter().enumerate() {
            if chosen.binary_search(&at).is_ok() { &mut candidates } else { &mut self.other_listeners }.push(listener);
        }
        if is_clear { self.apis.extend(candidates) } else { self.ambiguous.push(candidates) }
    }

    pub fn routes(&self) -> impl Iterator<Item = (&Listener<'r>, &Route<'r>)> {
        self.apis
            .iter()
            .filter_map(|api| if let Detail::Haproxy(route) = &api.detail { Some((api, route)) } else { None })
    }

    pub fn streams(&self) -> impl Iterator<Item = (&Listener<'r>, &Stream<'r>)> {
        self.apis
            .iter()
            .filter_map(|api| if let Detail::Nginx(stream) = &api.detail { Some((api, stream)) } else { None })
    }

    /// Those that hold the API's address.
    pub fn kube_vips(&self) -> impl Iterator<Item = &'r KubeVip> + use<'r> {
        self.running.kube_vips.iter().filter(|pod| pod.serves_api())
    }

    /// The addresses of keepalived's that may be the API's, each once.
    pub fn vips(&self) -> Vec<Vip> {
        let mut vips: Vec<_> = self.instances.iter().flat_map(|instance| instance.vips.iter().copied()).collect();
        vips.order_by_key(|vip| (vip.address.ip, vip.span));
        vips.dedup_by_key(|vip| vip.address.ip);
        let sockets = self.apis.iter().flat_map(|api| &api.sockets).take(limits::AUDITED_PARTS);
        let mut known = self.wanted_address.into_iter().chain(sockets.filter_map(|it| IpAddr::parse(&it.address)));
        let chosen = known.find_map(|ip| vips.iter().find(|vip| vip.address.ip == ip).copied());
        chosen.map_or(vips, |vip| vec![vip])
    }

    /// The ports and addresses that it has beside the API's, each with the first place that has it.
    pub fn extras(&self) -> Vec<(Asset, Span)> {
        let mut ports: HashSet<_> = self.apis.iter().filter_map(Listener::port).collect();
        let mut addresses: HashSet<_> = self.vips().iter().map(|vip| vip.address.ip).collect();
        let sockets = self.apis.iter().chain(&self.other_listeners).flat_map(|listener| &listener.sockets);
        let sockets = sockets.filter_map(|socket| Some((socket.ports?.first, socket.span)));
        let sockets = sockets.filter(|(port, _)| ports.insert(*port)).map(|(port, span)| (Asset::Port(port), span));
        let vips = self.instances.iter().chain(&self.other_instances).flat_map(|instance| &instance.vips);
        let vips = vips.filter(|vip| addresses.insert(vip.address.ip));
        sockets.chain(vips.map(|vip| (Asset::Address(vip.address.ip), vip.span))).collect()
    }

    /// Whether the API servers answer `/readyz` without credentials, if anything tells.
    pub fn answers_anonymously(&self) -> Option<bool> {
        let stated = |cluster: &&Cluster| cluster.stated.anonymous_auth.is_some() || !cluster.is_kubeadm();
        let supervisor = Distribution::Rke2.supervisor.map(|supervisor| supervisor.port);
        let is_rke2 = self.other_listeners.iter().any(|listener| listener.backend_port() == supervisor);
        self.cluster.filter(stated).map(Cluster::answers_anonymously).or(is_rke2.then_some(false))
    }
}
