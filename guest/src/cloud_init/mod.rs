//! First-boot user data for each host.

mod disk;
mod forms;
mod network;
pub mod rules;
pub mod ssh_key;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::change;
use crate::document::CloudInit;
use crate::findings::input::limit_exceeded;
use crate::job::{Job, Rendering, group_hosts};
use crate::model::Role;
use crate::script::first_boot::Part;
use crate::secrets::passwords;
use crate::state::{Artifact, Purpose};
use crate::values::Mode;
use disk::{Layout, MOUNT_POINT};
use forms::{Form, Forms};
use rules::user_data_too_large;

const NETPLAN_FILE: &str = "/etc/netplan/60-fairlead.yaml";
/// By number, since the group is `nogroup` on Debian and `nobody` on RHEL.
const NOBODY: &str = "65534:65534";
const SCRIPT: &str = "/etc/fairlead/prepare.sh";
const ENCODING: &str = "gz+b64";
const UNIT: &str = "fairlead-first-boot.service";
/// Hosts that all differ could otherwise multiply a long input past the engine's memory.
const MOST_BYTES_IN_ALL: usize = 32 << 20;

/// All that makes one host's user data differ from another's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Variant<'a> {
    part: Part,
    has_elastic_ip: bool,
    layout: Option<Layout<'a>>,
}

#[derive(Clone, Copy)]
struct Scripts<'s> {
    /// None for a host that has no steps.
    steps: Option<&'s Forms>,
    partition: &'s Forms,
}

pub fn user_data(job: &mut Job, rendering: &Rendering) -> Vec<Artifact> {
    let cluster = job.cluster;
    let Some(settings) = &cluster.stated.cloud_init else { return Vec::new() };
    let boot = change::first_boot(cluster, rendering, job.findings);
    let groups = group_hosts(cluster.members(), |host| Variant {
        part: Part::of(host.name, &boot),
        has_elastic_ip: settings.elastic_ip.is_some() && host.roles.has(Role::Worker),
        layout: host.stated.disk.as_ref().and_then(Layout::of),
    });

    let has_secret_key = settings.ssh_authorized_keys.iter().flatten().any(|key| passwords::any_in(key));
    let partition = Forms::new(disk::script(), disk::script());
    let (mut scripts, mut user_data, mut bytes) = (BTreeMap::new(), Vec::new(), 0);
    for (suffix, hosts, variant) in &groups {
        let part = &variant.part;
        let script = scripts.entry(part).or_insert_with(|| {
            part.script(&boot, &rendering.installed, &rendering.artifacts).map(|it| Forms::new(it.text(), it.terse()))
        });
        let content = user_data_of(job, settings, variant, Scripts { steps: script.as_ref(), partition: &partition });
        bytes += content.len();
        if bytes > MOST_BYTES_IN_ALL {
            let message = format!("the hosts' different user data comes to more than {} MiB", MOST_BYTES_IN_ALL >> 20);
            let hint = "Give more hosts the same `disk`, or render fewer at a time.";
            job.findings.add(limit_exceeded::RULE.finding("cluster.cloudInit", message, hint));
            return Vec::new();
        }
        let is_written = |id: &String| part.steps(&boot).any(|step| step.action.artifact() == Some(id));
        let writes_secret = rendering.artifacts.iter().any(|artifact| artifact.secret && is_written(&artifact.id));
        let is_secret = writes_secret || has_secret_key || job.has_password(&content);
        let artifact = Artifact::new(format!("user-data{suffix}"), Purpose::UserData, content);
        user_data.push(Artifact { hosts: hosts.clone(), ..artifact }.secret_if(is_secret));
    }
    user_data_too_large::check(settings, &user_data, job.findings);
    user_data
}

/// Plain text can be reviewed, so the scripts are compressed only where the platform has no room for them.
fn user_data_of(job: &mut Job, settings: &CloudInit, variant: &Variant, scripts: Scripts) -> String {
    let fits = |text: &String| user_data_too_large::room(settings).is_none_or(|room| text.len() <= room);
    let mut with = |form, is_encoded| job.text("user-data.yaml", context(settings, variant, scripts, form, is_encoded));
    let plain = with(Form::Plain, false);
    if fits(&plain) {
        return plain;
    }
    // A template of the user's may not pass the encoding on.
    let encoded = with(Form::Packed, true);
    let is_encoded = encoded.contains(ENCODING);
    let packed = if is_encoded { encoded } else { with(Form::Packed, false) };
    if fits(&packed) { packed } else { with(Form::Tightest, is_encoded) }
}

/// With `is_encoded`, cloud-init unpacks the script of the steps.
fn context(settings: &CloudInit, variant: &Variant, scripts: Scripts, form: Form, is_encoded: bool) -> Json {
    let (mut files, mut commands) = (Vec::new(), Vec::new());
    let mut add_file = |path: &str, mode, content: &str, encoding: Option<&str>| {
        files.push(json!({"path": path, "permissions": mode, "content": content, "encoding": encoding}));
    };
    if let Some(netplan) = network::netplan(settings, variant.has_elastic_ip) {
        add_file(NETPLAN_FILE, Mode::PRIVATE, &netplan, None);
        commands.push("netplan apply".into());
    }
    let mut mounts: Vec<_> = variant.layout.iter().filter_map(Layout::mount).map(|mount| json!(mount)).collect();
    if !mounts.is_empty() {
        // cloud-init would mount an ephemeral disk at /mnt, over the partition. With no mount point it does not.
        mounts.push(json!(["ephemeral0"]));
        // Without its mount, the folder stays root's, so that pods cannot fill the root partition through it.
        commands.push(format!("mountpoint {MOUNT_POINT} && chown {NOBODY} {MOUNT_POINT}"));
    }
    if let Some(script) = scripts.steps {
        add_file(&format!("/etc/systemd/system/{UNIT}"), Mode::READABLE, include_str!("first-boot.service"), None);
        let content = if is_encoded { script.get(form).into() } else { script.runnable(form) };
        add_file(SCRIPT, Mode::PRIVATE, &content, is_encoded.then_some(ENCODING));
        // The user's own commands follow, and need `prepare` done. If that fails or is cut short, the unit takes it up.
        commands.extend([
            format!("sh {SCRIPT} --begin && systemctl enable {UNIT}"),
            format!("sh {SCRIPT} prepare"),
            format!("systemctl start --no-block {UNIT}"),
        ]);
    }
    // cloud-init unpacks only files, and writes those after it has grown the root.
    let partition = variant
        .layout
        .as_ref()
        .map(|it| json!({"script": scripts.partition.runnable(form), "arguments": it.arguments()}));
    let keys = settings.ssh_authorized_keys.as_deref().unwrap_or_default();
    json!({"sshAuthorizedKeys": keys, "partition": partition, "mounts": mounts, "files": files, "commands": commands})
}
