//! `haproxy.cfg` and `nginx.conf`, for wherever they run.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde_json::{Value as Json, json};

use super::in_place::{self, SPARES};
use super::route::Route;
use crate::job::Job;
use crate::model::{Cluster, Probes, Proxy, Tuning};
use crate::state::installed::Listener;
use crate::state::{Action, Condition, Container, sha256};
use crate::values::{Duration, Port, socket};

/// Where a proxy runs, which decides what it binds and how it stops.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    /// A static pod, for its own node.
    Loopback,
    /// A static pod that joining nodes use too.
    ControlPlanePod,
    /// A systemd service.
    Service,
    /// A pod with a network of its own.
    Hosted,
}

impl Site {
    fn is_static_pod(self) -> bool {
        matches!(self, Self::Loopback | Self::ControlPlanePod)
    }
}

pub struct Config {
    pub text: String,
    /// What the health endpoint says while this config runs. Empty if a user's template leaves that out.
    pub id: String,
    /// What it says while this config runs with any servers, if those can be set at run time.
    settings_id: Option<String>,
    /// Whether its static pod must start haproxy as root, which then gives its rights up.
    pub starts_as_root: bool,
    pub listeners: Vec<Listener>,
}

pub fn render(job: &mut Job, tuning: &Tuning, site: Site, routes: &[Route], health_port: Port) -> Config {
    let is_unprivileged = is_haproxy_pod(tuning, site);
    let has_low_port =
        routes.iter().map(|route| route.port).chain([health_port]).chain(tuning.metrics_port).any(Port::is_privileged);
    let config = render_as(job, tuning, site, routes, health_port, is_unprivileged && has_low_port);
    // Only root can read a config that holds a password.
    if is_unprivileged && !config.starts_as_root && job.has_password(&config.text) {
        return render_as(job, tuning, site, routes, health_port, true);
    }
    config
}

fn is_haproxy_pod(tuning: &Tuning, site: Site) -> bool {
    tuning.program == Proxy::Haproxy && site.is_static_pod()
}

fn render_as(job: &mut Job, tuning: &Tuning, site: Site, routes: &[Route], health_port: Port, as_root: bool) -> Config {
    // A config cannot hold its own checksum, so the id is the checksum of the text with this in its place.
    const ID_MARK: &str = "fairlead-config-id-goes-here";
    const SETTINGS_MARK: &str = "fairlead-settings-id-goes-here";
    let spares = if site.is_static_pod() { &SPARES[..] } else { &[] };
    let families = if job.cluster.has_ipv6() { 2 } else { 1 };
    let loopback: [IpAddr; 2] = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    let any: [IpAddr; 2] = [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()];
    let binds = if site == Site::Loopback { &loopback[..families] } else { &any[..families] };
    let health_binds = if site == Site::Hosted { binds } else { &loopback[..1] };
    let binds_of = |route: &Route| if route.is_private { &loopback[..1] } else { binds };
    let metrics_binds = tuning.metrics_port.map(|port| sockets(&any[..families], port));
    let of_listeners: u32 = routes.iter().filter_map(|route| Some(route.listener?.max_connections())).sum();
    let Probes { interval, recheck, timeout, fall } = tuning.probes;
    let liveness = tuning.liveness;

    let context = json!({
        "configId": ID_MARK,
        "settingsId": is_haproxy_pod(tuning, site).then_some(SETTINGS_MARK),
        "service": site == Site::Service,
        "startsAsRoot": as_root,
        "maxConnections": tuning.max_connections,
        "allConnections": tuning.max_connections + of_listeners,
        "timeouts": {"connect": tuning.connect, "idle": tuning.idle},
        "healthCheck": {
            "interval": interval,
            "recheck": recheck,
            "timeout": timeout,
            "fall": fall,
            "rise": tuning.rise,
            "penalty": Duration::seconds(interval.0.div_ceil(1_000) * tuning.rise),
        },
        "liveness": {"interval": liveness.interval, "recheck": liveness.recheck, "timeout": liveness.timeout, "fall": liveness.fall},
        "metricsBinds": metrics_binds.unwrap_or_default(),
        "healthBinds": sockets(health_binds, health_port),
        "routes": routes.iter().map(|route| route.context(sockets(binds_of(route), route.port), spares)).collect::<Json>(),
    });
    let text = job.text(tuning.program.config_name(), context);
    let backends: Vec<_> =
        settable(routes).flat_map(|route| ["servers", "ready"].map(|kind| format!("{}-{kind}", route.name))).collect();
    let settings_id = text.contains(SETTINGS_MARK).then(|| in_place::settings_id(&text, &backends));
    let text = text.replace(SETTINGS_MARK, settings_id.as_deref().unwrap_or_default());
    let id = if text.contains(ID_MARK) { sha256(&text)[..16].to_owned() } else { String::new() };
    let texts = |addresses: &[IpAddr]| addresses.iter().map(IpAddr::to_string).collect();
    let listeners = routes.iter().map(|route| Listener::new(route.port, texts(binds_of(route)), route.backends()));
    let metrics = tuning.metrics_port.map(|port| Listener::new(port, texts(&any[..families]), Vec::new()));
    let listeners =
        listeners.chain([Listener::new(health_port, texts(health_binds), Vec::new())]).chain(metrics).collect();
    Config { text: text.replace(ID_MARK, &id), id, settings_id, starts_as_root: as_root, listeners }
}

