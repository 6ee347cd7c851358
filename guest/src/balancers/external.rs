//! Balancers that fairlead does not set up.

use super::{Addressing, Balancer, Entry, Job};
use crate::document::record;
use crate::model::{Cluster, Host};
use crate::plan::teardown::{Extent, Trace};
use crate::values::HostSet;

record! {
    /// Somebody else's balancer. fairlead gives checks, certificate names and cloud-init only.
    pub struct External {}
}

impl Balancer for External {
    fn entry(&self) -> Entry {
        Entry::External
    }

    fn addressing(&self, _: &Cluster, _: &Host) -> Addressing {
        Addressing::Nothing
    }

    fn install(&self, _: &mut Job) {}

    fn footprint(&self, _: &Cluster, _: &HostSet, _: Extent) -> Vec<Trace> {
        Vec::new()
    }
}

/// Stands in while no type is stated, so that the hosts are still checked as backends.
pub struct Unstated;

impl Balancer for Unstated {
    /// A machine that is yet to be made from user data has no address to check.
    fn addressing(&self, cluster: &Cluster, host: &Host) -> Addressing {
        let is_unborn =
            cluster.stated.cloud_init.is_some() && host.address.is_none() && host.stated.network_data.is_none();
        if host.is_control_plane() && !is_unborn { Addressing::Static } else { Addressing::Nothing }
    }

    fn entry(&self) -> Entry {
        Entry::External
    }

    fn install(&self, _: &mut Job) {}

    fn footprint(&self, _: &Cluster, _: &HostSet, _: Extent) -> Vec<Trace> {
        Vec::new()
    }
}
