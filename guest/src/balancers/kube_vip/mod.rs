//! kube-vip: the control-plane hosts elect one of themselves to hold the VIP, and announce it by ARP or BGP.

mod daemon_set;
mod environment;
mod settings;
mod static_pod;

pub use settings::{Announcement, KubeVip, Peer, router_id};

use super::{Balancer, Entry, Job, Listener, Slowness};
use crate::model::{Cluster, Host, State, names_of};
use crate::plan::teardown::{Extent, Trace};
use crate::plan::{Action, Condition, Phase, Step, When, clients};
use crate::values::{HostSet, url};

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

    fn listeners(&self, _: &Cluster, _: &Host) -> Vec<Listener> {
        let metrics = |port| Listener { what: "kube-vip's metrics", port, path: "cluster.balancer.env" };
        self.metrics_port().map(metrics).into_iter().collect()
    }

    fn slowness(&self, _: &Cluster) -> Option<Slowness> {
        let seconds = self.lease().duration;
        (seconds > 60).then(|| Slowness {
            path: "cluster.balancer.lease",
            message: format!("after its holder dies, the VIP is gone for up to {seconds} seconds"),
            hint: "Lower `lease.duration`. The default is 15.".into(),
        })
    }

    fn install(&self, job: &mut Job) {
        let cluster = job.cluster;
        let Some(vip) = cluster.vip() else { return };
        clients::map_domain_for_joining(&mut job.plan, cluster, vip, "Nodes join through the VIP.".into());
        if cluster.init_host().is_none() {
            let answers = Action::Wait(Condition::Answer { url: url(vip, cluster.endpoint.port) });
            let why = "With no `initHost`, no host brings the VIP up, and a cluster that starts without it would hang.";
            let wait = Step::new("wait-for-cluster", Phase::Prepare, &names_of(cluster.placement()), answers, why);
            job.plan.add(wait.when(When::not_joined(cluster)));
        }
        if cluster.is_kubeadm() {
            static_pod::install(self, job, vip)
        } else {
            daemon_set::install(self, job, vip)
        }
        clients::use_balancer(&mut job.plan, cluster, Some(vip));
    }

    fn footprint(&self, cluster: &Cluster, hosts: &HostSet, extent: Extent) -> Vec<Trace> {
        let hosts = hosts.filter(|name| cluster.host(name).is_some_and(Host::is_control_plane));
        let mut traces = if cluster.is_kubeadm() {
            static_pod::footprint(cluster, &hosts)
        } else {
            daemon_set::footprint(self, cluster, &hosts, extent)
        };
        traces.extend(Trace::vip(cluster, &hosts));
        traces
    }
}
