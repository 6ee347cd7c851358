use std::collections::BTreeMap;
use std::net::IpAddr;

use crate::audit::Subject;
use crate::document::{Asset, Text};
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::Cluster;
use crate::observe::keepalived::vrrp;
use crate::observe::pod::{Pod, objects};
use crate::observe::{Files, kube_vip};
use crate::rendering::Rendering;
use crate::secrets;
use crate::spelling::spelled_with;
use crate::state::installed::{Election, HostGroup, Place, Program, Setup};
use crate::state::{Installed, Purpose};
use crate::syntax::Span;
use crate::values::{HostName, PortRange, Scalar};
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "lost-on-takeover",
    severity: RuleSeverity::LowerableError,
    finds: "A VIP, a listener, a router id, a password, an image or Services' addresses that the running balancer has, \
        and that neither the new one keeps nor `cluster.giveUp` lists. Services' addresses also count in a `diff` and a \
        `remove`. Another setting or list of backends is a warning, and so is another image that the input names.",
    breaks: "Whoever uses that address or port is cut off. While the hosts differ in their router id or \
        password, two of them hold the VIP. A node that is offline cannot pull another image.",
    example: Example::both(
        "observed:\n  files:\n    cp-1:\n      /etc/kubernetes/manifests/kube-vip.yaml: |\n        kind: Pod\n        spec:\n          containers:\n            - image: ghcr.io/kube-vip/kube-vip:v1.2.3\n              env: [{name: svc_enable, value: \"true\"}]\n",
        &[("", KUBE_VIP)],
        &[("", KUBE_VIP), ("{type: kube-vip}", "{type: kube-vip, env: {svc_enable: \"true\"}}")],
    ),
};

pub fn check(
    cluster: &Cluster,
    observed: &BTreeMap<HostName, Files>,
    present: &Installed,
    wanted: &Rendering,
    findings: &mut Findings,
) {
    let pods_in =
        |path: &str, text| -> Vec<Pod> { objects(text).iter().flat_map(|object| Pod::all_in(object, path)).collect() };
    let new_pods =
        wanted.artifacts.iter().filter(|artifact| matches!(artifact.purpose, Purpose::StaticPod | Purpose::Workload));
    let new_pods: Vec<_> =
        new_pods.flat_map(|file| pods_in("", &file.content).into_iter().map(move |pod| (file, pod))).collect();
    let mut losses: BTreeMap<Loss, Vec<&HostName>> = BTreeMap::new();
    for HostGroup { hosts, setup } in &present.hosts {
        let programs = || setup.programs.iter();
        let workloads = setup.files.iter().filter(|file| file.purpose == Purpose::Workload).map(|file| &*file.path);
        let manifests = programs().filter_map(Program::manifest).chain(workloads);
        let old_pods: Vec<_> = manifests.flat_map(|path| pods_in(path, observed[&hosts[0]][path])).collect();
        for host in hosts.iter() {
            let of_pods = old_pods.iter().flat_map(|old| {
                let same_program = new_pods.iter().filter(|(_, new)| new.program == old.program);
                of_pod(cluster, old, same_program.min_by_key(|(file, _)| !file.hosts.has(host)).map(|(_, new)| new))
            });
            let new = wanted.installed.on(host);
            let found = of_pods.chain(programs().flat_map(|old| of_program(cluster, old, new)));
            found.filter(|loss| !loss.is_given_up(cluster)).for_each(|loss| losses.entry(loss).or_default().push(host));
        }
    }
    for (Loss { path, what, hint, severity, place, .. }, mut hosts) in losses {
        let span = span_of(cluster, hosts[0], &place);
        hosts.sort();
        hosts.dedup();
        let message = format!("the balancer on {} now has {what}; the new one would not", names(&hosts));
        findings
            .add(RULE.finding(path, message, hint).severity(severity).host(hosts[0]).span(span.unwrap_or_default()));
    }
}

/// The same for a balancer whose configs are part of the input, and so belong to no host.
pub fn check_given(cluster: &Cluster, running: &Subject, to: &Installed, findings: &mut Findings) {
    let is_kept = |asset: &Asset| match *asset {
        Asset::Port(port) => to.programs().flat_map(|new| &new.listeners).any(|listener| listener.covers(port)),
        _ => to.programs().flat_map(|new| &new.claims).any(|claim| Asset::Address(claim.address) == *asset),
    };
    let extras = running.extras().into_iter().filter(|(asset, _)| !is_kept(asset));
    let mut losses: Vec<_> = extras.map(|(asset, span)| (Loss::of_asset(asset), span)).collect();
    for instance in running.instances.iter().take(1) {
        let (id, password) = (instance.number("virtual_router_id"), instance.auth_pass().and_then(|line| line.word(1)));
        let old = vrrp(id.and_then(|id| id.try_into().ok()).unwrap_or_default(), None, Vec::new(), password);
        let new = to.programs().flat_map(|new| &new.claims).find(|claim| Some(claim.address) == cluster.vip());
        losses.extend(
            new.into_iter().flat_map(|new| of_election(&old, &new.election)).map(|it| (it, instance.block.span())),
        );
    }
    for (loss, span) in
        losses.into_iter().filter(|(loss, _)| cluster.balancer.entry().is_on_hosts() && !loss.is_given_up(cluster))
    {
        let message = format!("the running balancer has {}; the new one would not", loss.what);
        findings.add(RULE.finding(loss.path, message, loss.hint).span(span));
    }
}

