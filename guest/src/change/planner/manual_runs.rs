//! The parts of a job that fairlead leaves to a person or an installer.

use crate::model::Entry;
use crate::state::{ApiServer, Entrance, Members, Run, RunKind, Task, When};
use crate::values::{HostName, HostSet};
use crate::words::some_of;

fn manual(task: Task, hosts: HostSet, command: Option<String>, why: impl Into<String>) -> Run {
    Run::new(RunKind::Manual { task, command, server: None, why: why.into(), is_advice: false }, hosts)
}

pub fn boot(hosts: HostSet) -> Option<Run> {
    let why = "Create each machine that does not exist yet, with its user data. Such a machine runs its own steps of a first \
        install, before and after it joins. Once you run a script on it, it leaves all the rest to you.";
    (!hosts.is_empty()).then(|| manual(Task::Boot, hosts, None, why))
}

pub fn reissue(cluster: &Members, names: &[String], hosts: HostSet) -> Option<Run> {
    // It keeps every name that the certificate has, and replaces nothing unless kubeadm succeeds.
    const KUBEADM: &str = r#"pki=/etc/kubernetes/pki new=$(mktemp -d) &&
names=$(openssl x509 -in $pki/apiserver.crt -noout -ext subjectAltName) &&
names=$(echo "$names" | sed '1d; s/ //g; s/DNS://g; s/IPAddress://g') &&
ln -s $pki/ca.crt $pki/ca.key "$new" &&
kubeadm init phase certs apiserver --cert-dir "$new" --kubernetes-version "$(kubeadm version -o short)" \
  --apiserver-cert-extra-sans "$names,NAMES" &&
mv -b "$new"/apiserver.* $pki && rm -r "$new""#;
    if names.is_empty() || hosts.is_empty() {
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
    Some(Run { when: When::joined(cluster.distribution), ..run })
}

pub fn change_dns(entrance: &Entrance) -> Option<Run> {
    let domain = entrance.domain.as_ref().filter(|_| entrance.kind != Entry::LocalProxy)?;
    let address = entrance.address.map_or("the balancer's address".into(), |ip| ip.to_string());
    let who =
        if entrance.kind.is_on_hosts() { "Only clients outside the cluster need this" } else { "The nodes need this" };
    Some(manual(Task::ChangeDns, HostSet::default(), None, format!("Make {domain} resolve to {address}. {who}.")))
}

pub fn update_clients(entrance: &Entrance) -> Option<Run> {
    let why = match entrance.url.as_ref()? {
        _ if entrance.kind == Entry::LocalProxy => {
            "The new balancer serves only the nodes. Point the kubeconfigs of people and programs at an API server's own address.".into()
        }
        url => format!("Put {url} into the kubeconfigs of people and programs."),
    };
    Some(manual(Task::UpdateClients, HostSet::default(), None, why))
}

pub fn provide_endpoint(entrance: &Entrance) -> Run {
    let url = entrance.url.as_deref().unwrap_or_default();
    manual(
        Task::ProvideEndpoint,
        HostSet::default(),
        None,
        format!("Make your own balancer lead from {url} to the API servers."),
    )
}

pub fn release_endpoint(entrance: &Entrance) -> Run {
    let address = entrance.address.map_or("its address".into(), |ip| ip.to_string());
    let why = format!("Make your own balancer give {address} up. The nodes no longer use it.");
    manual(Task::ReleaseEndpoint, HostSet::default(), None, why)
}

pub fn move_server(server: &ApiServer) -> Run {
    let place = server.url().unwrap_or_else(|| format!("port {}", server.port));
    let why = format!(
        "Make its API server answer at {place}, with a certificate that names that address. Wait until it is ready."
    );
    manual(Task::MoveServer, HostSet::one(&server.host), None, why)
}

pub fn init(cluster: &Members, host: &HostName) -> Option<Run> {
    let distribution = cluster.distribution;
    let (command, mut why) = if cluster.is_kubeadm() {
        let why = format!(
            "Start the cluster. Its API server must listen on this host's address and port {}. kubeadm takes the default \
             route's address and port 6443; if that is wrong, set `localAPIEndpoint`. Put that, and any other setting of \
             kubeadm's, in the `extra` block of the template `kubeadm.yaml`.",
            cluster.server(host)?.port
        );
        (format!("kubeadm init --config {} --upload-certs", distribution.certificate_names_file()), why)
    } else {
        let setting = distribution.agent.as_ref().and_then(|agent| agent.first_server_setting);
        let first = setting.map(|setting| format!(", with `{setting}` in its config")).unwrap_or_default();
        (format!("systemctl enable --now {}", distribution.server_service), format!("Start the first server{first}."))
    };
    if cluster.is_off_hosts() {
        why += " No script delivers the file of certificate names: copy it to the host first.";
    }
    Some(Run { when: When::not_joined(distribution), ..manual(Task::Init, HostSet::one(host), Some(command), why) })
}

/// Of several `inviters`, one that is in the cluster will do. `url` is where a node of k3s or RKE2 registers.
pub fn join(cluster: &Members, hosts: &HostSet, inviters: HostSet, url: Option<String>) -> Vec<Run> {
    if hosts.is_empty() {
        return Vec::new();
    }
    let servers = || cluster.servers.iter().filter(|server| hosts.has(&server.host));
    let workers = hosts.without(&cluster.server_hosts());
    let run = |hosts, command, why: &str| {
        let kind = RunKind::Manual {
            task: Task::Join,
            command: Some(command),
            server: url.clone().filter(|_| !cluster.is_kubeadm()),
            why: why.into(),
            is_advice: false,
        };
        Run { when: When::not_joined(cluster.distribution), ..Run::new(kind, hosts) }
    };
    let mut runs = Vec::new();
    if cluster.is_kubeadm() {
        let mut command = String::from(r#"echo "JOIN='$(kubeadm token create --print-join-command)'""#);
        if servers().next().is_some() {
            command += "\necho \"CERTIFICATE_KEY=$(kubeadm init phase upload-certs --upload-certs | tail -n 1)\"";
        }
        let why = "This prints shell variables. Paste them into the shell of each host below, before its join command. \
            Skip this if all hosts have joined.";
        runs.push(match inviters.len() {
            1 => manual(Task::Invite, inviters, Some(command), why),
            _ => {
                let run = manual(Task::Invite, inviters, Some(command), format!("One of them is enough. {why}"));
                Run { when: When::joined(cluster.distribution), ..run.one_at_a_time() }
            }
        });
        for server in servers() {
            let address = server.direct_address().map(|ip| format!(" --apiserver-advertise-address {ip}"));
            let command = format!(
                r#"${{JOIN:?}} --control-plane --certificate-key "$CERTIFICATE_KEY" --apiserver-bind-port {}{}"#,
                server.port,
                address.unwrap_or_default()
            );
            runs.push(run(HostSet::one(&server.host), command, "Join as a server."));
        }
        runs.push(run(workers, "${JOIN:?}".into(), "Join as a worker."));
    } else {
        let server = url.as_ref().map_or("its `server`".into(), |url| format!("`server: {url}`"));
        let why = format!("Join, with the cluster's token and {server} in its config.");
        let services = [cluster.distribution.server_service, cluster.distribution.worker_services[0]];
        let [start_server, start_worker] = services.map(|service| format!("systemctl enable --now {service}"));
        let servers = servers().map(|server| server.host.clone()).collect();
        runs.extend([run(servers, start_server, &why).one_at_a_time(), run(workers, start_worker, &why)]);
    }
    runs.retain(|run| !run.hosts.is_empty());
    runs
}

/// `helper` is a server that stays.
pub fn reset(cluster: &Members, nodes: HostSet, helper: &HostName) -> Vec<Run> {
    if nodes.is_empty() {
        return Vec::new();
    }
    let command = cluster.distribution.reset_command;
    let why =
        "Take the host out of the cluster. This ends its pods and wipes its etcd member, so drain the node first.";
    let delete = delete_nodes(cluster, &nodes);
    let reset = Run {
        when: When::joined(cluster.distribution),
        ..manual(Task::Reset, nodes, Some(command.into()), why).one_at_a_time()
    };
    let delete = |why| manual(Task::DeleteNodes, HostSet::one(helper), Some(delete), why);
    if cluster.is_kubeadm() {
        vec![reset, delete("A reset leaves the Node object behind.")]
    } else {
        vec![delete("Drain the node first. Only this takes a server out of etcd, and it needs the quorum."), reset]
    }
}

/// For hosts that are dead or wiped, and so cannot take themselves out.
pub fn forget(cluster: &Members, nodes: &HostSet, helper: &HostName) -> Option<Run> {
    const ETCD: &str = r#"etcdctl() {
  kubectl --kubeconfig /etc/kubernetes/admin.conf -n kube-system exec etcd-HELPER -- etcdctl \
    --cacert $pki/ca.crt --cert $pki/server.crt --key $pki/server.key "$@"
}
pki=/etc/kubernetes/pki/etcd members=
{ [ ! -e /etc/kubernetes/manifests/etcd.yaml ] || members=$(etcdctl member list); } &&
for name in NAMES; do
  id=$(echo "$members" | awk -F ', ' -v name="$name" '$3 == name { print $1 }')
  [ -z "$id" ] || etcdctl member remove "$id"
done &&
"#;
    let etcd = ETCD.replace("HELPER", &helper.to_lowercase()).replace("NAMES", &nodes.join(" ").to_lowercase());
    let command = if cluster.is_kubeadm() { etcd } else { String::new() } + &delete_nodes(cluster, nodes);
    let why = format!(
        "The cluster still lists {}. No server can join while etcd has a dead member.",
        some_of(nodes.iter(), usize::MAX)
    );
    (!nodes.is_empty()).then(|| manual(Task::DeleteNodes, HostSet::one(helper), Some(command), why))
}

fn delete_nodes(cluster: &Members, nodes: &HostSet) -> String {
    let kubeconfig = cluster.distribution.admin_kubeconfig;
    format!("kubectl --kubeconfig {kubeconfig} delete node --ignore-not-found {}", nodes.join(" ").to_lowercase())
}
