//! kube-vip: the control-plane hosts elect one of themselves to hold the VIP, and announce it by ARP or BGP.

mod daemon_set;
pub mod defects;
mod environment;
pub mod rules;
mod settings;
mod static_pod;

pub use settings::{KubeVip, LeaseSeconds};

use serde_json::{Value as Json, json};

use super::footprint::Footprint;
use super::installer::Installer;
use crate::job::Job;
use crate::model::{Balancer, Cluster, Defect, Entry, Failover, Host, OpenPort, State, VipProtocol, names_of};
use crate::rules::RuleSet;
use crate::state::{Action, Condition, Phase, Step, When};
use crate::values::url;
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

    fn failover(&self, _: &Cluster) -> Option<Failover> {
        Some(Failover::Lease { seconds: self.lease().duration })
    }

    fn vip_protocol(&self) -> Option<VipProtocol> {
        Some(if self.mode() == Announcement::Bgp { VipProtocol::Bgp } else { VipProtocol::Arp })
    }

    fn known_defects(&self, cluster: &Cluster) -> Vec<Defect> {
        let usage = defects::Usage {
            is_bgp: self.mode() == Announcement::Bgp,
            is_ipv6: cluster.vip().is_some_and(|vip| vip.is_ipv6()),
            balances: self.enables("lb_enable") == Some(true),
            dials_by_kubeconfig: cluster.is_kubeadm() && self.variable("kubernetes_addr").is_none_or(str::is_empty),
        };
        self.image_version().map(|version| defects::of(&version, usage)).unwrap_or_default()
    }

    fn open_ports(&self, _: &Cluster, _: &Host) -> Vec<OpenPort> {
        let metrics = |port| OpenPort { what: "kube-vip's metrics", port, path: "cluster.balancer.env" };
        self.metrics_port().map(metrics).into_iter().collect()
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
            None => static_pod::install(self, job, vip),
            Some(agent) => daemon_set::install(self, job, agent, vip),
        }
        job.point_clients_at(vip);
    }

    fn in_force(&self, cluster: &Cluster) -> Json {
        let lease = self.lease();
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
