//! Finds a balancer's programs among a host's files, in the places where kubelet, systemd, k3s and RKE2 look.

use std::collections::BTreeMap;

use super::files::{Files, View};
use super::pod::{self, Pod};
use super::{facts, haproxy, keepalived, kube_vip, nginx, objects};
use crate::document::Distribution;
use crate::state::installed::{OwnedFile, Program, Runner};
use crate::state::{Fact, Purpose, Statement, is_marked, sha256};
use crate::values::HostSet;

pub const HAPROXY_CONFIG: &str = "/etc/haproxy/haproxy.cfg";
pub const KEEPALIVED_CONFIG: &str = "/etc/keepalived/keepalived.conf";

/// A program with a config file: its name, the flag that names that file, and its place when systemd runs the program.
const CONFIGURED: [(&str, &str, &str); 3] = [
    ("haproxy", "-f", HAPROXY_CONFIG),
    ("nginx", "-c", "/etc/nginx/nginx.conf"),
    ("keepalived", "-f", KEEPALIVED_CONFIG),
];

/// All of `hosts` have these files. A DaemonSet in them runs on `servers`. kubelet may also look in `pod_dir`.
pub fn read(files: &Files, hosts: &HostSet, servers: &HostSet, pod_dir: &str, installed: &mut Statement) {
    let mut host = Host { files, name: &hosts[0], purposes: BTreeMap::new(), programs: Vec::new() };
    for (&path, &text) in files {
        // A pod of fairlead's own may be in a folder that the input no longer names.
        let is_pod = path.rsplit_once('/').is_some_and(|(folder, name)| folder == pod_dir && !name.starts_with('.'))
            || (path.ends_with(".yaml") && is_manifest_of_pod(text) && facts::is_own(files, path));
        match place_of(path).or(is_pod.then_some(Purpose::StaticPod)) {
            Some(Purpose::StaticPod) => host.static_pod(path, text),
            Some(Purpose::Objects) => host
                .purposes
                .extend(objects::read_applied(path, text, servers, installed).map(|purpose| (path, purpose))),
            other => host.purposes.extend(other.map(|purpose| (path, purpose))),
        }
    }
    for (name, _, path) in CONFIGURED {
        if let Some((&path, _)) = files.get_key_value(path).filter(|_| !host.purposes.contains_key(path)) {
            host.add(Program::service(name), Some(path), &[]);
        }
    }
    // A plan that stopped may have left a file without its program.
    for (&path, _) in files.iter().filter(|(path, text)| is_marked(text) || facts::is_own(files, path)) {
        host.purposes.entry(path).or_insert(Purpose::Support);
    }
    for (path, purpose) in host.purposes {
        installed.add(hosts, Fact::File(OwnedFile { path: path.into(), purpose, sha256: sha256(files[path]) }));
    }
    host.programs.into_iter().for_each(|program| installed.add(hosts, Fact::Program(program)));
}

pub fn is_manifest_of_pod(text: &str) -> bool {
    text.lines().any(|line| line == "kind: Pod")
}

/// The file by which a program is found.
pub fn main_file(program: &Program) -> Option<&str> {
    let of_service = CONFIGURED.into_iter().find(|(name, ..)| *name == program.name && !program.is_daemon_set());
    program.manifest().or(of_service.map(|(.., path)| path))
}

