//! First-boot user data for each host.

mod settings;

pub use settings::{CloudInit, Disk};

use crate::balancers::Job;
use crate::rules::input::invalid_value;

/// Runs last, so that `job.plan` holds every `prepare` step.
pub fn install(job: &mut Job) {
    if job.cluster.stated.cloud_init.is_some() {
        job.findings.add(invalid_value::RULE.finding(
            "cluster.cloudInit",
            "user data cannot be rendered yet",
            "Remove it.",
        ));
    }
}
