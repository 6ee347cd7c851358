//! First-boot user data for each host.

use crate::balancers::Job;
use crate::document::record;
use crate::rules::input::invalid_value;
use crate::values::Whole;

record! {
    /// If present, each host also gets user data.
    pub struct CloudInit {
        "platform" platform: String,
    }
}

record! {
    pub struct Disk {
        "rootGiB" root_gib: Whole<0, 51200>,
    }
}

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
