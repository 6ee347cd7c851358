//! The part of a Cluster API `KubeadmControlPlane` that gives its machines the balancer.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json, json};

use crate::findings::input::invalid_value;
use crate::findings::{Finding, Findings};
use crate::model::{Cluster, Entry, Unmanaged, names_of};
use crate::rendering::Rendering;
use crate::state::{Action, Artifact, Kind, MANAGED_BY, Phase, Purpose};
use crate::yaml_text;

/// Cluster API refuses a longer `content`.
const LONGEST_FILE: usize = 10_240;

pub fn kubeadm_control_plane(cluster: &Cluster, rendering: &Rendering, findings: &mut Findings) -> Option<String> {
    // An object's name has no capitals and no underscores.
    let name = format!("{}-fairlead", cluster.name.to_lowercase().replace('_', "-"));
    let mut secret = Secret { name, data: Map::new() };
    let spec = config_spec(cluster, rendering, &mut secret).map_err(|finding| findings.add(*finding)).ok()?;
    let control_plane = yaml_text::document(&json!({
        "apiVersion": "controlplane.cluster.x-k8s.io/v1beta2",
        "kind": "KubeadmControlPlane",
        "metadata": {"name": cluster.name},
        "spec": {"kubeadmConfigSpec": spec},
    }));
    if secret.data.is_empty() {
        return Some(control_plane);
    }
    let metadata = json!({"name": secret.name, "labels": {MANAGED_BY: "fairlead"}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": secret.data});
    Some(format!("{control_plane}---\n{}", yaml_text::document(&secret)))
}

/// Holds the files that have a password in them.
struct Secret {
    name: String,
    data: Map<String, Json>,
}

fn refusal(path: &str, message: String, hint: &str) -> Box<Finding> {
    invalid_value::RULE.finding(path, message, hint).into()
}

fn config_spec(cluster: &Cluster, rendering: &Rendering, secret: &mut Secret) -> Result<Json, Box<Finding>> {
    if !cluster.is_kubeadm() {
        return Err(refusal(
            "cluster.distribution",
            format!("a KubeadmControlPlane does not install {}", cluster.distribution),
            "Use `kubeadm`, or `--out DIR`.",
        ));
    }
    let servers = names_of(cluster.active_control_planes());
    if cluster.balancer.entry() == Entry::LocalProxy || cluster.placement().any(|host| !host.is_control_plane()) {
        let message = "this balancer runs on hosts that a KubeadmControlPlane does not make".into();
        return Err(refusal(
            "cluster.balancer.type",
            message,
            "Use `kube-vip`, or `keepalived` on the control-plane hosts.",
        ));
    }
    if cluster.has_proxy_beside {
        let message = "the nodes' own proxies are on machines that a KubeadmControlPlane does not make".into();
        return Err(refusal(
            "cluster.balancer.localProxy",
            message,
            "Leave it out here, and `apply` it once the machines run.",
        ));
    }
    let is_own = |file: &&Artifact| {
        file.kind == Kind::File
            && file.purpose != Purpose::CertificateNames
            && file.purpose != Purpose::BootstrapPod
            && file.hosts.overlaps(&servers)
    };
    let own_files: Vec<_> = rendering.artifacts.iter().filter(is_own).collect();
    let files =
        own_files.iter().map(|file| entry(file, file.hosts.covers(&servers), secret)).collect::<Result<Vec<_>, _>>()?;

    let (mut before, mut after) = (Vec::new(), Vec::new());
    if let Some((domain, vip)) =
        cluster.endpoint.domain.zip(cluster.vip()).filter(|_| !cluster.leaves_alone(Unmanaged::HostsFile))
    {
        before.push(format!("grep -qxF '{vip} {domain}' /etc/hosts || echo '{vip} {domain}' >> /etc/hosts"));
    }
    for step in rendering.steps.iter().filter(|step| step.phase == Phase::Joined) {
        if let Action::StartService { service } = &step.action {
            before.push(format!("systemctl enable {service} && systemctl restart {service}"));
        }
    }
    let pod = own_files.iter().find(|file| file.static_pod() == Some("kube-vip")).and_then(|file| file.path.as_ref());
    if let Some(pod) = pod.filter(|_| cluster.version().is_none_or(|version| version.is_at_least(1, 29))) {
        // sed's own temporary file would be in the manifests folder, where kubelet reads it as a pod.
        let swap = |from, to| {
            format!(
                "(umask 077; sed 's# path: /etc/kubernetes/{from}# path: /etc/kubernetes/{to}#' {pod} > /etc/kubernetes/kube-vip.new) && mv /etc/kubernetes/kube-vip.new {pod}"
            )
        };
        // Only the machine that runs `kubeadm init` has this file, and only it gets a super-admin.conf.
        let on_first = |command| format!("if [ -f /run/kubeadm/kubeadm.yaml ]; then {command}; fi");
        before.push(on_first(swap("admin.conf", "super-admin.conf")));
        after.push(on_first(swap("super-admin.conf", "admin.conf")));
    }
    let names = cluster.cert_names();
    let mut spec = json!({"files": files, "preKubeadmCommands": before, "postKubeadmCommands": after});
    if let Some(fields) = spec.as_object_mut() {
        // A list may not be present and empty.
        fields.retain(|_, list| list.as_array().is_some_and(|list| !list.is_empty()));
        fields.extend(
            (!names.is_empty()).then(|| ("clusterConfiguration".into(), json!({"apiServer": {"certSANs": names}}))),
        );
    }
    Ok(spec)
}

fn entry(file: &Artifact, is_shared: bool, secret: &mut Secret) -> Result<Json, Box<Finding>> {
    let path = file.path.as_deref().unwrap_or_default();
    if !is_shared {
        let message =
            format!("{path} differs between hosts, but one KubeadmControlPlane gives all its machines the same files");
        return Err(refusal("cluster.balancer", message, "Use one interface name, ARP mode and no `unicast`."));
    }
    let mut entry = json!({"path": path, "owner": "root:root", "permissions": file.mode, "content": file.content});
    // The user data is a Jinja template.
    if ["{{", "{%", "{#"].iter().any(|marker| file.content.contains(marker)) {
        entry["content"] = BASE64_STANDARD.encode(&file.content).into();
        entry["encoding"] = "base64".into();
    }
    if let Some(content) = entry.as_object_mut().filter(|_| file.secret).and_then(|entry| entry.shift_remove("content"))
    {
        let key = path.rsplit('/').next().unwrap_or(path);
        secret.data.insert(key.into(), content);
        entry["contentFrom"] = json!({"secret": {"name": secret.name, "key": key}});
    } else if entry["content"].as_str().is_some_and(|content| content.len() > LONGEST_FILE) {
        return Err(refusal(
            "cluster.balancer",
            format!("{path} is longer than the {LONGEST_FILE} characters that Cluster API allows"),
            "Shorten its template.",
        ));
    }
    Ok(entry)
}
