//! What a balancer may have left on hosts, by the few settings that say where it puts things. This takes no rendering,
//! so that a cluster whose document breaks the rules can still be taken down.

use std::net::IpAddr;

use crate::model::{Cluster, Host, names_of};
use crate::state::installed::{Claim, Election, OwnedFile, Place, Program, Runner};
use crate::state::{Fact, Purpose, Statement};
use crate::values::{HostAddress, HostSet, usability};

pub struct Footprint<'f> {
    pub cluster: &'f Cluster<'f>,
    /// The hosts to describe.
    pub hosts: &'f HostSet,
    /// Whether a host's roles give it the part that is being described.
    pub belongs_on: fn(&Cluster, &Host) -> bool,
    pub installed: &'f mut Statement,
}

impl Footprint<'_> {
    /// Those of the hosts whose roles give them the balancer, in whatever state they are.
    pub fn suited(&self) -> HostSet {
        let cluster = self.cluster;
        self.hosts.filter(|name| cluster.host(name).is_some_and(|host| (self.belongs_on)(cluster, host)))
    }

    pub fn file(&mut self, path: impl Into<String>, purpose: Purpose) {
        self.installed.add(&self.suited(), Fact::File(OwnedFile::of_any_version(path, purpose)));
    }

    /// A static pod under fairlead's name for it, and under the names that kubespray gives it.
    pub fn static_pod(&mut self, name: &str, holds_vip: bool) {
        let own = (format!("{}/{name}.yaml", self.cluster.static_pod_dir()), name.to_owned());
        for (at, (manifest, container)) in [own].into_iter().chain(rivals(self.cluster, name)).enumerate() {
            self.file(&manifest, Purpose::StaticPod);
            let runner = Runner::StaticPod { manifest, container, image: String::new() };
            self.program(Program { is_doubtful: at > 0, ..Program::new(name, runner) }, holds_vip);
        }
    }

    pub fn program(&mut self, program: Program, holds_vip: bool) {
        let cluster = self.cluster;
        let is_held = |&ip: &IpAddr| holds_vip && usability(HostAddress { ip, prefix: None }).is_ok();
        let vips: Vec<_> = cluster.vips().map(|(vip, _)| vip).filter(is_held).collect();
        let claim = |address| Claim {
            address,
            interface: None,
            routed: false,
            election: Election::None,
            place: Place::default(),
        };
        // An address that is a host's own must never be taken from it.
        let owners = names_of(cluster.hosts.iter().filter(|host| vips.iter().any(|&vip| host.owns(vip))));
        let (suited, placed) = (self.suited(), names_of(cluster.placement().chain(cluster.local_placement())));
        for (hosts, sets) in
            HostSet::partition([&suited, &placed, &owners]).into_iter().filter(|(_, sets)| sets[0] == 0)
        {
            let claims = vips.iter().copied().filter(|_| !sets.contains(&2)).map(claim).collect();
            let is_doubtful = program.is_doubtful || !sets.contains(&1);
            self.installed
                .add(&hosts, Fact::Program(Program { claims, is_doubtful, partial: true, ..program.clone() }));
        }
    }
}

/// The manifest and the container of each static pod in which kubespray runs a program.
pub fn rivals(cluster: &Cluster, program: &str) -> Vec<(String, String)> {
    let names = [program].into_iter().chain((program == "nginx").then_some("nginx-proxy"));
    names.map(|name| (format!("{}/{name}.yml", cluster.static_pod_dir()), name.into())).collect()
}
