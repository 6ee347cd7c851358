//! A DigitalOcean load balancer.

mod settings;

pub use settings::DigitalOcean;

use super::{Addressing, Balancer, Entry, Job};
use crate::model::{Cluster, Host};
use crate::plan::teardown::{Extent, Trace};
use crate::rules::input::invalid_value;
use crate::values::{HostSet, Port, Whole};

impl Balancer for DigitalOcean {
    fn entry(&self) -> Entry {
        Entry::Provider
    }

    fn default_api_port(&self) -> Port {
        Whole(443)
    }

    fn addressing(&self, _: &Cluster, _: &Host) -> Addressing {
        Addressing::Nothing
    }

    fn install(&self, job: &mut Job) {
        job.findings.add(invalid_value::RULE.finding(
            "cluster.balancer.type",
            "this type cannot be rendered yet",
            "Choose another.",
        ));
    }

    fn footprint(&self, _: &Cluster, _: &HostSet, _: Extent) -> Vec<Trace> {
        Vec::new()
    }
}