/// kube-vip may also hold the addresses of Services, which nothing else that fairlead installs does.
pub fn check_services(cluster: &Cluster, from: &Installed, to: &Installed, findings: &mut Findings) {
    let is_dropped = |old: &Program| old.serves_services && to.programs().all(|new| new.name != old.name);
    if let Some(program) = from.programs().find(|old| is_dropped(old)).filter(|_| !findings.has(RULE.code)) {
        let what = format!("{} now holds addresses for Services, and nothing would after this", program.name);
        let loss = Loss::new("cluster.balancer.type", what, "First move those Services to another balancer.")
            .stopping(Asset::Services);
        if !loss.is_given_up(cluster) {
            findings.add(RULE.finding(loss.path, loss.what, loss.hint));
        }
    }
}

/// Where a place in one of the host's files is in the input.
fn span_of(cluster: &Cluster, host: &HostName, place: &Place) -> Option<Span> {
    let place = place.0.as_ref()?;
    let Text(text, span) = *cluster.document.observed_files()?.get(host)?.get(&place.path)?;
    Some(cluster.sources.within(span, text, text.floor_char_boundary(place.offset)))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Loss {
    /// The field that would keep the thing.
    path: String,
    what: String,
    hint: String,
    severity: Severity,
    place: Place,
    /// Its name in `cluster.giveUp`.
    asset: Option<Asset>,
}

impl Loss {
    /// Of something that the new balancer works without.
    fn new(path: &str, what: String, hint: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            what,
            hint: hint.into(),
            severity: Severity::Warning,
            place: Place::default(),
            asset: None,
        }
    }

    fn at(self, place: &Place) -> Self {
        Self { place: place.clone(), ..self }
    }

    /// Of something that the user must keep, or give up by name.
    fn stopping(self, asset: Asset) -> Self {
        let hint = format!(
            "{} To give it up, add `{asset}` to `cluster.giveUp`, as in `--set 'cluster.giveUp=[\"{asset}\"]'`.",
            self.hint
        );
        Self { hint, severity: Severity::Error, asset: Some(asset), ..self }
    }

    /// Of a port or an address.
    fn of_asset(asset: Asset) -> Self {
        let (path, what, way) = match asset {
            Asset::Port(port) => {
                ("cluster.balancer", format!("a listener on port {port}"), "`endpoint.port` or `healthPort`")
            }
            _ => ("cluster.endpoint.address", format!("the VIP {asset}"), "`endpoint.address`"),
        };
        Self::new(path, what, format!("To keep it, set {way}, or add it to the `extra` block in `templates`."))
            .stopping(asset)
    }

    fn is_given_up(&self, cluster: &Cluster) -> bool {
        cluster.stated.give_up.iter().flatten().any(|asset| Some(*asset) == self.asset)
    }
}

/// What a VRRP election has that its successor for the same address lacks.
fn of_election(old: &Election, new: &Election) -> Vec<Loss> {
    let (Election::Vrrp { router_id, password, .. }, Election::Vrrp { router_id: new_id, password: new_password, .. }) =
        (old, new)
    else {
        return Vec::new();
    };
    let id = (router_id != new_id)
        .then(|| keep("cluster.balancer.routerId", format!("the router id {router_id}")).stopping(Asset::RouterId));
    let password = (password.is_some() && password != new_password)
        .then(|| keep("cluster.balancer.authPass", "a VRRP password".into()).stopping(Asset::AuthPass));
    id.into_iter().chain(password).collect()
}

