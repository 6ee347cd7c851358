//! Which function of the runtime carries out an action, and with what arguments.

use std::collections::BTreeSet;

use serde_json::json;

use crate::order::IntoOrdered;
use crate::plan::duties;
use crate::state::{Action, Artifact, Condition, Container, ExpectedFile, ObjectRef, Step};
use crate::values::{Mode, socket, split_url};

/// How much of the machine a call needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only files, so it works under `FAIRLEAD_ROOT`.
    Files,
    /// It changes the running machine or the cluster.
    Live,
    /// It asks the running machine or the network, and changes nothing.
    Probe,
}

pub struct Call<'a> {
    pub function: &'static str,
    pub arguments: Vec<String>,
    pub reach: Reach,
    /// The text that a last argument must print.
    pub content: Option<&'a str>,
    /// What the caller is to do. The function is then only asked whether it would change anything.
    pub duty: Option<String>,
}

impl<'a> Call<'a> {
    /// The call for one of `steps`, or none if it needs credentials that no host has.
    pub fn of(step: &Step, steps: &[&Step], artifacts: &'a [Artifact]) -> Option<Self> {
        use Reach::{Files, Live, Probe};
        if !step.runs_on_hosts() {
            return None;
        }
        Some(match &step.action {
            Action::MakeDir { path, mode } => Self::new(Files, "make_dir", [path, &octal(*mode)]),
            Action::WriteFile { artifact, path, mode } => Self {
                content: Some(content(artifacts, artifact)?),
                ..Self::new(Files, "write_file", [path, &octal(*mode)])
            },
            Action::RemoveFile { path } => Self::new(Files, "remove_file", [path]),
            Action::PutBack { resume } => {
                Self::new(Files, "put_back_originals", [if *resume { "resume" } else { "rest" }])
            }
            Action::CheckObjectsFree { objects, claimed_file, kubeconfig } => {
                Self::new(Probe, "check_objects_free", [kubeconfig, claimed_file])
                    .and(objects.iter().flat_map(kubectl_words))
            }
            Action::PullImage { image } => {
                Self::new(Live, "pull_image", [image]).and(files_naming(image, steps, artifacts))
            }
            Action::InstallPackages { packages } => Self::new(Live, "install_packages", packages),
            Action::Wait(condition) => Self::wait(condition)?,
            Action::CheckAddressFree { address, holders, claimed_file } => {
                Self::new(Probe, "check_address_free", [&address.to_string(), claimed_file]).and(holders)
            }
            Action::CheckInterface { interface } => Self::new(Probe, "check_interface", [interface]),
            Action::CheckPortsFree { sockets, service } => {
                Self::new(Probe, "check_ports_free", [service.as_deref().unwrap_or_default()]).and(sockets)
            }
            Action::CheckPackage { package, minimum_version } => {
                Self::new(Probe, "check_package", [package, minimum_version])
            }
            Action::CheckSelinux { boolean } => Self::new(Probe, "check_selinux", [boolean]),
            Action::CheckNoProxy { url, service } => Self::new(Probe, "check_no_proxy", [service, url]),
            Action::CheckKeepalivedConfig { path } => Self::new(Probe, "check_keepalived_config", [path]),
            Action::StartSpareProxy { artifact, path, spare_path, mode, container } => Self {
                content: Some(content(artifacts, artifact)?),
                ..Self::on(container, Live, "start_spare_proxy").and([path, spare_path, &octal(*mode)])
            },
            Action::CheckProxyConfig { artifact, path, mode, mount_path, container } => Self {
                content: Some(content(artifacts, artifact)?),
                ..Self::on(container, Probe, "check_proxy_config").and([path, mount_path, &octal(*mode)])
            },
            Action::ReloadProxy { container, url, config_id, settings_id, routes } => {
                let servers = routes.iter().flat_map(|route| {
                    let weighted = route.active.iter().map(|ip| (ip, 1)).chain(route.draining.iter().map(|ip| (ip, 0)));
                    weighted.map(|(ip, weight)| format!("{},{ip},{weight}", route.name))
                });
                let settings_id = settings_id.as_deref().unwrap_or_default();
                Self::on(container, Live, "reload_proxy").and([&**url, config_id, settings_id]).and(servers)
            }
            Action::SetKubeconfigServer { path, server } => Self::new(Files, "set_kubeconfig_server", [path, server]),
            Action::SetAgentServer { server, services, variable, config_file } => {
                Self::new(Files, "set_agent_server", [server, variable, config_file]).and(services)
            }
            Action::SetHostsEntry { name, address, candidates } if candidates.is_empty() => {
                Self::new(Files, "set_hosts_entry", [name]).and([address])
            }
            Action::SetHostsEntry { name, address, candidates } => {
                Self::new(Files, "map_to_answering", [name]).and([address]).and(candidates)
            }
            Action::CheckState { files, kubeconfig, servers, name, addresses } => {
                let addresses: Vec<_> = addresses.iter().map(ToString::to_string).collect();
                let [kubeconfig, name] = [kubeconfig, name].map(|text| text.clone().unwrap_or_default());
                let words = |file: &ExpectedFile| {
                    let missing = if file.may_be_missing { " none" } else { "" };
                    [file.path.clone(), (file.versions.join(" ") + missing).trim().into()]
                };
                Self::new(Files, "check_state", [kubeconfig, servers.join(" "), name, addresses.join(" ")])
                    .and(files.iter().flat_map(words))
            }
            Action::CheckNoRival { paths } => Self::new(Files, "check_no_rival", paths),
            Action::SetNetworkPluginServer { server, from, mark, kubeconfig } => {
                Self::new(Live, "set_network_plugin_server", [kubeconfig, server, mark, &from.join(" ")])
            }
            Action::SetClusterEndpoint { server, kubeconfig } => {
                Self::new(Live, "set_cluster_endpoint", [kubeconfig, server])
            }
            Action::AwaitDuty { edit } => {
                let test = match &**edit {
                    Action::SetHostsEntry { name, address, candidates } => {
                        let others = candidates.iter().map(|socket| split_url(socket).0);
                        Self::new(Files, "expect_hosts_entry", [name]).and([address]).and(others)
                    }
                    Action::RemoveHostsEntry { name } => Self::new(Files, "expect_hosts_entry", [name]),
                    edit => Self::of(&Step { action: edit.clone(), ..step.clone() }, steps, artifacts)?,
                };
                Self { duty: duties::of(step).map(|duty| duty.why), ..test }
            }
            Action::RemoveHostsEntry { name } => Self::new(Files, "set_hosts_entry", [name]),
            Action::SetKubeProxyServer { server, kubeconfig } => {
                Self::new(Live, "set_kube_proxy_server", [kubeconfig, server])
            }
            Action::StartService { service } => Self::new(Live, "start_service", [service]),
            Action::RestartService { service, unless_serving: Some(served), .. } => {
                Self::new(Live, "restart_for_names", [service, &served.kubeconfig, &served.connect_to])
                    .and(&served.names)
            }
            Action::RestartService { service, alternatives, reload, .. } => {
                let verb = if *reload { "reload" } else { "restart" };
                Self::new(Live, "restart_service", [verb, service]).and(alternatives)
            }
            Action::StopService { service } => Self::new(Live, "stop_service", [service]),
            Action::RestartContainer { container } => Self::new(Live, "restart_container", [container]),
            Action::RemoveAddress { address } => Self::new(Live, "remove_address", [address]),
            Action::Delete { objects, kubeconfig } => {
                Self::new(Live, "delete_objects", [kubeconfig.as_ref()?]).and(objects.iter().flat_map(kubectl_words))
            }
            Action::Label { objects, labels, kubeconfig } => {
                let patch = json!({"metadata": {"labels": labels}}).to_string();
                Self::new(Live, "label_objects", [kubeconfig.as_ref()?, &patch])
                    .and(objects.iter().flat_map(kubectl_words))
            }
            Action::Apply { .. } | Action::HttpRequest { .. } => return None,
        })
    }

