//! Tells each step which versions of its file it may replace, beside those that its host has on record.

use crate::model::Cluster;
use crate::order::IntoOrdered;
use crate::state::{Artifact, Step, sha256};

/// From `observed.files`.
pub fn allow_shown(steps: &mut [Step], cluster: &Cluster) {
    let Some(observed) = cluster.document.observed_files() else {
        return;
    };
    for step in steps {
        let Some(path) = step.action.whole_file() else { continue };
        let texts = step.hosts.iter().filter_map(|host| Some(observed.get(host)?.get(path)?.0)).into_set();
        step.shown_versions = texts.into_iter().map(sha256).collect();
    }
}

/// From the old side of a `diff`.
pub fn allow_own(steps: &mut [Step], old: &[Artifact]) {
    for step in steps {
        let Some(path) = step.action.whole_file() else { continue };
        let versions = old.iter().filter(|file| file.path.as_deref() == Some(path) && file.hosts.overlaps(&step.hosts));
        step.own_versions = versions.map(|file| file.sha256.clone()).collect();
    }
}
