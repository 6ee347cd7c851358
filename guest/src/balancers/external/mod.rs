//! Balancers that fairlead does not set up.

use super::footprint::Footprint;
use super::installer::Installer;
use crate::document::record;
use crate::job::Job;
use crate::model::{Addressing, Balancer, Cluster, Entry, Host};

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
}

impl Installer for External {
    fn install(&self, _: &mut Job) {}

    fn footprint(&self, _: &mut Footprint) {}
}
