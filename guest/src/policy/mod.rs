//! All the rules together: the built-in ones, the user's own, and the severities that the user gives them.

pub mod catalogue;
mod custom;
pub mod severity;
#[cfg(test)]
mod tests;

use crate::findings::Findings;
use crate::model::Cluster;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    catalogue::check(cluster, findings);
    severity::check(cluster, findings);
    custom::check(cluster, findings);
}
