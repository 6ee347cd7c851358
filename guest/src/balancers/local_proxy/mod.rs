//! A proxy on each worker's loopback: as the balancer, or beside one.

mod pod;
mod settings;

pub use settings::{Haproxy, Nginx};

use std::net::Ipv4Addr;

use serde_json::{Value as Json, json};

use super::footprint::Footprint;
use super::installer::Installer;
use super::proxy::config::Site;
use crate::document::Listener;
use crate::job::Job;
use crate::model::{Balancer, Cluster, Entry, Host, Local, OpenPort, Tuning, names_of};
use crate::values::socket;
use settings::{Dial, LocalProxy};

const GROUP: &str = "proxy";
/// Each server that does not answer costs a joining host two seconds.
const MOST_CANDIDATES: usize = 9;

impl<T: LocalProxy> Balancer for T {
    fn entry(&self) -> Entry {
        Entry::LocalProxy
    }

    fn belongs_on(&self, cluster: &Cluster, host: &Host) -> bool {
        cluster.needs_loopback(host)
    }

    fn open_ports(&self, cluster: &Cluster, _: &Host) -> Vec<OpenPort> {
        self.settings().open_ports(cluster)
    }

    fn local_proxy(&self) -> Option<Local<'_>> {
        Some(self.settings())
    }

    fn listeners(&self) -> &[Listener] {
        LocalProxy::listeners(self)
    }

    fn tuning(&self, _: &Cluster) -> Option<Tuning<'_>> {
        Some(self.settings().tuning)
    }

    fn dialled_host(&self, cluster: &Cluster) -> Option<String> {
        let domain = cluster.endpoint.domain.filter(|_| self.dial() == Dial::Domain);
        Some(domain.map_or(Ipv4Addr::LOCALHOST.to_string(), ToString::to_string))
    }
}

impl<T: LocalProxy> Installer for T {
    fn install(&self, job: &mut Job) {
        let (cluster, local) = (job.cluster, self.settings());
        if let Some((server, address)) = cluster.first_server().and_then(|server| Some((server, server.ip()?))) {
            // Unless the input says which server is in the cluster, only asking them tells.
            let is_known = cluster.init_host().is_some() || cluster.registered_servers.has(server.name);
            let candidates = cluster.active_control_planes().filter(|_| !is_known).filter_map(Host::ip);
            let candidates = candidates.take(MOST_CANDIDATES).map(|ip| socket(ip, cluster.endpoint.port)).collect();
            let through = if is_known { &**server.name } else { "a server that answers" };
            let why = format!("A node has no proxy until it has joined, so it joins through {through}.");
            job.map_domain_for_joining(address, candidates, why);
        }
        let start = job.plan.steps.len();
        // Nodes join through a control-plane host's proxy only if no API server has the endpoint's port.
        let is_shared = |host: &&Host| host.is_control_plane() && cluster.endpoint.port != cluster.api_port;
        local.install(job, &names_of(cluster.placement().filter(is_shared)), Site::ControlPlanePod);
        local.install(job, &names_of(cluster.placement().filter(|host| !is_shared(host))), Site::Loopback);
        job.plan.roll_since(start, GROUP);
    }

    fn in_force(&self, cluster: &Cluster) -> Json {
        let local = self.settings();
        json!({"image": local.tuning.image_in(cluster), "dial": self.dial(), "healthPort": local.health_port, "configDir": local.config_dir()})
    }

    fn footprint(&self, footprint: &mut Footprint) {
        self.settings().footprint(footprint);
    }
}

/// Adds the proxies of `localProxy`. Hosts join through the balancer, so these do nothing for joining.
pub fn install_proxy_beside(job: &mut Job) {
    let is_due = job.installed.cluster.entrance.as_ref().is_some_and(|entrance| entrance.local_proxy_port.is_some());
    let Some(local) = job.cluster.local_proxy().filter(|_| is_due) else { return };
    let start = job.plan.steps.len();
    local.install(job, &names_of(job.cluster.local_placement()), Site::Loopback);
    job.plan.roll_since(start, GROUP);
}