/// The addresses, ports and backends of a program that the host will no longer have.
fn of_program(cluster: &Cluster, old: &Program, new: Option<&Setup>) -> Vec<Loss> {
    let mut losses = Vec::new();
    for claim in &old.claims {
        let mut successors = new.iter().flat_map(|setup| &setup.programs).flat_map(|program| &program.claims);
        let is_api = cluster.vip() == Some(claim.address);
        let lost = match successors.find(|successor| successor.address == claim.address) {
            Some(successor) if is_api => of_election(&claim.election, &successor.election),
            None if !is_api => vec![Loss::of_asset(Asset::Address(claim.address))],
            _ => Vec::new(),
        };
        losses.extend(lost.into_iter().map(|loss| loss.at(&claim.place)));
    }
    let kept = || new.iter().flat_map(|setup| &setup.programs).flat_map(|program| &program.listeners);
    let is_kept = |port| port == cluster.endpoint.port || kept().any(|listener| listener.covers(port));
    // kube-vip's only port is that of its metrics, which a variable sets.
    for listener in old.listeners.iter().filter(|_| old.name != kube_vip::NAME) {
        let ports = PortRange { first: listener.port, last: listener.last_port.unwrap_or(listener.port) };
        if let Some(port) = ports.ports().find(|&port| !is_kept(port)) {
            losses.push(Loss::of_asset(Asset::Port(port)).at(&listener.place));
        }
        for server in &listener.servers {
            let backend = server.address.as_deref().and_then(IpAddr::parse).filter(|ip| !ip.is_unspecified());
            if let Some(backend) = backend.filter(|&ip| !cluster.control_planes().any(|host| host.owns(ip))) {
                let hint = "To keep it, add it to `hosts` with the role `control-plane`.";
                losses.push(Loss::new("hosts", format!("the backend {backend}"), hint).at(&server.place));
            }
        }
    }
    losses
}

fn keep(field: &str, what: String) -> Loss {
    Loss::new(field, what, format!("To keep it, set `{field}` to that."))
}

/// The image and the variables of a pod that its successor lacks.
fn of_pod(cluster: &Cluster, old: &Pod, new: Option<&Pod>) -> Vec<Loss> {
    let mut losses = Vec::new();
    let short = |image: &str| image.trim_start_matches("docker.io/").trim_start_matches("library/").to_owned();
    if new.is_some_and(|new| short(&new.image) != short(&old.image)) {
        let loss = keep("cluster.balancer.image", format!("the image {}", quoted(&old.image)));
        let is_chosen = cluster.stated.image_registry.is_some()
            || cluster.stated.balancer.is_some_and(|it| !it.0.get("image").is_blank());
        losses.push(if is_chosen { Loss { asset: Some(Asset::Image), ..loss } } else { loss.stopping(Asset::Image) });
    }
    let is_on = |name: &str| old.variables.get(name).is_some_and(|(value, _)| value.eq_ignore_ascii_case("true"));
    let Some(new) = new else {
        let hint = "Only `type: kube-vip` can keep them, with `svc_enable: \"true\"` in `cluster.balancer.env`.";
        losses.extend(is_on("svc_enable").then(|| {
            Loss::new("cluster.balancer.type", "addresses for Services".into(), hint).stopping(Asset::Services)
        }));
        return losses;
    };
    let is_lost = |name: &str, value: &str| new.variables.get(name).is_none_or(|(kept, _)| kept != value);
    for (name, (value, place)) in old.variables.iter().filter(|(name, (value, _))| is_lost(name, value)) {
        let setting = if secrets::is_secret_key(name) {
            format!("another {}", quoted(name))
        } else {
            quoted(&format!("{name}={value}"))
        };
        let field = match &**name {
            // These are off, have no effect alone, are kube-vip's defaults, or were reported above.
            _ if value.eq_ignore_ascii_case("false") => continue,
            "address" | "vip_address" | "vip_cidr" | "vip_subnet" | "vip_nodename" | "lb_port" | "bgp_peeras" => {
                continue;
            }
            "vip_leasename" | "svc_leasename" | "dns_mode" | "lb_fwdmethod" | "prometheus_server"
                if matches!(&**value, "plndr-cp-lock" | "plndr-svcs-lock" | "first" | "local" | ":2112") =>
            {
                continue;
            }
            "vip_leaseduration" => "cluster.balancer.lease.duration".into(),
            "vip_renewdeadline" => "cluster.balancer.lease.renewDeadline".into(),
            "vip_retryperiod" => "cluster.balancer.lease.retryPeriod".into(),
            "vip_interface" => "cluster.interface".into(),
            "vip_arp" | "bgp_enable" => "cluster.balancer.mode".into(),
            "port" => "cluster.apiServerPort".into(),
            "bgp_as" => "cluster.balancer.bgp.as".into(),
            "bgp_peers" | "bgp_peeraddress" | "bgp_peerpass" => "cluster.balancer.bgp.peers".into(),
            "bgp_routerid" => "hosts[].bgpRouterId".into(),
            _ if !spelled_with(name, "_", 255) => continue,
            _ => format!("cluster.balancer.env.{name}"),
        };
        let loss = match &**name {
            "svc_enable" => keep(&field, format!("addresses for Services ({setting})")).stopping(Asset::Services),
            _ => keep(&field, setting),
        };
        losses.push(loss.at(place));
    }
    losses
}
