//! Judges a balancer that somebody else has set up, by its own configs and manifests.

mod api;
mod backends;
mod general;
mod haproxy;
mod keepalived;
mod keywords;
mod kube_vip;
mod listener;
mod nginx;
pub mod rules;
mod running;
mod stated;
mod subject;
mod summary;

pub use api::Wanted;
pub use haproxy::{global, is_fragment};
pub use keepalived::{Instance, stops_keepalived};
pub use kube_vip::{KubeVip, Machines};
pub use listener::{Backend, Detail, Listener, Route, Stream};
pub use running::{Config, MissingInclude, Program, Running};
pub use stated::Stated;
pub use subject::Subject;
pub use summary::summary;

use std::collections::BTreeSet;

use crate::findings::{Finding, Findings};

pub fn check(subject: &Subject, findings: &mut Findings) {
    let mut found: Vec<Finding> = Vec::new();
    let mut seen = BTreeSet::new();
    for check in rules::CHECKS.iter().chain(general::CHECKS) {
        check(subject, &mut found);
        // Two listeners may share a line of `defaults`, or a backend.
        for finding in found.drain(..).filter(|it| seen.insert((it.span, it.code.clone(), it.message.clone()))) {
            findings.add(finding);
        }
    }
}