    fn wait(condition: &Condition) -> Option<Self> {
        Some(match condition {
            Condition::Api { url, connect_to, kubeconfig } => {
                let (host, port, path) = split_url(url);
                let address = connect_to.clone().unwrap_or_else(|| socket(host, port));
                Self::new(Reach::Probe, "wait_api", [kubeconfig, url, host, &address, path])
            }
            Condition::Http { url, contains } => Self::new(Reach::Probe, "wait_http", [url, contains]),
            Condition::Answer { url } => Self::new(Reach::Probe, "wait_for_cluster", [url]),
            Condition::ContainerRunning { container, seconds } => {
                Self::on(container, Reach::Probe, "wait_container_running").and([seconds])
            }
            Condition::ContainerStopped { container } => Self::new(Reach::Probe, "wait_container_stopped", [container]),
            Condition::ServiceRunning { service, seconds } => {
                Self::new(Reach::Probe, "wait_service_running", [service]).and([seconds])
            }
            Condition::Program { path } => Self::new(Reach::Probe, "wait_program", [path]),
            Condition::Rollout { daemon_sets, manifest_id, kubeconfig } => {
                Self::new(Reach::Probe, "wait_rollout", [kubeconfig, manifest_id]).and(daemon_sets)
            }
            Condition::RenderAgain { .. } => return None,
        })
    }

