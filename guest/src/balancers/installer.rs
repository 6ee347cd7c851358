//! What a balancer implements, beyond describing itself to the rules.

use serde_json::Value as Json;

use super::footprint::Footprint;
use crate::findings::Findings;
use crate::job::Job;
use crate::model::{Balancer, Cluster};
use crate::response::ProviderBalancer;
use crate::rules::RuleSet;

pub trait Installer: Balancer {
    /// Adds the artifacts, the steps that start it, and the facts of what is then installed. The cluster has passed the rules.
    fn install(&self, job: &mut Job);

    /// States what it may have put on some hosts, and off the hosts.
    fn footprint(&self, footprint: &mut Footprint);

    /// The values of its fields that have defaults, beyond its proxy's tuning, for the user's rules.
    fn in_force(&self, _: &Cluster) -> Json {
        Json::Null
    }

    /// What a provider's listing shows of it.
    fn at_provider(&self, _: &Cluster) -> Option<ProviderBalancer> {
        None
    }

    /// The rules that only this balancer can break.
    fn rules(&self) -> Option<&'static RuleSet> {
        None
    }

    /// `remove` runs no other check: only those without which it could remove the wrong thing.
    fn check_removal(&self, _: &Cluster, _is_whole: bool, _: &mut Findings) {}

    /// Reports the settings that cannot change from `old` to `new`.
    fn check_change(&self, _old: &Cluster, _new: &Cluster, _: &mut Findings) {}
}
