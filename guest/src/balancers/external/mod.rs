//! Balancers that fairlead does not set up.

use super::footprint::Footprint;
use super::installer::Installer;
use crate::document::{LocalProxySettings, record};
use crate::job::Job;
use crate::model::{Addressing, Balancer, Cluster, Entry, Host, Local};

record! {
    /// Somebody else's balancer. fairlead gives checks, certificate names, cloud-init and the nodes' own proxies.
    pub struct External {
        /// Give each node a proxy of its own, so that this balancer serves only people and joining hosts. Default: whether
        /// there are `localProxySettings`.
        "localProxy" local_proxy: bool,
        "localProxySettings" local_proxy_settings: LocalProxySettings,
    }
}

pub const UNSTATED: &External = &External { local_proxy: None, local_proxy_settings: None };

impl Balancer for External {
    fn entry(&self) -> Entry {
        Entry::External
    }

    fn local_proxy(&self) -> Option<Local<'_>> {
        Local::beside(self.local_proxy, &self.local_proxy_settings)
    }

    fn addressing(&self, _: &Cluster, _: &Host) -> Addressing {
        Addressing::Nothing
    }
}

impl Installer for External {
    fn install(&self, _: &mut Job) {}

    fn footprint(&self, _: &mut Footprint) {}
}
