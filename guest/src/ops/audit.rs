//! What each operation makes of a running balancer's files.

use crate::audit::{self, Subject};
use crate::findings::Findings;
use crate::model::Cluster;
use crate::read::Given;
use crate::response::Audited;

pub fn subject<'r>(given: &'r Given, cluster: &'r Cluster) -> Subject<'r> {
    Subject::new(&given.running, &given.wanted, (given.is_described && !cluster.hosts.is_empty()).then_some(cluster))
}

/// Only `check` judges it: the other operations replace it.
pub fn run(given: &Given, cluster: &Cluster, judges: bool, findings: &mut Findings) -> Vec<Audited> {
    let subject = subject(given, cluster);
    if judges {
        audit::check(&subject, findings);
    }
    audit::summary(&subject, cluster.sources)
}
