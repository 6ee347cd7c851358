//! First-boot user data for each host.

mod disk;
mod network;
pub mod rules;
pub mod ssh_key;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value as Json, json};

use crate::document::CloudInit;
use crate::findings::input::limit_exceeded;
use crate::job::{Job, group_hosts};
use crate::model::Role;
use crate::plan::{Plan, duties};
use crate::script::{Unnamed, script};
use crate::secrets::passwords;
use crate::state::{Action, Artifact, Phase, Purpose, Step};
use crate::values::Mode;
use disk::{Layout, MOUNT_POINT};
use rules::user_data_too_large;

const NETPLAN_FILE: &str = "/etc/netplan/60-fairlead.yaml";
/// By number, since the group is `nogroup` on Debian and `nobody` on RHEL.
const NOBODY: &str = "65534:65534";
const PREPARE_SCRIPT: &str = "/etc/fairlead/prepare.sh";
/// Hosts that all differ could otherwise multiply a long input past the engine's memory.
const MOST_BYTES_IN_ALL: usize = 32 << 20;

/// All that makes one host's user data differ from another's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Variant<'a> {
    /// Indexes into the `prepare` steps.
    steps: Vec<usize>,
    has_elastic_ip: bool,
    layout: Option<Layout<'a>>,
}

/// Runs last, so that `job.plan` holds every `prepare` step.
pub fn install(job: &mut Job) {
    let cluster = job.cluster;
    let Some(settings) = &cluster.stated.cloud_init else { return };
    let early = job.plan.steps.iter().filter(|step| step.phase == Phase::Prepare && step.runs_on_hosts());
    let mut steps = Plan { steps: early.cloned().collect() }.into_steps();
    duties::leave_to_caller(&mut steps, cluster);
    let groups = group_hosts(cluster.members(), |host| Variant {
        steps: (0..steps.len()).filter(|&at| steps[at].hosts.has(host.name)).collect(),
        has_elastic_ip: settings.elastic_ip.is_some() && host.roles.has(Role::Worker),
        layout: host.stated.disk.as_ref().and_then(Layout::of),
    });

    let has_secret_key = settings.ssh_authorized_keys.iter().flatten().any(|key| passwords::any_in(key));
    let (mut scripts, mut user_data, mut bytes) = (BTreeMap::new(), Vec::new(), 0);
    for (suffix, hosts, variant) in &groups {
        let (script, secret) = scripts
            .entry(&variant.steps)
            .or_insert_with(|| prepare_script(job, &variant.steps.iter().map(|&at| &steps[at]).collect::<Vec<_>>()));
        let content = user_data_of(job, settings, variant, script.as_deref());
        bytes += content.len();
        if bytes > MOST_BYTES_IN_ALL {
            let message = format!("the hosts' different user data comes to more than {} MiB", MOST_BYTES_IN_ALL >> 20);
            let hint = "Give more hosts the same `disk`, or render fewer at a time.";
            return job.findings.add(limit_exceeded::RULE.finding("cluster.cloudInit", message, hint));
        }
        let is_secret = *secret || has_secret_key || job.has_password(&content);
        let artifact = Artifact::new(format!("user-data{suffix}"), Purpose::UserData, content);
        user_data.push(Artifact { hosts: hosts.clone(), ..artifact }.secret_if(is_secret));
    }
    user_data_too_large::check(settings, &user_data, job.findings);
    job.artifacts.extend(user_data);
}

/// The script for `steps` if there are any, and whether it holds a password.
fn prepare_script(job: &Job, steps: &[&Step]) -> (Option<String>, bool) {
    let is_written = |id: &str| {
        steps.iter().any(|step| matches!(&step.action, Action::WriteFile { artifact, .. } if artifact == id))
    };
    let secret = job.artifacts.iter().any(|artifact| artifact.secret && is_written(&artifact.id));
    let joined_file = job.cluster.distribution.kubelet_kubeconfig.to_owned();
    ((!steps.is_empty()).then(|| script(steps, &job.artifacts, Unnamed::ByJoinedFile(&joined_file))), secret)
}

/// Plain text can be reviewed, so the script is compressed only where the platform has no room for it.
fn user_data_of(job: &mut Job, settings: &CloudInit, variant: &Variant, script: Option<&str>) -> String {
    const ENCODING: &str = "gz+b64";
    let plain = job.text("user-data.yaml", context(settings, variant, script.map(|script| (script, None))));
    let Some(script) = script.filter(|_| user_data_too_large::room(settings).is_some_and(|room| plain.len() > room))
    else {
        return plain;
    };
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    let packed = gzip.write_all(script.as_bytes()).and_then(|()| gzip.finish()).expect("a vector takes any bytes");
    let packed = BASE64_STANDARD.encode(packed);
    let compressed = job.text("user-data.yaml", context(settings, variant, Some((&packed, Some(ENCODING)))));
    // A template of the user's may not pass the encoding on.
    if compressed.contains(ENCODING) { compressed } else { plain }
}

/// `prepare_script` comes with its encoding.
fn context(settings: &CloudInit, variant: &Variant, prepare_script: Option<(&str, Option<&str>)>) -> Json {
    let (mut files, mut commands) = (Vec::new(), Vec::new());
    let mut add_file = |path, content: &str, encoding: Option<&str>| {
        files.push(json!({"path": path, "permissions": Mode::PRIVATE, "content": content, "encoding": encoding}));
    };
    if let Some(netplan) = network::netplan(settings, variant.has_elastic_ip) {
        add_file(NETPLAN_FILE, &netplan, None);
        commands.push("netplan apply".into());
    }
    let mut mounts: Vec<_> = variant.layout.iter().filter_map(Layout::mount).map(|mount| json!(mount)).collect();
    if !mounts.is_empty() {
        // cloud-init would mount an ephemeral disk at /mnt, over the partition. With no mount point it does not.
        mounts.push(json!(["ephemeral0"]));
        // Without its mount, the folder stays root's, so that pods cannot fill the root partition through it.
        commands.push(format!("mountpoint {MOUNT_POINT} && chown {NOBODY} {MOUNT_POINT}"));
    }
    if let Some((script, encoding)) = prepare_script {
        add_file(PREPARE_SCRIPT, script, encoding);
        commands.push(format!("sh {PREPARE_SCRIPT} prepare"));
    }
    let partition =
        variant.layout.as_ref().map(|layout| json!({"script": disk::script(), "arguments": layout.arguments()}));
    let keys = settings.ssh_authorized_keys.as_deref().unwrap_or_default();
    json!({"sshAuthorizedKeys": keys, "partition": partition, "mounts": mounts, "files": files, "commands": commands})
}
