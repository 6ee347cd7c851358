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

use crate::model::Cluster;
use crate::state::Statement;
use crate::values::HostSet;

/// What the cluster's balancer may have put on `hosts`, and off the hosts.
pub fn footprint(cluster: &Cluster, hosts: &HostSet) -> Statement {
    let mut installed = Statement::default();
    installer(cluster).footprint(&mut footprint::Footprint { cluster, hosts, installed: &mut installed });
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
