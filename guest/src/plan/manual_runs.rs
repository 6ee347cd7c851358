//! The parts of a job that fairlead leaves to a person or an installer.

use serde::Serialize;

use super::{Run, RunKind};
use crate::model::{Cluster, Entry, Host, State, names_of};
use crate::state::When;
use crate::values::{HostSet, url};
use crate::words::some_of;

/// What a manual run is for.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// Create the machines from their user data.
    Boot,
    /// Give the API servers certificates that name the endpoint.
    ReissueCertificates,
    ChangeDns,
    /// Start the cluster on its first server.
    Init,
    /// Print the shell variables that the commands of the following `join` runs use.
    Invite,
    Join,
    /// Take Kubernetes off a host.
    Reset,
    /// Delete the Node objects of hosts that were reset.
    DeleteNodes,
    /// Tell the clients that no script reaches of a new endpoint.
    UpdateClients,
}

/// What the job starts from.
pub enum Situation {
    /// Anything: the hosts may be new, or members of a running cluster.
    Install,
    Change {
        /// Hosts that have yet to join.
        newcomers: HostSet,
        /// Those of them that are workers now.
        promoted: HostSet,
        /// Hosts that have become `absent`.
        retired: HostSet,
        /// The names that the certificates lack.
        new_names: Vec<String>,
        endpoint_moves: bool,
    },
    Removal,
}

#[derive(Default)]
pub struct ManualRuns {
    /// Before `prepare`.
    pub first: Vec<Run>,
    /// Between `prepare` and `joined`.
    pub joining: Vec<Run>,
    /// After `finish`.
    pub last: Vec<Run>,
}

impl ManualRuns {
    pub fn new(cluster: &Cluster, situation: &Situation) -> Self {
        let mut manual_runs = Self::default();
        match situation {
            Situation::Removal => {}
            Situation::Install => {
                let (is_new, is_on_hosts) = (cluster.init_host().is_some(), cluster.balancer.entry().is_on_hosts());
                manual_runs.first.extend(boot(cluster, &names_of(cluster.present())));
                if is_on_hosts && !is_new {
                    manual_runs.first.extend(reissue(cluster, &cluster.required_cert_names(), &HostSet::default()));
                }
                manual_runs.joining.extend(change_dns(cluster));
                manual_runs.joining.extend(init(cluster));
                if is_on_hosts || is_new {
                    let first_server = names_of(cluster.first_server());
                    manual_runs.joining.extend(join(cluster, &cluster.node_names().without(&first_server)));
                }
                let absent = names_of(cluster.hosts.iter().filter(|host| host.state == State::Absent));
                manual_runs.last.extend(reset(cluster, &absent, &HostSet::default()));
            }
            Situation::Change { newcomers, promoted, retired, new_names, endpoint_moves } => {
                manual_runs.first.extend(boot(cluster, &newcomers.without(promoted)));
                manual_runs.first.extend(reissue(cluster, new_names, newcomers));
                manual_runs.joining.extend(change_dns(cluster).filter(|_| *endpoint_moves));
                manual_runs.joining.extend(reset(cluster, promoted, newcomers));
                manual_runs.joining.extend(join(cluster, &newcomers.intersection(cluster.node_names())));
                manual_runs.last.extend(reset(cluster, retired, newcomers));
                manual_runs.last.extend(update_clients(cluster).filter(|_| *endpoint_moves));
            }
        }
        manual_runs
    }

    pub fn keep_only(&mut self, host: &str) {
        for runs in [&mut self.first, &mut self.joining, &mut self.last] {
            runs.retain_mut(|run| run.hosts.narrow_to(host));
        }
    }
}

fn manual(task: Task, hosts: HostSet, command: Option<String>, why: impl Into<String>) -> Run {
    Run::new(RunKind::Manual { task, command, why: why.into() }, hosts)
}

fn boot(cluster: &Cluster, hosts: &HostSet) -> Option<Run> {
    let why = "Create each machine that does not exist yet, with its user data.";
    (cluster.stated.cloud_init.is_some() && !hosts.is_empty()).then(|| manual(Task::Boot, hosts.clone(), None, why))
}

