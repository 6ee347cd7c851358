//! What a balancer implements, beyond describing itself to the rules.

use crate::findings::Findings;
use crate::job::Job;
use crate::model::{Balancer, Cluster};
use crate::plan::teardown::{Extent, Trace};
use crate::rules::RuleSet;
use crate::values::HostSet;

pub trait Installer: Balancer {
    /// Adds the artifacts and steps that put it in place. The cluster has passed the rules.
    fn install(&self, job: &mut Job);

    /// What it may have put on `hosts` and, if it goes everywhere, off the hosts.
    fn footprint(&self, cluster: &Cluster, hosts: &HostSet, extent: Extent) -> Vec<Trace>;

    /// The rules that only this balancer can break.
    fn rules(&self) -> Option<&'static RuleSet> {
        None
    }

    /// `remove` runs no other check: only those without which it could remove the wrong thing.
    fn check_removal(&self, _: &Cluster, _: Extent, _: &mut Findings) {}

    /// Reports the settings that cannot change from `old` to `new`.
    fn check_change(&self, _old: &Cluster, _new: &Cluster, _: &mut Findings) {}
}
