//! The files that `--out` writes.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Work;
use crate::artifact::{Artifact, Kind};
use crate::plan::{Batch, Phase, run_order};
use crate::response::File;
use crate::values::{HostName, HostSet, Mode};
use crate::words::some_of;

pub fn files(work: &Work) -> Vec<File> {
    let mut files: Vec<_> = work.artifacts.iter().map(artifact_file).collect();
    files.extend(scripts(work));
    let plan = serde_json::to_string_pretty(&work.steps).expect("a step has only string keys");
    files.push(File { paths: vec!["plan.json".into()], mode: Mode::READABLE, content: plan + "\n" });
    files.push(File { paths: vec!["RUN.md".into()], mode: Mode::READABLE, content: instructions(work) });
    files
}

fn artifact_file(artifact: &Artifact) -> File {
    let for_each_host = |path: &dyn Fn(&HostName) -> String| artifact.hosts.iter().map(path).collect();
    let paths = match artifact.kind {
        Kind::File => {
            let folder = if artifact.is_bootstrap_form() { "bootstrap" } else { "hosts" };
            for_each_host(&|host| format!("{folder}/{host}{}", artifact.path.as_deref().unwrap_or_default()))
        }
        Kind::CloudInit => for_each_host(&|host| format!("cloud-init/{host}.yaml")),
        Kind::Manifest => vec![format!("manifests/{}.yaml", artifact.id)],
        Kind::Request => vec![format!("requests/{}.json", artifact.id)],
    };
    let mode = artifact.mode.unwrap_or(if artifact.secret { Mode::PRIVATE } else { Mode::READABLE });
    File { paths, mode, content: artifact.content.clone() }
}

/// Hosts with the same steps share a script, so each is rendered once.
fn scripts(work: &Work) -> Vec<File> {
    let hosts: HostSet =
        work.steps.iter().filter(|step| step.runs_on_hosts()).flat_map(|step| step.hosts.iter().cloned()).collect();
    let mut alike: BTreeMap<_, Vec<&HostName>> = BTreeMap::new();
    hosts.iter().for_each(|host| alike.entry(work.share_of(host)).or_default().push(host));
    let file = |hosts: Vec<&HostName>| {
        let has_secret = work.artifacts.iter().any(|artifact| artifact.secret && artifact.hosts.has(hosts[0]));
        let paths = hosts.iter().map(|host| format!("scripts/{host}.sh")).collect();
        File { paths, mode: if has_secret { Mode(0o700) } else { Mode::EXECUTABLE }, content: work.script(hosts[0]) }
    };
    alike.into_values().map(file).collect()
}

fn instructions(work: &Work) -> String {
    let mut text = String::from("# Run order\n\n");
    let batches = run_order(&work.steps);
    if batches.is_empty() {
        return text + "No host has anything to run. Any steps are in plan.json.\n";
    }
    text += "Run each line's phase on its hosts, and stop at the first failure:\n\n    ssh HOST sudo sh -s -- PHASE < scripts/HOST.sh\n\n";
    text += "Add `--check` before the phase to see what would change. A second run changes nothing.\n\n";
    for (number, Batch { phase, hosts, one_at_a_time }) in (1..).zip(&batches) {
        let pace = if *one_at_a_time && hosts.len() > 1 { ", one at a time" } else { "" };
        writeln!(text, "{number}. `{}`{pace}: {}", phase.name(), some_of(hosts.iter(), usize::MAX))
            .expect("a string takes any text");
    }
    if batches.iter().any(|batch| batch.phase == Phase::Prepare) {
        text +=
            "\nA host that is not in the cluster yet initialises or joins between its `prepare` and its `joined`.\n";
    }
    text
}
