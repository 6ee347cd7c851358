//! keepalived moves a VIP between hosts, and the haproxy on its holder spreads the load.

pub mod rules;
mod settings;

pub use settings::{COMMON_ROUTER_ID, Keepalived};

use std::net::IpAddr;

use serde_json::{Value as Json, json};

use super::footprint::Footprint;
use super::installer::Installer;
use super::proxy::config::{self, Site};
use super::proxy::route::Route;
use super::vip::{interfaces_exist, vips_are_free};
use crate::document::Listener;
use crate::findings::input::limit_exceeded;
use crate::job::{Job, group_hosts};
use crate::limits;
use crate::model::{
    Addressing, Balancer, Cluster, Entry, Host, Local, OLDEST_HAPROXY, OpenPort, Role, State, Tuning, VipProtocol,
    names_of,
};
use crate::observe::keepalived::{significant_part, vrrp};
use crate::observe::{HAPROXY_CONFIG, KEEPALIVED_CONFIG};
use crate::plan::{EARLY_VIP_GROUP, VIP_GROUP};
use crate::rules::RuleSet;
use crate::state::installed::{Claim, Place, Program};
use crate::state::{Action, Condition, Fact, Phase, Purpose, Step};
use crate::values::{HostSet, Port};

/// SELinux lets a check connect only from this folder.
const CHECK_SCRIPT: &str = "/usr/libexec/keepalived/fairlead-check.sh";
const CHECK_SCRIPT_OF_REVISION_1: &str = "/etc/keepalived/fairlead-check.sh";
/// keepalived gives up on a config within its first advertisements.
const SETTLING_SECONDS: u32 = 2;

impl Balancer for Keepalived {
    fn entry(&self) -> Entry {
        Entry::Vip
    }

    fn addressing(&self, cluster: &Cluster, host: &Host) -> Addressing {
        if host.is_control_plane() || self.belongs_on(cluster, host) { Addressing::Static } else { Addressing::Nothing }
    }

    fn belongs_on(&self, cluster: &Cluster, host: &Host) -> bool {
        host.roles.has(Role::Balancer) || (host.is_control_plane() && !cluster.has_balancer_hosts)
    }

    fn open_ports(&self, cluster: &Cluster, host: &Host) -> Vec<OpenPort> {
        const ENDPOINT: &str = "cluster.endpoint.port";
        let supervisor = cluster.distribution.supervisor.filter(|_| !host.is_control_plane());
        let ports = [
            ("haproxy", Some(cluster.endpoint.port), ENDPOINT),
            ("haproxy's health endpoint", Some(self.health_port()), "cluster.balancer.healthPort"),
            ("the balanced supervisor", supervisor.map(|supervisor| supervisor.port), ENDPOINT),
            ("the API for agents", port_for_agents(cluster, host), ENDPOINT),
            ("the node's own proxy", port_for_node(cluster, host), "cluster.apiServerPort"),
        ];
        let ports = ports.into_iter().filter_map(|(what, port, path)| Some(OpenPort::new(what, port?, path)));
        ports.chain(self.haproxy(cluster).further_ports()).collect()
    }

    fn local_proxy(&self) -> Option<Local<'_>> {
        Local::beside(self.local_proxy, &self.local_proxy_settings)
    }

    fn listeners(&self) -> &[Listener] {
        self.listeners.as_deref().unwrap_or_default()
    }

    fn vip_protocol(&self) -> Option<VipProtocol> {
        Some(VipProtocol::Vrrp { is_unicast: self.unicast == Some(true) })
    }

    fn tuning(&self, cluster: &Cluster) -> Option<Tuning<'_>> {
        Some(self.haproxy(cluster))
    }
}

