//! What an old program has that its successor lacks.

use std::fmt::Display;
use std::net::IpAddr;

use serde_json::json;

use crate::document::Asset;
use crate::findings::Severity;
use crate::model::Cluster;
use crate::observe::kube_vip;
use crate::observe::pod::Pod;
use crate::secrets;
use crate::spelling::spelled_with;
use crate::state::installed::{Election, Listener, Place, Program, Server, Setup};
use crate::values::{Port, PortRange, Scalar, ServerName};
use crate::words::quoted;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Loss {
    /// The field that would keep the thing.
    pub path: String,
    pub what: String,
    pub hint: String,
    pub severity: Severity,
    pub place: Place,
    /// Its name in `cluster.giveUp`.
    asset: Option<Asset>,
}

impl Loss {
    /// Of something that the new balancer works without.
    pub fn new(path: &str, what: String, hint: impl Into<String>) -> Self {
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
    pub fn stopping(self, asset: Asset) -> Self {
        let hint = format!(
            "{} To give it up, add `{asset}` to `cluster.giveUp`, as in `--set 'cluster.giveUp=[\"{asset}\"]'`.",
            self.hint
        );
        Self { hint, severity: Severity::Error, asset: Some(asset), ..self }
    }

    /// Of a port or an address.
    pub fn of_asset(asset: Asset) -> Self {
        let (path, what, way) = match asset {
            Asset::Port(port) => {
                let way = "haproxy's `listeners`, `healthPort` or `metricsPort`";
                ("cluster.balancer", format!("a listener on port {port}"), way)
            }
            _ => ("cluster.endpoint.address", format!("the VIP {asset}"), "`endpoint.address` or `.address6`"),
        };
        Self::new(path, what, format!("To keep it, set {way}, or add it to the `extra` block in `templates`."))
            .stopping(asset)
    }

    /// The same, with the entry of `listeners` that would keep it.
    fn of_listener(listener: &Listener, port: Port) -> Self {
        const MOST_SHOWN: usize = 16;
        let addresses = listener.servers.iter().map(|server| ServerName::parse(server.address.as_ref()?));
        let addresses = addresses.collect::<Option<Vec<_>>>().filter(|all| (1..=MOST_SHOWN).contains(&all.len()));
        let Some(addresses) = addresses else { return Self::of_asset(Asset::Port(port)) };
        let entry =
            json!({"port": port, "targetPort": listener.servers[0].port.unwrap_or(port), "addresses": addresses});
        let hint = format!(
            "If it is plain TCP, keep it by adding {entry} to haproxy's `listeners`; `import` of the config does that."
        );
        Self::new("cluster.balancer", format!("a listener on port {port}"), hint).stopping(Asset::Port(port))
    }

    pub fn is_given_up(&self, cluster: &Cluster) -> bool {
        cluster.stated.give_up.iter().flatten().any(|asset| Some(*asset) == self.asset)
    }
}

/// What a VRRP election has that its successor for the same address lacks.
pub fn of_election(old: &Election, new: &Election) -> Vec<Loss> {
    let (
        Election::Vrrp { router_id, version, password, .. },
        Election::Vrrp { router_id: new_id, version: new_version, password: new_password, .. },
    ) = (old, new)
    else {
        return Vec::new();
    };
    let id = (router_id != new_id).then(|| {
        keep("cluster.balancer.routerId", format!("the router id {router_id}"), Some(router_id))
            .stopping(Asset::RouterId)
    });
    let password = (password.is_some() && password != new_password)
        .then(|| keep("cluster.balancer.authPass", "a VRRP password".into(), None).stopping(Asset::AuthPass));
    // With another id or password, the election starts anew anyway.
    let version = (version != new_version && id.is_none() && password.is_none())
        .then(|| keep("cluster.balancer.vrrpVersion", format!("VRRP version {version}"), Some(version)));
    id.into_iter().chain(password).chain(version).collect()
}

/// The addresses, ports and backends of a program that the host will no longer have.
pub fn of_program(cluster: &Cluster, old: &Program, new: Option<&Setup>) -> Vec<Loss> {
    let mut losses = Vec::new();
    for claim in &old.claims {
        let mut successors = new.iter().flat_map(|setup| &setup.programs).flat_map(|program| &program.claims);
        let is_api = cluster.vip() == Some(claim.address);
        let lost = match successors.find(|successor| successor.address == claim.address) {
            Some(successor) if is_api => of_election(&claim.election, &successor.election),
            None if cluster.vips().all(|(vip, _)| vip != claim.address) => {
                vec![Loss::of_asset(Asset::Address(claim.address))]
            }
            _ => Vec::new(),
        };
        losses.extend(lost.into_iter().map(|loss| loss.at(&claim.place)));
    }
    let kept = || new.iter().flat_map(|setup| &setup.programs).flat_map(|program| &program.listeners);
    let is_kept = |port| port == cluster.endpoint.port || kept().any(|listener| listener.covers(port));
    for listener in &old.listeners {
        // Its only port is that of its metrics, which it opens whether or not anybody asks.
        if old.name == kube_vip::NAME {
            let is_lost = cluster.balancer_type == Some(kube_vip::NAME) && new.is_some() && !is_kept(listener.port);
            losses.extend(is_lost.then(|| {
                keep("cluster.balancer.metricsPort", format!("metrics on port {}", listener.port), Some(&listener.port))
            }));
            continue;
        }
        let ports = PortRange { first: listener.port, last: listener.last_port.unwrap_or(listener.port) };
        if let Some(port) = ports.ports().find(|&port| !is_kept(port)) {
            losses.push(Loss::of_listener(listener, port).at(&listener.place));
        }
        // Another listener's backends go, or stay, with its port.
        let is_api = |server: &&Server| server.port.unwrap_or(listener.port) == cluster.api_port;
        for server in listener.servers.iter().filter(is_api) {
            let backend = server.address.as_deref().and_then(IpAddr::parse).filter(|ip| !ip.is_unspecified());
            if let Some(backend) = backend.filter(|&ip| !cluster.control_planes().any(|host| host.owns(ip))) {
                let hint = "To keep it, add it to `hosts` with the role `control-plane`.";
                losses.push(Loss::new("hosts", format!("the backend {backend}"), hint).at(&server.place));
            }
        }
    }
    losses
}

/// With no `value`, the old one is secret or too long to show, or the field spells it in another way.
fn keep(field: &str, what: String, value: Option<&dyn Display>) -> Loss {
    Loss::new(field, what, way_to_keep(field, value))
}

pub fn way_to_keep(field: &str, value: Option<&dyn Display>) -> String {
    match value {
        Some(value) => format!("To keep it, set `{field}` to {}.", quoted(&value.to_string())),
        None => format!("To keep it, put what the hosts have now into `{field}`."),
    }
}

/// The image and the variables of a pod that its successor lacks.
pub fn of_pod(cluster: &Cluster, old: &Pod, new: Option<&Pod>) -> Vec<Loss> {
    let mut losses = Vec::new();
    let short = |image: &str| image.trim_start_matches("docker.io/").trim_start_matches("library/").to_owned();
    if new.is_some_and(|new| short(&new.image) != short(&old.image)) {
        let is_beside = cluster.has_proxy_beside && old.program != kube_vip::NAME;
        let field = if is_beside { "localProxySettings.image" } else { "image" };
        let loss =
            keep(&format!("cluster.balancer.{field}"), format!("the image {}", quoted(&old.image)), Some(&old.image));
        let is_chosen = cluster.stated.image_registry.is_some()
            || cluster.stated.balancer.is_some_and(|it| !it.0.at(field).is_blank());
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
        let (stated, is_secret) = (format!("{name}={value}"), secrets::is_secret_key(name));
        let setting = if is_secret { format!("another {}", quoted(name)) } else { quoted(&stated) };
        let field = match &**name {
            // These are off, have no effect alone, are kube-vip's defaults, or were reported above.
            _ if value.eq_ignore_ascii_case("false") => continue,
            "address" | "vip_address" | "vip_cidr" | "vip_subnet" | "vip_nodename" | "lb_port" | "bgp_peeras"
            | "prometheus_server" => {
                continue;
            }
            "vip_leasename" | "svc_leasename" | "dns_mode" | "lb_fwdmethod"
                if matches!(&**value, "plndr-cp-lock" | "plndr-svcs-lock" | "first" | "local") =>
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
        // Without its name, a value may not be recognised as a password.
        let is_shown_whole = !is_secret && secrets::scrub(&stated) == stated;
        let is_copied = is_shown_whole && field.starts_with("cluster.balancer.env.");
        let value = is_copied.then_some(value as &dyn Display);
        let loss = match &**name {
            "svc_enable" => {
                keep(&field, format!("addresses for Services ({setting})"), value).stopping(Asset::Services)
            }
            _ => keep(&field, setting, value),
        };
        losses.push(loss.at(place));
    }
    losses
}