/// A server that is in the cluster already, and so can run `kubeadm` or `kubectl` for the others.
fn member<'c>(cluster: &'c Cluster, newcomers: &HostSet) -> Option<&'c Host<'c>> {
    cluster.first_server().into_iter().chain(cluster.active_control_planes()).find(|host| !newcomers.has(host.name))
}

fn reissue(cluster: &Cluster, names: &[String], newcomers: &HostSet) -> Option<Run> {
    // It keeps every name that the certificate has, and replaces nothing unless kubeadm succeeds.
    const KUBEADM: &str = r#"pki=/etc/kubernetes/pki new=$(mktemp -d) &&
names=$(openssl x509 -in $pki/apiserver.crt -noout -ext subjectAltName) &&
names=$(echo "$names" | sed '1d; s/ //g; s/DNS://g; s/IPAddress://g') &&
ln -s $pki/ca.crt $pki/ca.key "$new" &&
kubeadm init phase certs apiserver --cert-dir "$new" --kubernetes-version "$(kubeadm version -o short)" \
  --apiserver-cert-extra-sans "$names,NAMES" &&
mv -b "$new"/apiserver.* $pki && rm -r "$new""#;
    let hosts = names_of(cluster.control_planes()).without(newcomers);
    let scripts_do_it = !cluster.is_kubeadm() && cluster.balancer.entry().is_on_hosts();
    if names.is_empty() || hosts.is_empty() || scripts_do_it {
        return None;
    }
    let needs =
        format!("The API server's certificate must name {}. Skip a server where it does.", some_of(names, usize::MAX));
    let (command, how) = if cluster.is_kubeadm() {
        (
            Some(KUBEADM.replace("NAMES", &names.join(","))),
            "Add the names to `certSANs` in the ConfigMap `kubeadm-config` too.",
        )
    } else {
        (None, "Add the names to its `tls-san`, and restart it.")
    };
    let run = manual(Task::ReissueCertificates, hosts, command, format!("{needs} {how}")).one_at_a_time();
    Some(Run { when: When::joined(cluster), ..run })
}

fn change_dns(cluster: &Cluster) -> Option<Run> {
    let entry = cluster.balancer.entry();
    let domain = cluster.endpoint.domain.filter(|_| entry != Entry::LocalProxy)?;
    let address = cluster.balancer.address(cluster).map_or("the balancer's address".into(), |ip| ip.to_string());
    let who = if entry.is_on_hosts() { "Only clients outside the cluster need this" } else { "The nodes need this" };
    Some(manual(Task::ChangeDns, HostSet::default(), None, format!("Make {domain} resolve to {address}. {who}.")))
}

fn update_clients(cluster: &Cluster) -> Option<Run> {
    let maps = if cluster.is_kubeadm() { ", and into the ConfigMaps `cluster-info` and `kubeadm-config`" } else { "" };
    let why = format!("Put {} into the kubeconfigs of people and programs{maps}.", cluster.url()?);
    Some(manual(Task::UpdateClients, HostSet::default(), None, why))
}

fn init(cluster: &Cluster) -> Option<Run> {
    let (host, distribution) = (cluster.init_host()?, cluster.distribution);
    let (command, mut why) = if cluster.is_kubeadm() {
        let why = format!(
            "Start the cluster. Give kubeadm your own settings in the `extra` block of the template `kubeadm.yaml`, \
             among them `localAPIEndpoint`, unless the default route's address and port 6443 are right. This job needs port {}.",
            cluster.api_port
        );
        (format!("kubeadm init --config {} --upload-certs", distribution.certificate_names_file()), why)
    } else {
        let setting = distribution.agent.as_ref().and_then(|agent| agent.first_server_setting);
        let first = setting.map(|setting| format!(", with `{setting}` in its config")).unwrap_or_default();
        (format!("systemctl enable --now {}", distribution.server_service), format!("Start the first server{first}."))
    };
    if !cluster.balancer.entry().is_on_hosts() {
        why += " No script delivers the file of certificate names: copy it to the host first.";
    }
    Some(Run { when: When::not_joined(cluster), ..manual(Task::Init, HostSet::one(host.name), Some(command), why) })
}

