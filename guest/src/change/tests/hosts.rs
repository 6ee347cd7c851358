//! The files that hosts have as a plan goes on, for planning again from where it stopped.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::Response;
use crate::model::Distribution;
use crate::state::installed::Client;
use crate::state::{Action, RunKind, Step, Task, When};
use crate::values::HostName;

const ADMIN: &str = "/etc/kubernetes/admin.conf";

#[derive(Clone, PartialEq)]
pub struct Hosts {
    distribution: Distribution,
    pub files: BTreeMap<HostName, BTreeMap<String, String>>,
    cluster_info: String,
    kube_proxy: Option<String>,
    certificate_names: BTreeSet<String>,
    nodes: BTreeSet<HostName>,
    /// The services that have been stopped, the names that have been mapped, and the files that have been written, by host.
    owned: BTreeSet<(HostName, String)>,
    stopped: BTreeSet<(HostName, String)>,
    mapped: BTreeSet<(HostName, String)>,
    /// Whether an API server has got another address or port, which no file of the balancer shows.
    pub has_moved_server: bool,
}

fn kubeconfig(server: &str) -> String {
    json!({"clusters": [{"name": "own", "cluster": {"server": server}}]}).to_string()
}

impl Hosts {
    /// The machines of a rendering, before any has joined.
    pub fn bare(response: &Response) -> Self {
        let installed = response.installed.as_ref().unwrap();
        let url = [Client::ClusterInfo, Client::Joining]
            .iter()
            .find_map(|&client| installed.dial(client))
            .map(|dial| dial.url.clone());
        Self {
            distribution: installed.cluster.distribution,
            files: BTreeMap::new(),
            has_moved_server: false,
            cluster_info: url.unwrap_or_default(),
            kube_proxy: installed.dial(Client::ClusterInfo).map(|dial| dial.url.clone()),
            certificate_names: installed.cluster.certificate_names.iter().cloned().collect(),
            nodes: BTreeSet::new(),
            owned: BTreeSet::new(),
            stopped: BTreeSet::new(),
            mapped: BTreeSet::new(),
        }
    }

    /// A running cluster, once the plan of its `render` is done.
    pub fn installed(response: &Response) -> Self {
        let (installed, mut hosts) = (response.installed.as_ref().unwrap(), Self::bare(response));
        for host in installed.cluster.nodes.iter() {
            hosts.join(host, installed.cluster.server(host).is_some(), &hosts.cluster_info.clone());
        }
        hosts.follow(response, usize::MAX);
        hosts.files.retain(|host, _| installed.cluster.hosts().has(host));
        hosts
    }

    /// Carries out at most `budget` steps and tasks. Gives the number of those that it did.
    pub fn follow(&mut self, response: &Response, budget: usize) -> usize {
        let (cluster, mut done) = (response.installed.as_ref().map(|installed| &installed.cluster), 0);
        for run in response.runs.iter().flatten() {
            for host in run.hosts.iter() {
                let steps = match &run.kind {
                    RunKind::Script { phase, .. } => response
                        .plan
                        .iter()
                        .filter(|step| step.phase == *phase && step.hosts.has(host))
                        .map(Some)
                        .collect(),
                    _ => vec![None],
                };
                for step in steps {
                    if done == budget {
                        return done;
                    }
                    done += 1;
                    match (step, &run.kind) {
                        (Some(step), _) if self.holds(host, &step.when) => self.carry_out(host, step, response),
                        (None, RunKind::Manual { task: Task::Init | Task::Join, server, .. })
                            if self.holds(host, &run.when) =>
                        {
                            let url = server.clone().unwrap_or_else(|| self.cluster_info.clone());
                            self.join(host, cluster.unwrap().server(host).is_some(), &url);
                        }
                        (None, RunKind::Manual { task: Task::MoveServer, .. }) => self.has_moved_server = true,
                        (None, RunKind::Manual { task: Task::ReissueCertificates, .. }) => {
                            self.certificate_names.extend(cluster.unwrap().certificate_names.iter().cloned());
                        }
                        (None, RunKind::Manual { task: Task::DeleteNodes, command: Some(command), .. }) => {
                            let names = command.rsplit("--ignore-not-found").next().unwrap();
                            self.nodes.retain(|node| !names.split(' ').any(|name| name == &**node));
                        }
                        (None, RunKind::Manual { task: Task::Reset, .. }) => {
                            self.on(host)
                                .retain(|path, _| !path.starts_with("/etc/kubernetes/") && !path.contains("/rancher/"));
                        }
                        _ => {}
                    }
                }
            }
        }
        done
    }

    pub fn observed(&self) -> Json {
        json!({"files": self.files})
    }