impl Installer for Keepalived {
    fn install(&self, job: &mut Job) {
        let cluster = job.cluster;
        let Some(vip) = cluster.vip() else { return };
        let holders = names_of(cluster.placement());
        if self.unicast == Some(true) && holders.len() > limits::UNICAST_PEERS {
            let message = format!("{} hosts are unicast peers; the limit is {}", holders.len(), limits::UNICAST_PEERS);
            let hint = "Give a few hosts the role `balancer`, so that only those hold the VIP.";
            return job.findings.add(limit_exceeded::RULE.finding("cluster.balancer.unicast", message, hint));
        }
        let step = |id, action, why| Step::new(id, Phase::Joined, &holders, action, why);

        let packages = ["haproxy", "keepalived", "curl"].map(String::from).into();
        let mut steps = interfaces_exist(cluster);
        steps.extend(vips_are_free(cluster, KEEPALIVED_CONFIG));
        let [major, minor] = OLDEST_HAPROXY;
        let is_recent = Action::CheckPackage { package: "haproxy".into(), minimum_version: format!("{major}.{minor}") };
        let may_connect = Action::CheckSelinux { boolean: "haproxy_connect_any".into() };
        steps.extend([
            step("check-haproxy-package", is_recent.clone(), "An older haproxy refuses the config."),
            step("check-selinux", may_connect, "SELinux keeps haproxy to the web's usual ports."),
            step(
                "install-packages",
                Action::InstallPackages { packages },
                "The distribution's own builds get its security updates.",
            ),
            step("check-installed-haproxy", is_recent, "The package lists may have been missing before.")
                .if_changed(&["install-packages"]),
        ]);
        self.haproxy_steps(job, &mut steps);
        let written = self.keepalived_steps(job, vip, &mut steps);

        // The VIP must be there before the first host initialises, and a host that is no node never joins.
        let start = job.plan.steps.len();
        // The check of an RKE2 server passes only once it has joined.
        let checkable = names_of(cluster.placement().filter(|host| !has_own_supervisor(cluster, host)));
        for step in &steps {
            let is_check = matches!(step.action, Action::Wait(Condition::Program { .. }));
            job.plan.add(step.before_joining(cluster, if is_check { &checkable } else { &holders }));
        }
        if let Some(test) = job.test_of_balancer() {
            let why = "The API must answer at the VIP, or the old files come back.";
            // Only a node has credentials.
            let verify = Step { hosts: holders.intersection(cluster.node_names()), ..step("verify-vip", test, why) };
            steps.push(verify.if_changed(&written).or_restore(&written));
        }
        job.plan.roll_since(start, EARLY_VIP_GROUP);
        job.map_domain_for_joining(vip, Vec::new(), "Nodes join through the VIP.".into());
        let start = job.plan.steps.len();
        steps.into_iter().for_each(|step| job.plan.add(step));
        job.plan.roll_since(start, VIP_GROUP);
    }

    fn in_force(&self, cluster: &Cluster) -> Json {
        json!({
            "routerId": cluster.vip().map(|vip| self.router_id(vip)),
            "vrrpVersion": cluster.vip().map(|vip| self.vrrp_version(vip)),
            "unicast": self.unicast == Some(true),
            "healthPort": self.health_port(),
        })
    }

    fn footprint(&self, footprint: &mut Footprint) {
        footprint.program(Program::service("keepalived"), true);
        footprint.program(Program::service("haproxy"), false);
        footprint.file(KEEPALIVED_CONFIG, Purpose::ElectionConfig);
        footprint.file(CHECK_SCRIPT, Purpose::CheckScript);
        footprint.file(CHECK_SCRIPT_OF_REVISION_1, Purpose::CheckScript);
        footprint.file(HAPROXY_CONFIG, Purpose::ProxyConfig);
    }

    fn rules(&self) -> Option<&'static RuleSet> {
        Some(&rules::RULES)
    }
}

impl Keepalived {
    fn haproxy_steps(&self, job: &mut Job, steps: &mut Vec<Step>) {
        let (cluster, tuning) = (job.cluster, self.haproxy(job.cluster));
        let differences =
            |host| (has_own_supervisor(cluster, host), port_for_agents(cluster, host), port_for_node(cluster, host));
        for (suffix, hosts, (has_supervisor, agents_port, node_port)) in group_hosts(cluster.placement(), differences) {
            let mut routes = vec![Route::api(cluster, &tuning, cluster.endpoint.port)];
            routes.extend(agents_port.map(|port| Route::for_agents(cluster, &tuning, port)));
            routes.extend(node_port.map(|port| Route::for_own_node(cluster, &tuning, port)));
            routes.extend(Route::supervisor(cluster).filter(|_| !has_supervisor));
            routes.extend(Route::listeners(cluster, &tuning));
            let rendered = config::render(job, &tuning, Site::Service, &routes, self.health_port());
            let is_running = rendered.test(self.health_port());
            let (id, are_free) = (format!("check-haproxy-ports{suffix}"), rendered.ports_are_free(Some("haproxy")));
            steps.push(Step::new(id, Phase::Joined, &hosts, are_free, "It could not start on a port that is taken."));
            let config = job.file(
                format!("haproxy-config{suffix}"),
                Purpose::ProxyConfig,
                &hosts,
                HAPROXY_CONFIG,
                rendered.text,
            );
            let write = Step::write(Phase::Joined, &config, "Lists every control-plane host.");
            let written = [write.id.clone()];
            let why = "The new config must be the one that runs, or the old one comes back.";
            let wait = Step::new(format!("wait-for-haproxy{suffix}"), Phase::Joined, &hosts, is_running, why);
            steps.push(write);
            steps.extend(run_service("haproxy", &suffix, &hosts, &written));
            steps.push(wait.or_restore(&written));
            job.installed
                .add(&hosts, Fact::Program(Program { listeners: rendered.listeners, ..Program::service("haproxy") }));
            job.own(config);
        }
    }