    fn new(reach: Reach, function: &'static str, arguments: impl IntoIterator<Item: ToString>) -> Self {
        Self { function, arguments: Vec::new(), reach, content: None, duty: None }.and(arguments)
    }

    fn on(container: &Container, reach: Reach, function: &'static str) -> Self {
        Self::new(reach, function, [&container.name, container.manifest_id.as_deref().unwrap_or_default()])
    }

    fn and(mut self, arguments: impl IntoIterator<Item: ToString>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.to_string()));
        self
    }
}

/// The function that fails unless the host has the tools for one of `steps`.
pub fn tool_check(step: &Step, steps: &[&Step]) -> Option<&'static str> {
    let installs_curl = steps.iter().any(|other| {
        other.phase == step.phase
            && matches!(&other.action, Action::InstallPackages { packages } if packages.iter().any(|name| name == "curl"))
    });
    Some(match &step.action {
        Action::Wait(Condition::Http { .. }) if !installs_curl => "need_http_client",
        Action::Wait(Condition::Api { .. }) if !installs_curl => "need_api_client",
        Action::Wait(Condition::ContainerRunning { .. }) | Action::ReloadProxy { .. } => "need_runtime",
        Action::Wait(Condition::ContainerStopped { .. }) | Action::RestartContainer { .. } => {
            "need_runtime_if_pods_run"
        }
        Action::StartService { .. } | Action::RestartService { .. } | Action::StopService { .. } => "need_systemctl",
        Action::Wait(Condition::Answer { .. }) => "need_curl",
        Action::RemoveAddress { .. } => "need_ip",
        Action::SetKubeProxyServer { .. }
        | Action::SetNetworkPluginServer { .. }
        | Action::SetClusterEndpoint { .. }
        | Action::Delete { .. }
        | Action::Label { .. }
        | Action::Wait(Condition::Rollout { .. }) => "need_kubectl",
        _ => return None,
    })
}

fn content<'a>(artifacts: &'a [Artifact], id: &str) -> Option<&'a str> {
    artifacts.iter().find(|artifact| artifact.id == id).map(|artifact| &*artifact.content)
}

/// The paths to which `steps` write a text that holds `image`.
fn files_naming<'a>(image: &str, steps: &[&'a Step], artifacts: &[Artifact]) -> BTreeSet<&'a String> {
    let path_if_named = |step: &&'a Step| match &step.action {
        Action::WriteFile { artifact, path, .. } => content(artifacts, artifact)?.contains(image).then_some(path),
        _ => None,
    };
    steps.iter().filter_map(path_if_named).into_set()
}

/// A mode as `stat` prints it.
fn octal(mode: Mode) -> String {
    format!("{:o}", mode.0)
}

/// An object's namespace, and its name with the kind and group in front.
fn kubectl_words(object: &ObjectRef) -> [String; 2] {
    let ObjectRef { api_version, kind, namespace, name } = object;
    let group = api_version.split_once('/').map(|(group, version)| format!(".{version}.{group}"));
    [namespace.clone().unwrap_or_default(), format!("{kind}{}/{name}", group.unwrap_or_default())]
}
