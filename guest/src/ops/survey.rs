//! `survey`: whom a runner must reach before it asks for a `plan`, and what to run there.

use super::cluster::with_cluster;
use super::remove::check_for_removal;
use super::sides::{Sides, with_sides};
use crate::document::Ssh;
use crate::findings::Findings;
use crate::model::{Cluster, Entry, Host, Role, names_of};
use crate::report::Outcome;
use crate::request::{Input, Options};
use crate::response::{Login, Response, Survey};
use crate::rules::hosts::undefined_host;
use crate::script::errands;
use crate::state::Members;
use crate::syntax::Sources;
use crate::values::{HostName, HostSet};

pub fn run<'a>(old: Option<Input<'a>>, new: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let with_logins = |input| Input { with_logins: true, ..input };
    let (old, new, mut findings) = (old.map(with_logins), with_logins(new), Findings::default());
    let survey = if options.remove == Some(true) {
        with_cluster(new, options, sources, &mut findings, |_, cluster, findings| {
            check_for_removal(cluster, options, findings);
            survey(cluster, None, None, options, findings)
        })
    } else {
        with_sides(old, new, options, sources, &mut findings, |Sides { old, old_cluster, cluster, .. }, findings| {
            Some(survey(cluster, old.as_ref().map(|old| &old.installed.cluster), old_cluster, options, findings))
        })
    };
    Outcome { findings, response: Response { survey, ..Response::default() }, work: None }
}

fn survey(
    cluster: &Cluster,
    old: Option<&Members>,
    old_cluster: Option<&Cluster>,
    options: &Options,
    findings: &mut Findings,
) -> Survey {
    let clusters = || [cluster].into_iter().chain(old_cluster);
    let is_member = |host: &&Host| host.is_node() || host.roles.has(Role::Balancer);
    let mut hosts: HostSet = names_of(cluster.hosts.iter().filter(is_member));
    hosts = hosts.union(&old_cluster.map_or_else(
        || old.map(Members::hosts).unwrap_or_default().without(&names_of(&cluster.hosts)),
        |old| names_of(old.present().filter(is_member)),
    ));
    let skipped = cluster.document.skipped_hosts();
    let undefined: Vec<_> = skipped.iter().filter(|host| !hosts.has(host)).map(|host| &**host).collect();
    if !undefined.is_empty() {
        let known = hosts.iter().map(|host| &**host);
        findings.add(undefined_host::finding("observed.skipped", "`--skip-host`", &undefined, known));
    }

    let flags = options.ssh.clone().unwrap_or_default();
    let login = |name: &HostName| {
        let sides = || clusters().filter_map(|cluster| cluster.host(name));
        let stated = sides().find_map(|host| host.stated.ssh.clone()).unwrap_or_default();
        let Ssh { address, user, port, identity_file } = stated;
        let known = sides().find_map(Host::ip).or_else(|| old?.server(name)?.address);
        let known = known.filter(|_| options.ssh_by_name != Some(true)).map(|ip| ip.to_string());
        let address = address.filter(|_| options.ssh_by_name != Some(true)).map(|address| address.to_string());
        Login {
            host: name.clone(),
            address: address.or(known).unwrap_or_else(|| name.to_string()),
            is_server: sides().any(Host::is_control_plane) || old.is_some_and(|old| old.server(name).is_some()),
            user: flags.user.clone().or(user).map(|user| user.to_string()),
            port: flags.port.or(port),
            identity_file: flags.identity_file.clone().or(identity_file).map(|path| path.to_string()),
        }
    };
    let kinds = || [cluster.balancer.entry()].into_iter().chain(old.and_then(Members::kind));
    Survey {
        logins: hosts.without(&skipped).iter().map(login).collect(),
        needs_listing: kinds().any(|kind| kind == Entry::Provider),
        lease_script: errands::lease(),
        script: (cluster.is_on_hosts() || old.is_some_and(Members::is_on_hosts)).then(|| errands::survey(cluster)),
    }
}
