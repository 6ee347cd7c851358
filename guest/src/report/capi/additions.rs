//! What each machine of a control plane needs for the balancer: files, commands and names in its certificate.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json, json};

use crate::findings::Finding;
use crate::findings::input::invalid_value;
use crate::job::Rendering;
use crate::model::{Cluster, Unmanaged, names_of};
use crate::read::cluster_api::{COMMAND_MARK, Variables};
use crate::rules::hosts::has_no_machines_yet;
use crate::state::{Action, Artifact, Kind, MANAGED_BY, Phase, Purpose};

/// Cluster API refuses a longer `content`.
const LONGEST_FILE: usize = 10_240;
/// cloud-init has this file only on the machine that runs `kubeadm init`. Ignition has one name for both configs.
const IS_FIRST: &str = "{ [ -f /run/kubeadm/kubeadm.yaml ] || grep -qs '^kind: InitConfiguration' /etc/kubeadm.yml; }";
/// kubeadm makes `super-admin.conf` from 1.29 on. It is asked, since the object's version changes without fairlead.
const IS_OLD: &str = "kubeadm version -o short | grep -Eq '^v1[.](1.|2[0-8])[.]'";

#[derive(Default)]
pub struct Additions {
    pub files: Vec<Json>,
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub names: Vec<String>,
    /// The path and the text of kube-vip's pod.
    pub pod: Option<(String, String)>,
    pub secret_name: String,
    /// The files that have a password in them.
    pub secret_data: Map<String, Json>,
}

fn refusal(path: &str, message: String, hint: &str) -> Box<Finding> {
    invalid_value::RULE.finding(path, message, hint).into()
}

impl Additions {
    pub fn of(
        cluster: &Cluster,
        rendering: &Rendering,
        variables: &Variables,
        secret_name: String,
    ) -> Result<Self, Box<Finding>> {
        let names = cluster.cert_names().iter().map(|name| variables.restore(name)).collect();
        let mut this = Self { names, secret_name, ..Self::default() };
        let servers = names_of(cluster.active_control_planes());
        let is_own = |file: &&Artifact| {
            file.kind == Kind::File
                && !matches!(file.purpose, Purpose::CertificateNames | Purpose::BootstrapPod)
                && file.hosts.overlaps(&servers)
        };
        for file in rendering.artifacts.iter().filter(is_own) {
            let path = file.path.as_deref().unwrap_or_default();
            if !file.hosts.covers(&servers) {
                let message = format!(
                    "{path} differs between hosts, but one KubeadmControlPlane gives all its machines the same files"
                );
                return Err(refusal("cluster.balancer", message, "Use one interface name, ARP mode and no `unicast`."));
            }
            let mut text = file.content.clone();
            if file.purpose == Purpose::CheckScript && has_no_machines_yet(cluster) {
                text += &check_of_own_server(cluster);
            }
            this.add_file(file, path, &text, variables)?;
            if file.static_pod() == Some("kube-vip") {
                this.pod = Some((path.into(), variables.restore(&text)));
            }
        }

        if let Some((domain, vip)) =
            cluster.endpoint.domain.zip(cluster.vip()).filter(|_| !cluster.leaves_alone(Unmanaged::HostsFile))
        {
            this.before.push(format!("grep -qxF '{vip} {domain}' /etc/hosts || echo '{vip} {domain}' >> /etc/hosts"));
        }
        for step in rendering.steps.iter().filter(|step| step.phase == Phase::Joined) {
            if let Action::StartService { service } = &step.action {
                this.before.push(format!("systemctl enable {service} && systemctl restart {service}"));
            }
        }
        this.switch_kubeconfig()?;
        for command in this.before.iter_mut().chain(&mut this.after) {
            *command = variables.restore(command) + COMMAND_MARK;
        }
        Ok(this)
    }