fn join(cluster: &Cluster, hosts: &HostSet) -> Vec<Run> {
    let Some(inviter) = member(cluster, hosts).filter(|_| !hosts.is_empty()) else { return Vec::new() };
    let servers = || cluster.control_planes().filter(|host| hosts.has(host.name));
    let workers = hosts.without(&names_of(servers()));
    let run = |hosts, command: String, why: &str| Run {
        when: When::not_joined(cluster),
        ..manual(Task::Join, hosts, Some(command), why)
    };
    let mut runs = Vec::new();
    if cluster.is_kubeadm() {
        let mut command = String::from(r#"echo "JOIN='$(kubeadm token create --print-join-command)'""#);
        if servers().next().is_some() {
            command += "\necho \"CERTIFICATE_KEY=$(kubeadm init phase upload-certs --upload-certs | tail -n 1)\"";
        }
        let why = "Set the variables that this prints in the shell of each join below. Skip it if all have joined.";
        runs.push(manual(Task::Invite, HostSet::one(inviter.name), Some(command), why));
        for host in servers() {
            let address = host.bind_address().or(host.ip()).map(|ip| format!(" --apiserver-advertise-address {ip}"));
            let command = format!(
                r#"${{JOIN:?}} --control-plane --certificate-key "$CERTIFICATE_KEY" --apiserver-bind-port {}{}"#,
                cluster.api_port,
                address.unwrap_or_default()
            );
            runs.push(run(HostSet::one(host.name), command, "Join as a server."));
        }
        runs.push(run(workers, "${JOIN:?}".into(), "Join as a worker."));
    } else {
        let why = format!("Join, with the cluster's token and `server: {}` in its config.", join_url(cluster, inviter));
        let services = [cluster.distribution.server_service, cluster.distribution.worker_services[0]];
        let [start_server, start_worker] = services.map(|service| format!("systemctl enable --now {service}"));
        runs.extend([run(names_of(servers()), start_server, &why).one_at_a_time(), run(workers, start_worker, &why)]);
    }
    runs.retain(|run| !run.hosts.is_empty());
    runs
}

/// Where a k3s or RKE2 node registers. It has no local proxy until it has.
pub fn join_url(cluster: &Cluster, inviter: &Host) -> String {
    let (host, port) = match cluster.dialled_host().filter(|_| cluster.balancer.entry() != Entry::LocalProxy) {
        Some(host) => (host, cluster.endpoint.port),
        None => (inviter.ip().map_or(inviter.name.to_string(), |ip| ip.to_string()), cluster.api_port),
    };
    url(host, cluster.distribution.supervisor.map_or(port, |supervisor| supervisor.port))
}

fn reset(cluster: &Cluster, hosts: &HostSet, newcomers: &HostSet) -> Vec<Run> {
    let nodes = hosts.filter(|name| cluster.host(name).is_some_and(Host::is_node));
    let Some(server) = member(cluster, newcomers).filter(|_| !nodes.is_empty()) else { return Vec::new() };
    let command = cluster.distribution.reset_command;
    let why =
        "Take the host out of the cluster. This ends its pods and wipes its etcd member, so drain the node first.";
    let names: Vec<_> = nodes.iter().map(|name| name.to_lowercase()).collect();
    let delete = format!(
        "kubectl --kubeconfig {} delete node --ignore-not-found {}",
        cluster.distribution.admin_kubeconfig,
        names.join(" ")
    );
    let reset =
        Run { when: When::joined(cluster), ..manual(Task::Reset, nodes, Some(command.into()), why).one_at_a_time() };
    let delete = |why| manual(Task::DeleteNodes, HostSet::one(server.name), Some(delete), why);
    if cluster.is_kubeadm() {
        vec![reset, delete("A reset leaves the Node object behind.")]
    } else {
        vec![delete("Drain the node first. Only this takes a server out of etcd, and it needs the quorum."), reset]
    }
}