    /// The files and the facts that the survey's script would report.
    pub fn survey<'n>(&self, hosts: impl Iterator<Item = &'n str>) -> [Json; 2] {
        let [mut all_files, mut all_facts] = [json!({}), json!({})];
        for host in hosts {
            let lines = |set: &BTreeSet<(HostName, String)>| -> String {
                set.iter().filter(|(own, _)| &**own == host).map(|(_, word)| format!("{word}\n")).collect()
            };
            let mut files = self.files.get(host).cloned().unwrap_or_default();
            files.entry("/etc/hosts".into()).or_default();
            files.insert("/var/lib/fairlead/names".into(), lines(&self.mapped));
            files.insert("/var/lib/fairlead/owned".into(), lines(&self.owned));
            let mut facts = json!({"stopped": lines(&self.stopped)});
            if files.contains_key(self.distribution.admin_kubeconfig) {
                let names = self.certificate_names.iter().map(|name| format!("DNS:{name},"));
                facts["certificate"] = format!("DNS:kubernetes,{}", names.collect::<String>()).into();
                facts["nodes"] = self.nodes.iter().map(|node| format!("node/{node}\n")).collect::<String>().into();
                if let Some(url) = &self.kube_proxy {
                    (facts["kube-proxy"], facts["cluster-info"]) =
                        (kubeconfig(url).into(), kubeconfig(&self.cluster_info).into());
                    files.insert("/etc/kubernetes/manifests/kube-apiserver.yaml".into(), String::new());
                }
            }
            (all_files[host], all_facts[host]) = (json!(files), facts);
        }
        [all_files, all_facts]
    }

    /// A file that is not as a fresh install leaves it.
    pub fn difference_from(&self, fresh: &Response) -> Option<String> {
        let wanted = Self::installed(fresh);
        let [own, wanted] = [self, &wanted].map(|hosts| hosts.of_members(fresh));
        own.symmetric_difference(&wanted)
            .map(|(_, path, _)| (*path).clone())
            .find(|path| !path.ends_with("zz-fairlead.yaml"))
    }

    /// The balancer's own files, `/etc/hosts` and the clients' settings of the hosts that are in a response's cluster.
    fn of_members(&self, response: &Response) -> BTreeSet<(&HostName, &String, &String)> {
        let members = response.installed.as_ref().unwrap().cluster.hosts();
        let files = self.files.iter().filter(|(host, _)| members.has(host));
        let files = files.flat_map(|(host, files)| files.iter().map(move |(path, text)| (host, path, text)));
        files.filter(|(.., text)| !text.is_empty()).collect()
    }

    fn on(&mut self, host: &HostName) -> &mut BTreeMap<String, String> {
        self.files.entry(host.clone()).or_insert_with(|| BTreeMap::from([("/etc/hosts".into(), String::new())]))
    }

    fn holds(&mut self, host: &HostName, when: &When) -> bool {
        match when {
            When::Joined { joined_file } => self.on(host).contains_key(joined_file),
            When::NotJoined { joined_file } => !self.on(host).contains_key(joined_file),
            _ => true,
        }
    }

    fn join(&mut self, host: &HostName, is_server: bool, url: &str) {
        let distribution = self.distribution;
        self.nodes.insert(host.clone());
        let files = self.on(host);
        files.insert(
            distribution.kubelet_kubeconfig.into(),
            if distribution.agent.is_none() { kubeconfig(url) } else { "{}".into() },
        );
        match &distribution.agent {
            None if is_server => files.insert(ADMIN.into(), kubeconfig(url)),
            Some(_) if is_server => files.insert(distribution.admin_kubeconfig.into(), "{}".into()),
            Some(agent) => files.insert(agent.config_file.into(), format!("server: {url}\n")),
            None => None,
        };
    }

    fn carry_out(&mut self, host: &HostName, step: &Step, response: &Response) {
        let mut map = |name: &str, line: String| {
            let text = self.on(host).entry("/etc/hosts".into()).or_default();
            *text = text
                .lines()
                .filter(|line| !line.ends_with(&format!(" {name}")))
                .map(|line| format!("{line}\n"))
                .collect::<String>()
                + &line;
        };
        match &step.action {
            Action::SetHostsEntry { name, address, .. } => {
                map(name, format!("{address} {name}\n"));
                self.mapped.insert((host.clone(), name.clone()));
            }
            Action::StopService { service } => drop(self.stopped.insert((host.clone(), service.clone()))),
            Action::StartService { service } => drop(self.stopped.remove(&(host.clone(), service.clone()))),
            Action::SetKubeProxyServer { server, .. } => self.kube_proxy = Some(server.clone()),
            Action::RemoveHostsEntry { name } => map(name, String::new()),
            Action::WriteFile { artifact, path, .. } => {
                let file = response.artifacts.iter().find(|file| file.id == *artifact).unwrap();
                self.on(host).insert(path.clone(), file.content.clone());
                self.owned.insert((host.clone(), format!("{}  {path}", file.sha256)));
            }
            Action::RemoveFile { path } => drop(self.on(host).remove(path)),
            Action::SetKubeconfigServer { path, server } => {
                drop(self.on(host).insert(path.clone(), kubeconfig(server)))
            }
            Action::SetAgentServer { server, config_file, .. } => {
                drop(self.on(host).insert(config_file.clone(), format!("server: {server}\n")))
            }
            Action::SetClusterEndpoint { server, .. } => self.cluster_info.clone_from(server),
            _ => {}
        }
    }
}