    /// `kubeadm init` needs the VIP before `admin.conf` has any rights.
    fn switch_kubeconfig(&mut self) -> Result<(), Box<Finding>> {
        let Some((pod, text)) = &self.pod else { return Ok(()) };
        let [admin, super_admin] = ["admin", "super-admin"].map(|name| format!(" path: /etc/kubernetes/{name}.conf"));
        if !text.contains(&admin) {
            let message = format!("kube-vip's pod has no line `{}`, which the first machine must change", admin.trim());
            return Err(refusal("templates", message, "Keep the built-in template's volume `kubeconfig`."));
        }
        // sed's own temporary file would be in the manifests folder, where kubelet reads it as a pod.
        let swap = |from, to| {
            format!(
                "(umask 077; sed 's#{from}#{to}#' {pod} > /etc/kubernetes/kube-vip.new) && mv /etc/kubernetes/kube-vip.new {pod}"
            )
        };
        self.before.push(format!("if {IS_FIRST} && ! {IS_OLD}; then {}; fi", swap(&admin, &super_admin)));
        self.after.push(format!("if grep -q '{super_admin}' {pod}; then {}; fi", swap(&super_admin, &admin)));
        Ok(())
    }

    fn add_file(&mut self, file: &Artifact, path: &str, text: &str, variables: &Variables) -> Result<(), Box<Finding>> {
        let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        // cloud-init reads the user data as a Jinja template, and clusterctl may read the object as one of its own.
        let (has_jinja, has_dollars) = (has_any(&["{{", "{%", "{#"]), has_any(&["${", "$$"]));
        let has_variables = variables.restore(text) != text;
        let (content, encoding) = match (has_jinja, has_dollars, has_variables) {
            (true, _, true) => {
                let message =
                    format!("{path} has a variable for clusterctl, and text that cloud-init would take for Jinja");
                return Err(refusal(
                    "cluster.balancer",
                    message,
                    "Write the variable's value, or do without `{{`, `{%` and `{#`.",
                ));
            }
            (false, true, true) => (variables.restore(&text.replace('$', "$$")), None),
            (false, false, _) => (variables.restore(text), None),
            (.., false) => (BASE64_STANDARD.encode(text), Some("base64")),
        };
        let mut entry = json!({"path": path, "owner": "root:root", "permissions": file.mode});
        if file.secret || variables.hide_password_in(text) {
            let key = path.rsplit('/').next().unwrap_or(path);
            self.secret_data.insert(key.into(), content.into());
            entry["contentFrom"] = json!({"secret": {"name": self.secret_name, "key": key}});
        } else if content.len() > LONGEST_FILE {
            let message = format!("{path} is longer than the {LONGEST_FILE} characters that Cluster API allows");
            return Err(refusal("cluster.balancer", message, "Shorten its template."));
        } else {
            entry["content"] = content.into();
        }
        encoding.inspect(|encoding| entry["encoding"] = json!(encoding));
        self.files.push(entry);
        Ok(())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(|file| file["path"].as_str())
    }

    /// `clusterctl move` takes along only the Secrets that have its label or an owner.
    pub fn secret(&self, namespace: Option<&str>) -> Option<Json> {
        let labels = json!({MANAGED_BY: "fairlead", "clusterctl.cluster.x-k8s.io/move": ""});
        let mut metadata = json!({"name": self.secret_name, "labels": labels});
        namespace.inspect(|namespace| metadata["namespace"] = json!(namespace));
        (!self.secret_data.is_empty()).then(
            || json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": self.secret_data}),
        )
    }
}

/// A haproxy that knows only its own machine's API server cannot serve without it.
fn check_of_own_server(cluster: &Cluster) -> String {
    format!(
        "# haproxy knows no other API server than this machine's. One that wants credentials is taken to be ready.\n\
         curl --silent --insecure --noproxy '*' --max-time 1 --output /dev/null --write-out '%{{http_code}}' \\\n    \
         https://127.0.0.1:{}/readyz | grep -Eqx '200|401|403'\n",
        cluster.api_port
    )
}
