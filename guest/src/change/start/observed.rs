//! The hosts' present files, laid over what is known without them.

use std::collections::BTreeMap;

use super::places::{api_listener, entrance_on_hosts, has_made_way, stands_for_dns};
use super::{assume_like_peers, with_usual_clients};
use crate::findings::Findings;
use crate::model::Cluster;
use crate::observe::{self, Files, HostFiles, Surroundings, facts};
use crate::order::{IntoOrdered, Order};
use crate::plan::Route;
use crate::rules::hosts::undefined_host;
use crate::state::installed::{Client, Dial, HostsEntry, Program, Runner, Setup};
use crate::state::{ApiServer, Fact, Installed, Members, Purpose, Statement, sha256};
use crate::values::{HostName, HostSet};

/// The static pods that installers use for a balancer.
const KNOWN_PODS: [&str; 4] = ["haproxy", "nginx", "nginx-proxy", "kube-vip"];

pub struct Observation<'a> {
    /// The files of the API's balancer and of its clients. Those of other proxies are left out.
    pub files: BTreeMap<HostName, Files<'a>>,
    pub installed: Installed,
}

/// Nothing if no files are given, or if neither side has a balancer on the hosts.
pub fn observe<'a>(
    cluster: &Cluster<'a>,
    base: &Installed,
    to: &Installed,
    findings: &mut Findings,
) -> Option<Observation<'a>> {
    let is_on_hosts = [base, to].iter().any(|side| side.cluster.is_on_hosts());
    let observed = cluster.document.observed_files().filter(|_| is_on_hosts)?;
    let hosts = base.cluster.hosts().union(&to.cluster.hosts());
    let is_known = |name: &HostName| cluster.host(name).is_some() || hosts.has(name);
    let undefined: Vec<_> = observed.keys().filter(|name| !is_known(name)).map(|name| &**name).collect();
    if !undefined.is_empty() {
        findings.add(undefined_host::finding(
            "observed.files",
            "`observed.files`",
            &undefined,
            cluster.hosts.iter().map(|host| &**host.name),
        ));
    }
    let known = observed.iter().filter(|(name, _)| is_known(name));
    let mut files = known.map(|(host, files)| (host.clone(), observe::texts(files))).into_map();
    let members = members(&files, &base.cluster, &to.cluster);
    let domains: Vec<_> = base.cluster.domain().into_iter().chain(to.cluster.domain()).collect();
    let installed =
        Installed { cluster: members.clone(), ..balancers_among(cluster, &mut files, &members, &domains, base, to) };
    Some(Observation { files, installed })
}

/// Reads the hosts' files, and drops those of programs that are not for the API.
pub fn balancers_among(
    cluster: &Cluster,
    files: &mut HostFiles,
    members: &Members,
    domains: &[&str],
    base: &Installed,
    to: &Installed,
) -> Installed {
    let hosts = base.cluster.hosts().union(&to.cluster.hosts());
    // No file shows the label that keeps a DaemonSet off a draining server.
    let mut servers = members.server_hosts();
    if base.programs().any(|program| program.is_daemon_set() && !program.is_doubtful) {
        servers = servers.filter(|host| {
            base.cluster.server(host).is_none()
                || base.on(host).is_some_and(|setup| setup.programs.iter().any(Program::is_daemon_set))
        });
    }
    let static_pod_dir = cluster.static_pod_dir();
    loop {
        let installed =
            observe::hosts(files, &Surroundings { hosts: &hosts, servers: &servers, domains, static_pod_dir });
        let mut has_dropped = false;
        for group in &installed.hosts {
            let strangers = group
                .setup
                .programs
                .iter()
                .filter(|program| !is_for_api(program, &group.setup, &group.hosts[0], base, to));
            let is_foreign = |path: &&str| !files.get(&group.hosts[0]).is_some_and(|files| facts::is_own(files, path));
            let paths: Vec<_> = strangers.filter_map(observe::main_file).filter(is_foreign).collect();
            for (path, host) in paths.into_iter().flat_map(|path| group.hosts.iter().map(move |host| (path, host))) {
                has_dropped |= files.get_mut(host).and_then(|files| files.remove(path)).is_some();
            }
        }
        if !has_dropped {
            return with_last_daemon_set(installed, to);
        }
    }
}

/// While one server has the old file of a DaemonSet and another the new, the one that was applied last is what runs.
fn with_last_daemon_set(mut found: Installed, to: &Installed) -> Installed {
    let has_new_file = to.hosts.iter().any(|group| {
        let mut workloads = group.setup.files.iter().filter(|file| file.purpose == Purpose::Workload);
        workloads.any(|file| found.setup_of(&group.hosts[0]).files.contains(file))
    });
    let is_new = |program: &Program| to.programs().any(|new| new.is_daemon_set() && new.claims == program.claims);
    for group in found.hosts.iter_mut().filter(|_| has_new_file) {
        group.setup.programs.retain(|program| !program.is_daemon_set() || is_new(program));
    }
    found
}