    /// Gives the ids of the steps that write its files.
    fn keepalived_steps(&self, job: &mut Job, vip: IpAddr, steps: &mut Vec<Step>) -> Vec<String> {
        let cluster = job.cluster;
        let mut files = Vec::new();
        for (suffix, hosts, has_supervisor) in
            group_hosts(cluster.placement(), |host| has_own_supervisor(cluster, host))
        {
            let supervisor = cluster.distribution.supervisor.filter(|_| has_supervisor);
            let context = json!({"healthPort": self.health_port(), "supervisorPort": supervisor.map(|supervisor| supervisor.port)});
            let text = job.text("keepalived-check.sh", context);
            let script =
                job.file(format!("keepalived-check{suffix}"), Purpose::CheckScript, &hosts, CHECK_SCRIPT, text);
            files.push((script.executable(), "A host that cannot serve gives the VIP up."));
        }

        let own_address = |host: &Host| host.ip_in_family_of(vip);
        let is_unicast = self.unicast == Some(true);
        let version = self.vrrp_version(vip);
        let password = self.auth_pass.as_ref().filter(|_| version == 2);
        let password = password.map(|password| significant_part(password.reveal()));
        let differences = |host: &Host| {
            (host.device().map(str::to_owned), host.state == State::Draining, own_address(host).filter(|_| is_unicast))
        };
        for (suffix, hosts, (interface, is_draining, source)) in group_hosts(cluster.placement(), differences) {
            let peers = cluster.placement().filter_map(own_address).filter(|&peer| is_unicast && Some(peer) != source);
            let peers: Vec<_> = peers.collect();
            let context = json!({
                "interface": interface,
                "routerId": self.router_id(vip),
                "priority": if is_draining { 50 } else { 100 },
                "version": version,
                "address": ipnet::IpNet::from(vip).to_string(),
                "address6": cluster.endpoint.address6.map(|vip| ipnet::IpNet::from(vip).to_string()),
                "source": source,
                "peers": peers,
                "authPass": password,
                "checkScript": CHECK_SCRIPT,
            });
            let text = job.text("keepalived.conf", context);
            let source = source.filter(|_| !peers.is_empty());
            let election = vrrp(self.router_id(vip), version, vip.is_ipv6(), source, peers, password);
            let claim = Claim { address: vip, interface, routed: false, election, place: Place::default() };
            let claims = cluster.vips().map(|(address, _)| Claim { address, ..claim.clone() }).collect();
            job.installed.add(&hosts, Fact::Program(Program { claims, ..Program::service("keepalived") }));
            let config = job.file(
                format!("keepalived-config{suffix}"),
                Purpose::ElectionConfig,
                &hosts,
                KEEPALIVED_CONFIG,
                text,
            );
            files.push((config.secret_if(password.is_some()), "Elects the VIP's holder."));
        }

        let start = steps.len();
        steps.extend(files.iter().map(|(file, why)| Step::write(Phase::Joined, file, *why)));
        let written: Vec<_> = steps[start..].iter().map(|step| step.id.clone()).collect();
        let holders = names_of(cluster.placement());
        let test = |id, action, why| {
            Step::new(id, Phase::Joined, &holders, action, why).if_changed(&written).or_restore(&written)
        };
        let is_valid = Action::CheckKeepalivedConfig { path: KEEPALIVED_CONFIG.into() };
        let passes = Action::Wait(Condition::Program { path: CHECK_SCRIPT.into() });
        let stays_up =
            Action::Wait(Condition::ServiceRunning { service: "keepalived".into(), seconds: SETTLING_SECONDS });
        steps.push(test("check-keepalived-config", is_valid, "A reload would pass over what it cannot read."));
        steps.push(test("wait-for-keepalived-check", passes, "A host whose check fails never holds the VIP."));
        steps.extend(run_service("keepalived", "", &holders, &written));
        steps.push(test("wait-for-keepalived", stays_up, "Another host may answer at the VIP."));
        files.into_iter().for_each(|(file, _)| job.own(file));
        written
    }
}

/// An RKE2 server's supervisor has port 9345 on every address, so there haproxy cannot: the VIP's holder answers itself.
fn has_own_supervisor(cluster: &Cluster, host: &Host) -> bool {
    cluster.distribution.supervisor.is_some() && host.is_control_plane()
}

/// RKE2's agents dial a fixed port, which haproxy must serve too. On a node it cannot, because RKE2 has that port.
fn port_for_agents(cluster: &Cluster, host: &Host) -> Option<Port> {
    let port = cluster.distribution.supervisor?.api_port;
    (!host.is_node() && cluster.endpoint.port != port).then_some(port)
}

/// With `localProxy`, a node that holds the VIP gets no second proxy: this one also serves its loopback.
fn port_for_node(cluster: &Cluster, host: &Host) -> Option<Port> {
    let port = cluster.local_port();
    (cluster.has_proxy_beside && cluster.needs_loopback(host) && cluster.endpoint.port != port).then_some(port)
}

fn run_service(service: &str, suffix: &str, hosts: &HostSet, written: &[String]) -> [Step; 2] {
    let step = |verb, action, why| Step::new(format!("{verb}-{service}{suffix}"), Phase::Joined, hosts, action, why);
    let reload = Action::RestartService {
        service: service.into(),
        alternatives: Vec::new(),
        reload: true,
        unless_serving: None,
    };
    [
        step("reload", reload, "A reload drops no connection at once.").if_changed(written).or_restore(written),
        step("start", Action::StartService { service: service.into() }, "It must also come back after a reboot."),
    ]
}
