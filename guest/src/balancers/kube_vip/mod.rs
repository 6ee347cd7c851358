//! kube-vip: the control-plane hosts elect one of themselves to hold the VIP, and announce it by ARP or BGP.

mod daemon_set;
pub mod defects;
mod environment;
pub mod rules;
mod settings;
mod static_pod;

pub use settings::{KubeVip, LeaseSeconds};

use std::net::IpAddr;

use serde_json::{Value as Json, json};

use super::footprint::Footprint;
use super::installer::Installer;
use crate::job::Job;
use crate::model::{Balancer, Cluster, Defect, Entry, Failover, Host, Local, OpenPort, State, VipProtocol, names_of};
use crate::rules::RuleSet;
use crate::state::{Action, Condition, Phase, Step, When};
use crate::values::{Port, url};
use settings::Announcement;

impl Balancer for KubeVip {
    fn entry(&self) -> Entry {
        Entry::Vip
    }

    fn belongs_on(&self, _: &Cluster, host: &Host) -> bool {
        host.is_control_plane()
    }

    /// The VIP's holder gets every new connection, so a draining host must not be able to hold it.
    fn stays_while(&self, state: State) -> bool {
        state == State::Active
    }

    fn failover(&self, cluster: &Cluster) -> Option<Failover> {
        Some(Failover::Lease { seconds: self.lease(cluster).duration })
    }

    fn local_proxy(&self) -> Option<Local<'_>> {
        Local::beside(self.local_proxy, &self.local_proxy_settings)
    }

    fn metrics_port(&self, _: &Cluster) -> Option<Port> {
        self.metrics().map(|(port, _)| port)
    }

    fn routers(&self) -> Vec<IpAddr> {
        self.peers().iter().filter(|_| self.mode() == Announcement::Bgp).filter_map(|peer| peer.address).collect()
    }

    fn vip_protocol(&self) -> Option<VipProtocol> {
        Some(if self.mode() == Announcement::Bgp { VipProtocol::Bgp } else { VipProtocol::Arp })
    }

    fn known_defects(&self, cluster: &Cluster) -> Vec<Defect> {
        let usage = defects::Usage {
            is_bgp: self.mode() == Announcement::Bgp,
            is_ipv6: cluster.vips().any(|(vip, _)| vip.is_ipv6()),
            has_two_vips: cluster.endpoint.address6.is_some(),
            balances: self.enables("lb_enable") == Some(true),
            dials_by_kubeconfig: cluster.is_kubeadm() && self.variable("kubernetes_addr").is_none_or(str::is_empty),
        };
        self.image_version().map(|version| defects::of(&version, usage)).unwrap_or_default()
    }

    fn open_ports(&self, _: &Cluster, _: &Host) -> Vec<OpenPort> {
        self.metrics().map(|(port, path)| OpenPort::new("kube-vip's metrics", port, path)).into_iter().collect()
    }
}

impl Installer for KubeVip {
    fn install(&self, job: &mut Job) {
        let cluster = job.cluster;
        let Some(vip) = cluster.vip() else { return };
        job.map_domain_for_joining(vip, Vec::new(), "Nodes join through the VIP.".into());
        if cluster.init_host().is_none() {
            let answers = Action::Wait(Condition::Answer { url: url(vip, cluster.endpoint.port) });
            let why = "With no `initHost`, no host brings the VIP up, and a cluster that starts without it would hang.";
            let wait = Step::new("wait-for-cluster", Phase::Prepare, &names_of(cluster.placement()), answers, why);
            job.plan.add(wait.when(When::not_joined(cluster.distribution)));
        }
        match &cluster.distribution.agent {
            None => static_pod::install(self, job),
            Some(agent) => daemon_set::install(self, job, agent),
        }
    }

    fn in_force(&self, cluster: &Cluster) -> Json {
        let lease = self.lease(cluster);
        json!({
            "image": self.image(cluster),
            "mode": self.mode(),
            "lease": {"duration": lease.duration, "renewDeadline": lease.renew_deadline, "retryPeriod": lease.retry_period},
        })
    }

    fn footprint(&self, footprint: &mut Footprint) {
        match &footprint.cluster.distribution.facts().agent {
            None => static_pod::footprint(footprint),
            Some(agent) => daemon_set::footprint(self, agent, footprint),
        }
    }

    fn rules(&self) -> Option<&'static RuleSet> {
        Some(&rules::RULES)
    }
}
