//! The files that `--out` writes.

use std::collections::BTreeMap;

use super::Work;
use super::instructions::instructions;
use crate::response::File;
use crate::state::{Artifact, Kind, Purpose};
use crate::values::{HostName, HostSet, Mode};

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
            let folder = if artifact.purpose == Purpose::BootstrapPod { "bootstrap" } else { "hosts" };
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
    hosts.iter().for_each(|host| alike.entry(work.script_key(host)).or_default().push(host));
    let file = |hosts: Vec<&HostName>| {
        let has_secret = work.artifacts.iter().any(|artifact| artifact.secret && artifact.hosts.has(hosts[0]));
        let paths = hosts.iter().map(|host| format!("scripts/{host}.sh")).collect();
        File { paths, mode: if has_secret { Mode(0o700) } else { Mode::EXECUTABLE }, content: work.script(hosts[0]) }
    };
    alike.into_values().map(file).collect()
}