/// What a file is for by its place alone, in any distribution.
pub fn place_of(path: &str) -> Option<Purpose> {
    let (folder, name) = path.rsplit_once('/').filter(|(_, name)| !name.starts_with('.'))?;
    Distribution::ALL.iter().find_map(|distribution| {
        let agent = distribution.agent.as_ref();
        let is_applied = agent.is_some_and(|agent| folder.starts_with(agent.auto_apply_dir))
            && [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
        // Revision 1 had another number in front of the drop-in's name.
        let has_names = path == distribution.certificate_names_file()
            || agent.is_some_and(|agent| {
                folder.strip_suffix(".d") == Some(agent.config_file) && name.ends_with("-fairlead.yaml")
            });
        let purposes = [
            (folder == distribution.static_pod_dir, Purpose::StaticPod),
            (is_applied, Purpose::Objects),
            (has_names, Purpose::CertificateNames),
        ];
        purposes.into_iter().find_map(|(holds, purpose)| holds.then_some(purpose))
    })
}

struct Host<'h, 'a> {
    files: &'h Files<'a>,
    name: &'h str,
    /// Of the files that belong to the programs found so far.
    purposes: BTreeMap<&'a str, Purpose>,
    programs: Vec<Program>,
}

impl<'a> Host<'_, 'a> {
    fn static_pod(&mut self, path: &'a str, text: &str) {
        let pods: Vec<_> = pod::objects(text).iter().flat_map(|object| Pod::all_in(object, path)).collect();
        // A damaged manifest is still the balancer's, and its pod may still be running.
        let unreadable = Pod::by_file_name(path).filter(|_| pods.is_empty());
        let partial = unreadable.is_some();
        for pod in pods.into_iter().chain(unreadable) {
            let runner =
                Runner::StaticPod { manifest: path.into(), container: pod.container.clone(), image: pod.image.clone() };
            let mounts: Vec<_> = pod.mounts.iter().filter(|(inside, _)| !inside.is_empty()).cloned().collect();
            self.purposes.insert(path, Purpose::StaticPod);
            if pod.program == kube_vip::NAME {
                let own_hosts_file =
                    mounts.iter().find(|(inside, outside)| inside == "/etc/hosts" && outside != inside);
                own_hosts_file.into_iter().for_each(|(_, path)| self.own(path, Purpose::Support));
                let program = kube_vip::of_pod(&pod, runner);
                self.programs.push(Program { partial: partial || program.partial, ..program });
            } else {
                let shares_ports = text.contains("fairlead.dev/manifest");
                self.add(Program { shares_ports, ..Program::new(pod.program, runner) }, self.config_of(&pod), &mounts);
            }
        }
    }

    /// The file in the pod's volumes that has the config's name.
    fn config_of(&self, pod: &Pod) -> Option<&'a str> {
        let (_, flag, usual) = CONFIGURED.into_iter().find(|(name, ..)| *name == pod.program)?;
        let name = pod.flag(flag).unwrap_or(usual).rsplit('/').next()?;
        pod.mounts.iter().find_map(|(inside, outside)| {
            let is_file = [inside, outside].iter().any(|path| path.rsplit('/').next() == Some(name));
            let path = if is_file { outside.clone() } else { format!("{}/{name}", outside.trim_end_matches('/')) };
            self.files.get_key_value(&*path).map(|(path, _)| *path)
        })
    }

    fn own(&mut self, path: &str, purpose: Purpose) {
        self.purposes.extend(self.files.get_key_value(path).map(|(path, _)| (*path, purpose)));
    }

    /// Adds haproxy, nginx or keepalived, with what its config says.
    fn add(&mut self, mut program: Program, config: Option<&'a str>, mounts: &[(String, String)]) {
        let Some(path) = config else { return self.programs.push(Program { partial: true, ..program }) };
        let view = View { files: self.files, mounts };
        if program.name == "keepalived" {
            let reading = keepalived::read(&view, path, self.name);
            (program.claims, program.partial) = (reading.claims, reading.is_partial);
            reading.scripts.iter().for_each(|script| self.own(script, Purpose::CheckScript));
            self.own(path, Purpose::ElectionConfig);
        } else {
            let listeners = if program.name == "nginx" {
                nginx::listeners(&view, path)
            } else {
                haproxy::listeners(path, self.files[path])
            };
            (program.listeners, program.partial) = (listeners.list, listeners.is_partial);
            self.own(path, Purpose::ProxyConfig);
        }
        self.programs.push(program);
    }
}