/// The routes whose servers can be set at run time. A listener's may be names, or none at all.
fn settable<'r, 'c>(routes: &'r [Route<'c>]) -> impl Iterator<Item = &'r Route<'c>> {
    routes.iter().filter(|route| route.listener.is_none())
}

fn sockets(addresses: &[IpAddr], port: Port) -> Vec<String> {
    addresses.iter().map(|address| socket(address, port)).collect()
}

impl Proxy {
    pub fn name(self) -> &'static str {
        self.word()
    }

    pub fn config_name(self) -> &'static str {
        match self {
            Self::Haproxy => "haproxy.cfg",
            Self::Nginx => "nginx.conf",
        }
    }

    pub fn config_dir_in_image(self) -> &'static str {
        match self {
            Self::Haproxy => "/usr/local/etc/haproxy",
            Self::Nginx => "/etc/nginx",
        }
    }

    fn default_image(self, cluster: &Cluster) -> String {
        let name = match self {
            Self::Haproxy => "library/haproxy:3.2.21-alpine",
            Self::Nginx => "library/nginx:1.30.1-alpine",
        };
        cluster.default_image("docker.io", name)
    }
}

impl Config {
    /// `service` is the one that runs it, if it is no pod.
    pub fn ports_are_free(&self, service: Option<&str>) -> Action {
        let sockets = self
            .listeners
            .iter()
            .flat_map(|listener| listener.addresses.iter().map(|address| socket(address, listener.port)));
        Action::CheckPortsFree { sockets: sockets.collect(), service: service.map(Into::into) }
    }

    /// Passes once this config is running, apart from servers that are set at run time.
    pub fn test(&self, health_port: Port) -> Action {
        let contains = self.settings_id.as_ref().unwrap_or(&self.id).clone();
        Action::Wait(Condition::Http { url: health_url(health_port), contains })
    }

    pub fn reload(&self, container: Container, routes: &[Route], health_port: Port) -> Action {
        Action::ReloadProxy {
            container,
            url: health_url(health_port),
            config_id: self.id.clone(),
            settings_id: self.settings_id.clone(),
            routes: settable(routes).filter(|_| self.settings_id.is_some()).map(Route::servers).collect(),
        }
    }
}

fn health_url(port: Port) -> String {
    format!("http://127.0.0.1:{port}/healthz")
}

impl Tuning<'_> {
    pub fn image_in(&self, cluster: &Cluster) -> String {
        self.image.map_or_else(|| self.program.default_image(cluster), ToString::to_string)
    }
}