/// A host may also run a web server, or hold an address for something else. That is none of the plan's business.
fn is_for_api(program: &Program, setup: &Setup, host: &HostName, base: &Installed, to: &Installed) -> bool {
    let is_named = |manifest: &str| {
        let name = manifest.rsplit('/').next().and_then(|name| name.split_once('.'));
        name.is_some_and(|(stem, ending)| {
            KNOWN_PODS.contains(&stem.trim_end_matches("-spare")) && matches!(ending, "yaml" | "yml")
        })
    };
    let sides = [base, to];
    let serves_api = |program: &Program| sides.iter().any(|side| api_listener(program, &side.cluster).next().is_some());
    let is_replaced = sides
        .iter()
        .filter_map(|side| side.on(host))
        .flat_map(|setup| &setup.programs)
        .any(|other| other.has_runner_of(program));
    let holds_vip =
        program.claims.iter().any(|claim| sides.iter().any(|side| side.cluster.vip() == Some(claim.address)));
    is_replaced
        || holds_vip
        || serves_api(program)
        || (!program.claims.is_empty() && setup.programs.iter().any(serves_api))
        || matches!(&program.runner, Runner::StaticPod { manifest, .. } if is_named(manifest))
        || program.is_daemon_set()
}

impl Observation<'_> {
    pub fn over(&self, base: Installed, to: &Installed) -> Installed {
        let (seen, shown): (&Installed, HostSet) = (&self.installed, self.files.keys().cloned().collect());
        let is_first_install = base.cluster.entrance.is_none();
        let joined_file = base.cluster.distribution.kubelet_kubeconfig;
        let joined = shown.filter(|host| {
            self.files[host].contains_key(joined_file)
                || seen.on(host).is_some_and(|setup| setup.dial(Client::Kubelet).is_some())
        });

        let mut installed = Statement::from(Installed { hosts: Vec::new(), ..base.clone() });
        installed.cluster = seen.cluster.clone();
        let mut is_as_stated = installed.cluster == base.cluster;
        let sets = base.hosts.iter().chain(&seen.hosts).map(|group| &group.hosts).chain([&shown, &joined]);
        let parts = HostSet::partition(sets).into_iter().map(|(hosts, _)| hosts);
        for hosts in parts
            .flat_map(|hosts| if shown.has(&hosts[0]) { hosts.iter().map(HostSet::one).collect() } else { vec![hosts] })
        {
            let [stated, found] = [&base, seen].map(|side| side.setup_of(&hosts[0]));
            let was_reset = base.cluster.nodes.has(&hosts[0]) && !installed.cluster.nodes.has(&hosts[0]);
            let mut setup = merge(stated, found, self.files.get(&hosts[0]), was_reset || joined.has(&hosts[0]));
            let files = self.files.get(&hosts[0]);
            setup.names.retain(|entry| stated.names.contains(entry) || !stands_for_dns(entry, files, seen, to));
            if installed.cluster.server(&hosts[0]).is_none() {
                setup.programs.retain(|program| !program.is_daemon_set());
                setup.clients.retain(|dial| dial.client != Client::Admin);
            }
            is_as_stated &= setup == *stated;
            installed.add_setup(&hosts, setup);
        }
        installed.objects.extend(seen.objects.iter().cloned());
        installed.unknown_hosts = base.unknown_hosts.without(&joined);
        if is_as_stated && !is_first_install {
            return installed.finish();
        }

        installed.observed_hosts = shown.clone();
        let mut state = installed.finish();
        if is_first_install {
            state.cluster.entrance = entrance_on_hosts(&state, to);
            let mut installed = Statement::from(state.clone());
            let unseen = state.unknown_hosts.without(&shown).intersection(&to.cluster.hosts());
            assume_like_peers(&state, &unseen, &mut installed);
            let address = Route::balanced(&state.cluster).and_then(|route| route.address);
            if let Some((name, address)) = state.cluster.domain().map(str::to_lowercase).zip(address) {
                installed.add(&to.cluster.nodes.without(&shown), Fact::Name(HostsEntry { name, address }));
            }
            installed.clients = assumed_clients(&state, to);
            state = installed.finish();
        } else if has_made_way(&state, to) {
            state.cluster.entrance = entrance_on_hosts(&state, to);
            state.clients = assumed_clients(&state, to);
        }
        leave_former_servers(&mut state, &base.cluster);
        // No file shows what the whole cluster dials, and an earlier plan may have moved it.
        let mut state = with_usual_clients(state);
        state.clients.iter_mut().filter(|dial| dial.client != Client::Kubelet).for_each(|dial| dial.is_assumed = true);
        state
    }
}

