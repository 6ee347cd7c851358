//! Sets of hosts that a plan treats alike.

use crate::order::Order;
use crate::state::installed::{Client, Dial, Program, Setup};
use crate::state::{ApiServer, Installed, Purpose};
use crate::values::HostSet;

pub struct Group<'g> {
    /// A server is a group of its own.
    pub hosts: HostSet,
    /// Its files, programs, names and labels after the steps so far.
    pub has: Setup,
    /// What its kubelet and its `admin.conf` dial after the steps so far, if that is known.
    pub kubelet: Option<Dial>,
    pub admin: Option<Dial>,
    /// Whether fairlead has set or seen its kubelet's server, so that a script can insist on it.
    pub is_kubelet_certain: bool,
    pub wants: &'g Setup,
    /// Whether it is in the cluster after the steps so far.
    pub is_joined: bool,
    pub will_be_node: bool,
    pub old_server: Option<&'g ApiServer>,
    pub new_server: Option<&'g ApiServer>,
    pub fate: Fate,
    /// Whether it loses all that it has before any host joins.
    pub leaves_early: bool,
    /// Whether it may have anything, and may have yet to join.
    pub is_unknown: bool,
    /// Whether the old state has it.
    pub is_old: bool,
    /// Whether this plan has joined it, or moved its API server.
    pub is_new: bool,
    pub was_moved: bool,
    /// The manifests that the steps so far have removed.
    pub removed: Vec<String>,
    /// Whether its files were read, which do not show what runs.
    pub is_observed: bool,
    /// Whether a killed script has left a restart or a test undone there. Its steps run again, and find that out.
    pub is_unsettled: bool,
    /// Whether its node has the label that keeps the DaemonSet off.
    pub is_excluded: bool,
}

/// What becomes of a host's place in the cluster.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Stays,
    Joins,
    /// It changes between server, worker and neither, which takes a reset.
    Resets,
    /// Its API server gets another address or port.
    Moves,
    Departs,
}

impl Fate {
    /// Whether the host is out of service for a while.
    pub fn is_cycled(self) -> bool {
        matches!(self, Self::Resets | Self::Moves)
    }
}

pub fn of<'g>(from: &'g Installed, to: &'g Installed) -> Vec<Group<'g>> {
    let (old, new) = (&from.cluster, &to.cluster);
    let servers: Vec<_> = old.servers.iter().chain(&new.servers).map(|server| HostSet::one(&server.host)).collect();
    let members =
        [&old.nodes, &old.other_hosts, &new.nodes, &new.other_hosts, &from.unknown_hosts, &from.observed_hosts];
    let setups = from.hosts.iter().chain(&to.hosts).map(|group| &group.hosts);
    let has_daemon_set = from.programs().any(|program| program.is_daemon_set() && !program.is_doubtful);
    let unsettled = from.survey.as_ref().map(|survey| &survey.unsettled);
    let group = |(hosts, _): (HostSet, _)| {
        let host = &hosts[0];
        let [was_node, was_other, will_be_node, will_be_other, is_unknown, is_observed] =
            members.map(|set| set.has(host));
        let (old_server, new_server) = (old.server(host), new.server(host));
        let fate = match (old_server, new_server) {
            _ if !will_be_node && !will_be_other => Fate::Departs,
            _ if !was_node => {
                if will_be_node {
                    Fate::Joins
                } else {
                    Fate::Stays
                }
            }
            (Some(old), Some(new)) => {
                if old.is_same_as(new) {
                    Fate::Stays
                } else {
                    Fate::Moves
                }
            }
            (None, None) if will_be_node => Fate::Stays,
            _ => Fate::Resets,
        };
        let has = from.setup_of(host).clone();
        // The kubelet of a k3s or RKE2 server talks to its own process.
        let has_kubelet = was_node && (old.is_kubeadm() || old_server.is_none());
        let dial = |client| has.dial(client).or(from.dial(client)).cloned();
        Group {
            kubelet: dial(Client::Kubelet).filter(|_| has_kubelet),
            admin: dial(Client::Admin).filter(|_| old_server.is_some()),
            is_kubelet_certain: has.dial(Client::Kubelet).is_some_and(|dial| !dial.is_assumed),
            // A proxy may have the port that the new API server needs.
            leaves_early: fate.is_cycled()
                || (fate == Fate::Joins
                    && new_server.is_some()
                    && has.programs.iter().any(|program| !to.setup_of(host).programs.contains(program))),
            wants: to.setup_of(host),
            is_joined: was_node,
            is_old: was_node || was_other,
            is_new: false,
            was_moved: false,
            removed: Vec::new(),
            is_observed,
            is_unsettled: unsettled.is_some_and(|hosts| hosts.has(host)),
            is_excluded: has_daemon_set
                && !is_observed
                && old_server.is_some()
                && !has.programs.iter().any(Program::is_daemon_set),
            has,
            will_be_node,
            old_server,
            new_server,
            fate,
            is_unknown,
            hosts,
        }
    };
    let mut groups: Vec<_> = HostSet::partition(members.into_iter().chain(setups).chain(&servers).chain(unsettled))
        .into_iter()
        .map(group)
        .collect();
    groups.order_by(|left, right| left.hosts[0].cmp(&right.hosts[0]));
    groups
}

impl Group<'_> {
    pub fn running(&self) -> impl Iterator<Item = &Program> {
        self.has.programs.iter().filter(|program| !program.is_doubtful)
    }

    pub fn holds_vip(&self) -> bool {
        self.running().any(|program| !program.claims.is_empty())
    }

    /// Whether it is to get a DaemonSet's file, or a new version of one.
    pub fn lacks_workload(&self) -> bool {
        self.wants
            .files
            .iter()
            .any(|file| file.purpose == Purpose::Workload && !self.has_file(&file.path, &file.sha256))
    }

    pub fn will_hold_vip(&self) -> bool {
        self.wants.claims().next().is_some()
    }

    /// Whether it has this version of a file.
    pub fn has_file(&self, path: &str, sha256: &str) -> bool {
        self.has.file(path).is_some_and(|file| file.sha256 == sha256)
    }
}
