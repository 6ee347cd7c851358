//! What a balancer states is what the readers find in its output.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::observe::{self, Saved, Surroundings};
use crate::samples::{self, Sample};
use crate::state::installed::Client;
use crate::state::{Action, Installed, Purpose, When};
use crate::syntax;
use crate::values::{HostName, HostSet, Scalar};

fn render(mut document: Json) -> crate::Response {
    document["op"] = "render".into();
    crate::call(document.to_string().as_bytes())
}

/// Runs a test on the samples that render, and makes sure that those are of every kind.
fn for_each_rendering(test: impl Fn(&Sample, crate::Response)) {
    let kinds = RefCell::new(BTreeSet::new());
    samples::for_each(400, samples::sample(), |sample| {
        let response = render(sample.document());
        if response.ok {
            kinds.borrow_mut().insert((sample.balancer, sample.distribution));
            test(&sample, response);
        }
    });
    // RKE2 cannot be behind a hosted balancer.
    assert_eq!(kinds.into_inner().len(), 7 * 3 - 1);
}

fn kubeconfig(server: &str) -> String {
    json!({
        "clusters": [{"name": "unused", "cluster": {"server": "https://203.0.113.1"}}, {"name": "own", "cluster": {"server": server}}],
        "contexts": [{"name": "default", "context": {"cluster": "own"}}],
        "current-context": "default",
    })
    .to_string()
}

/// The files that each host has once kubeadm and the plan have run.
fn files_after(response: &crate::Response) -> BTreeMap<HostName, BTreeMap<String, String>> {
    let mut hosts = BTreeMap::<_, BTreeMap<_, _>>::new();
    let mut write = |names: &HostSet, path: &str, text: &str| {
        names.iter().for_each(|name| drop(hosts.entry(name.clone()).or_default().insert(path.into(), text.into())));
    };
    for file in &response.artifacts {
        if let Some(endpoint) = file.content.lines().find_map(|line| line.strip_prefix("controlPlaneEndpoint: ")) {
            write(
                &file.hosts,
                "/etc/kubernetes/admin.conf",
                &kubeconfig(&format!("https://{}", endpoint.trim_matches('"'))),
            );
        }
    }
    for step in &response.plan {
        match &step.action {
            Action::WriteFile { artifact, path, .. } => {
                write(&step.hosts, path, &response.artifacts.iter().find(|file| file.id == *artifact).unwrap().content);
            }
            // The other steps are for hosts that are joining or leaving.
            _ if step.when != When::Always => {}
            Action::SetKubeconfigServer { path, server } => write(&step.hosts, path, &kubeconfig(server)),
            Action::SetAgentServer { server, config_file, .. } => {
                write(&step.hosts, config_file, &format!("server: {server}\n"))
            }
            Action::SetHostsEntry { name, address, .. } => {
                write(&step.hosts, "/etc/hosts", &format!("127.0.0.1 localhost\n{address} {name} # fairlead\n"));
            }
            _ => {}
        }
    }
    hosts
}

fn servers(sample: &Sample, states: &[&str]) -> HostSet {
    let hosts = sample.hosts.iter().enumerate();
    let servers = hosts.filter(|(_, (roles, state))| roles.contains(&"control-plane") && states.contains(state));
    servers.map(|(at, _)| HostName::parse(&format!("node-{at}")).unwrap()).collect()
}

#[test]
fn the_hosts_files_read_back_as_what_was_stated() {
    for_each_rendering(|sample, response| {
        let files = files_after(&response);
        let files = files
            .iter()
            .map(|(host, files)| (host.clone(), files.iter().map(|(path, text)| (&**path, &**text)).collect()));
        let files: BTreeMap<_, _> = files.collect();
        // Only a label on its node keeps a DaemonSet off a draining server, and no file shows that.
        let (hosts, servers) = (files.keys().cloned().collect(), servers(sample, &["active"]));
        let read = observe::hosts(
            &files,
            &Surroundings { hosts: &hosts, servers: &servers, domains: sample.domain.as_slice(), static_pod_dir: "" },
        );
        let stated = response.installed.unwrap();
        for host in hosts.iter().chain(stated.hosts.iter().flat_map(|group| group.hosts.iter())) {
            let mut wanted = stated.on(host).cloned().unwrap_or_default();
            // These are in the management cluster.
            wanted.labels.clear();
            assert_eq!(read.on(host).cloned().unwrap_or_default(), wanted, "{host}");
        }
        if !matches!(sample.balancer, "hosted" | "digitalocean") {
            assert_eq!(read.objects, stated.objects);
        }
    });
}

fn read_saved(response: &Json) -> Saved {
    let text = response.to_string();
    Saved::read(&syntax::parse_json(&text).unwrap()).unwrap()
}

#[test]
fn a_response_without_installed_reads_back_as_what_was_stated() {
    for_each_rendering(|sample, response| {
        let mut older = json!(response);
        older.as_object_mut().unwrap().remove("installed").unwrap();
        older["artifacts"].as_array_mut().unwrap().iter_mut().for_each(|artifact| artifact["purpose"] = Json::Null);
        let (saved, stated) = (read_saved(&older), response.installed.unwrap());

        let purposes =
            |artifacts: &[crate::state::Artifact]| artifacts.iter().map(|file| file.purpose).collect::<Vec<_>>();
        assert_eq!(purposes(&saved.artifacts), purposes(&response.artifacts));
        assert_eq!(saved.servers.is_empty(), !purposes(&saved.artifacts).contains(&Purpose::CertificateNames));
        assert!(saved.installed.clients.iter().all(|dial| stated.clients.contains(dial)));
        // No artifact tells of a provider's balancer, or of the clients that the plan does not touch.
        if sample.balancer != "digitalocean" {
            assert_eq!(
                Installed { cluster: stated.cluster.clone(), clients: stated.clients.clone(), ..saved.installed },
                stated
            );
        }
    });
}

#[test]
fn every_saved_response_of_revision_1_is_read_whole() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/released");
    let mut programs = BTreeSet::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|ending| ending != "json") {
            continue;
        }
        let saved = read_saved(&serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap());
        for program in saved.installed.hosts.iter().flat_map(|group| &group.setup.programs) {
            let serves =
                program.listeners.iter().any(|listener| !listener.servers.is_empty()) || !program.claims.is_empty();
            assert!(serves && !program.partial, "{path:?}: {program:?}");
            programs.insert(program.name.clone());
        }
        assert!(
            saved.artifacts.iter().all(|file| file.purpose != Purpose::Support || file.id == "kube-vip-hosts"),
            "{path:?}"
        );
    }
    assert_eq!(Vec::from_iter(programs), ["haproxy", "keepalived", "kube-vip"]);
}

#[test]
fn a_port_that_a_template_adds_is_installed_too() {
    let extra = "{% extends 'haproxy.cfg' %}{% block extra %}\nlisten web\n    bind :443\n    server a 192.0.2.31:30443\n{% endblock %}";
    let response = render(json!({
        "cluster": {"balancer": {"type": "haproxy"}},
        "hosts": [{"name": "cp", "roles": ["control-plane"], "address": "192.0.2.11"}, {"name": "worker", "roles": ["worker"]}],
        "templates": {"haproxy.cfg": extra},
    }));
    let installed = response.installed.unwrap();
    let worker = installed.on(&HostName::parse("worker").unwrap()).unwrap();
    assert_eq!(
        json!(worker.programs[0].listeners)[0],
        json!({"port": 443, "addresses": ["0.0.0.0"], "servers": [{"address": "192.0.2.31", "port": 30443}]})
    );
    assert_eq!(worker.clients[0].client, Client::Kubelet);
}