/// A plan resets a server only once the whole cluster's clients dial another.
fn leave_former_servers(state: &mut Installed, stated: &Members) {
    let former = stated.servers.iter().filter(|server| state.cluster.server(&server.host).is_none());
    let former: Vec<_> = former.filter_map(ApiServer::url).collect();
    let Some(url) = state.cluster.servers.iter().find_map(ApiServer::url) else { return };
    state.clients.iter_mut().filter(|dial| former.contains(&dial.url)).for_each(|dial| dial.url.clone_from(&url));
}

/// An earlier plan may have joined or reset the hosts whose roles differ between the two sides.
fn members(files: &BTreeMap<HostName, Files>, stated: &Members, new: &Members) -> Members {
    let (mut old, distribution) = (stated.clone(), stated.distribution);
    // Unless the files of some server include its kubeconfigs, their absence tells nothing.
    let shows_roles = files.values().any(|files| {
        files.contains_key(distribution.kubelet_kubeconfig) && files.contains_key(distribution.admin_kubeconfig)
    });
    for (host, files) in files {
        let role = |side: &Members| (side.nodes.has(host), side.server(host).is_some());
        let is_joined = files.contains_key(distribution.kubelet_kubeconfig);
        let is_server =
            if shows_roles { files.contains_key(distribution.admin_kubeconfig) } else { new.server(host).is_some() };
        let is_newcomer = is_joined && !stated.nodes.has(host);
        if role(stated) == role(new) || role(stated) == (is_joined, is_server) || !(shows_roles || is_newcomer) {
            continue;
        }
        let one = HostSet::one(host);
        (old.nodes, old.other_hosts) = (old.nodes.without(&one), old.other_hosts.without(&one));
        let place = if is_joined { &mut old.nodes } else { &mut old.other_hosts };
        *place = place.union(&one);
        old.servers.retain(|server| server.host != *host);
        old.servers.extend(new.server(host).filter(|_| is_server).cloned());
    }
    old.servers.order_by(|left, right| left.host.cmp(&right.host));
    old
}

/// What the files show, and what they leave open of what was stated.
fn merge(stated: &Setup, found: &Setup, files: Option<&Files>, is_shown_whole: bool) -> Setup {
    let mut setup = found.clone();
    // A host of which no program and no kubelet was shown may well have all that was stated.
    let is_contradicted = is_shown_whole || found.programs.iter().any(|program| !program.is_daemon_set());
    for program in
        stated.programs.iter().filter(|stated| !found.programs.iter().any(|found| found.has_runner_of(stated)))
    {
        setup.programs.push(Program { is_doubtful: program.is_doubtful || is_contradicted, ..program.clone() });
    }
    for mut file in stated.files.iter().filter(|stated| found.file(&stated.path).is_none()).cloned() {
        match files.and_then(|files| files.get(&*file.path)) {
            Some(text) => file.sha256 = sha256(text),
            None if is_contradicted => file.sha256.clear(),
            None => {}
        }
        setup.files.push(file);
    }
    if !files.is_some_and(|files| files.contains_key("/etc/hosts")) {
        setup.names.clone_from(&stated.names);
    }
    setup.clients.extend(stated.clients.iter().filter(|stated| found.dial(stated.client).is_none()).cloned());
    setup.labels.clone_from(&stated.labels);
    setup.files.order();
    setup.programs.order();
    setup.clients.order();
    setup
}

/// With no balancer found, they can only be dialling a server.
pub fn assumed_clients(found: &Installed, to: &Installed) -> Vec<Dial> {
    let direct = found.cluster.servers.iter().find_map(|server| server.url());
    let Some(url) = found.cluster.url().map(String::from).or(direct.clone()) else { return Vec::new() };
    let is_same = found.cluster.url().is_some() && found.cluster.url() == to.cluster.url();
    // A host that joins has no proxy yet.
    let for_joining = match to.dial(Client::ClusterInfo) {
        Some(wanted) if is_same => Some(wanted.url.clone()),
        Some(_) if found.cluster.vip().is_some() => Some(url.clone()),
        wanted => wanted.and(direct),
    };
    let admin = for_joining.clone().filter(|_| found.cluster.entrance.is_some());
    let for_pods = found.cluster.url_of_nodes().unwrap_or(url);
    let dials = [
        (Client::KubeProxy, to.dial(Client::KubeProxy).map(|_| for_pods.clone())),
        (Client::NetworkPlugin, Some(for_pods)),
        (Client::ClusterInfo, for_joining),
        (Client::Admin, admin),
    ];
    dials.into_iter().filter_map(|(client, url)| Some(Dial::assumed(client, url?))).collect()
}
