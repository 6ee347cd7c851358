//! The files that `--out` writes.

use super::Work;
use super::instructions::instructions;
use crate::response::{File, HostScript};
use crate::state::{Artifact, Kind, Purpose};
use crate::values::{HostName, Mode};

pub fn files(work: &Work) -> Vec<File> {
    let mut files: Vec<_> = work.artifacts.iter().map(artifact_file).collect();
    files.extend(work.scripts().into_iter().map(|script| script_file(work, script)));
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

fn script_file(work: &Work, HostScript { hosts, content }: HostScript) -> File {
    let has_secret = work.artifacts.iter().any(|artifact| artifact.secret && artifact.hosts.has(&hosts[0]));
    let paths = hosts.iter().map(|host| format!("scripts/{host}.sh")).collect();
    File { paths, mode: if has_secret { Mode(0o700) } else { Mode::EXECUTABLE }, content }
}
