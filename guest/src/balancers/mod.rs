//! The balancers. Each has a folder, with its settings, what it renders and its own rules, and a line in the registry.

pub mod certificates;
pub mod digitalocean;
mod external;
mod footprint;
mod hosted;
mod installer;
pub mod keepalived;
pub mod kube_vip;
mod local_proxy;
mod proxy;
mod registry;
mod vip;

pub use local_proxy::install_proxy_beside;

use crate::model::{Cluster, Host};
use crate::state::Statement;
use crate::values::HostSet;
use footprint::Footprint;

/// What the cluster's balancer may have put on `hosts`, and off the hosts.
pub fn footprint(cluster: &Cluster, hosts: &HostSet) -> Statement {
    let mut installed = Statement::default();
    let belongs_on = |cluster: &Cluster, host: &Host| cluster.balancer.belongs_on(cluster, host);
    installer(cluster).footprint(&mut Footprint { cluster, hosts, belongs_on, installed: &mut installed });
    if let Some(local) = cluster.local_proxy().filter(|_| cluster.has_proxy_beside) {
        let belongs_on = |cluster: &Cluster, host: &Host| cluster.gets_proxy_beside(host);
        local.footprint(&mut Footprint { cluster, hosts, belongs_on, installed: &mut installed });
    }
    installed
}

registry::balancers! {
    Haproxy(local_proxy::Haproxy) = "haproxy",
    Nginx(local_proxy::Nginx) = "nginx",
    KubeVip(kube_vip::KubeVip) = "kube-vip",
    Keepalived(keepalived::Keepalived) = "keepalived",
    Hosted(hosted::Hosted) = "hosted",
    DigitalOcean(digitalocean::DigitalOcean) = "digitalocean",
    External(external::External) = "external",
}
