//! A proxy's timeouts and health checks, with their defaults.

use serde_json::{Value as Json, json};

use super::OpenPort;
use crate::document::{HealthCheck, Listener, Proxy, Timeouts};
use crate::values::{Duration, Image, Port, Scalar, UrlPath};

/// The first with `http-request return`, and with `use-server` by a variable.
pub const OLDEST_HAPROXY: [u32; 2] = [2, 2];

/// The probes of one question.
#[derive(Clone, Copy)]
pub struct Probes {
    pub interval: Duration,
    /// The time to the next probe once one has failed.
    pub recheck: Duration,
    pub timeout: Duration,
    pub fall: u32,
}

impl Probes {
    /// Two fail in 3.3 seconds, which outlasts a pause of 3. haproxy gives a handshake no longer than the interval, so
    /// with a shorter one a busy server loses its clients.
    const QUICK: Self = Self { interval: Duration(1_500), recheck: Duration(300), timeout: Duration(1_500), fall: 2 };
}

#[derive(Clone, Copy)]
pub struct Tuning<'s> {
    pub program: Proxy,
    /// The path of the mapping that has its settings.
    pub fields: &'static str,
    /// Whether each node has one of its own.
    pub is_local: bool,
    pub connect: Duration,
    pub idle: Duration,
    pub probes: Probes,
    /// The probes that decide whether an API server keeps its clients.
    pub liveness: Probes,
    pub rise: u32,
    pub path: Option<&'s UrlPath>,
    pub max_connections: u32,
    /// The image that the user has chosen, if it runs in a pod.
    pub image: Option<&'s Image>,
    pub metrics_port: Option<Port>,
    pub listeners: &'s [Listener],
}

impl<'s> Tuning<'s> {
    pub const IDLE: Duration = Duration::seconds(4 * 3_600);
    /// One node's clients.
    pub const LOCAL_CONNECTIONS: u32 = 4_000;
    /// kubelet, kube-proxy and the network plugin each keep one open.
    pub const CONNECTIONS_OF_A_NODE: usize = 4;

    /// A whole cluster's clients. It grows in steps, so that adding a worker hardly ever changes the balancer.
    pub fn shared_connections(nodes: usize) -> u32 {
        const STEP: usize = 8_000;
        ((nodes * Self::CONNECTIONS_OF_A_NODE).div_ceil(STEP).next_power_of_two() * STEP) as u32
    }

    pub fn new(
        program: Proxy,
        timeouts: &'s Option<Timeouts>,
        check: &'s Option<HealthCheck>,
        max_connections: u32,
    ) -> Self {
        let (timeouts, check) = (timeouts.as_ref(), check.as_ref());
        let stated = check.map_or((None, None, None), |check| (check.interval, check.timeout, check.fall));
        let (interval, timeout, fall) = stated;
        let interval = interval.unwrap_or(Duration::seconds(2));
        let probes = Probes {
            interval,
            recheck: interval.min(Duration(500)),
            timeout: timeout.unwrap_or(Duration(1_500)),
            fall: fall.map_or(2, |fall| fall.0),
        };
        Self {
            program,
            fields: "cluster.balancer",
            is_local: false,
            connect: timeouts.and_then(|timeouts| timeouts.connect).unwrap_or(Duration(1_500)),
            idle: timeouts.and_then(|timeouts| timeouts.idle).unwrap_or(Self::IDLE),
            probes,
            // The quick times only fit together.
            liveness: if stated == (None, None, None) { Probes::QUICK } else { probes },
            rise: check.and_then(|check| check.rise).map_or(2, |rise| rise.0),
            path: check.and_then(|check| check.path.as_ref()),
            max_connections,
            image: None,
            metrics_port: None,
            listeners: &[],
        }
    }

    /// The path of one of its fields.
    pub fn field(&self, name: &str) -> String {
        format!("{}.{name}", self.fields)
    }

    /// Those of its metrics and its listeners.
    pub fn further_ports(&self) -> impl Iterator<Item = OpenPort> {
        let metrics = self.metrics_port.map(|port| OpenPort::new("its metrics", port, self.field("metricsPort")));
        let listener = |(at, listener): (usize, &Listener)| {
            let path = self.field(&format!("listeners[{at}].port"));
            Some(OpenPort::new(format!("the listener `{}`", listener.name()), listener.port?, path))
        };
        metrics.into_iter().chain(self.listeners.iter().enumerate().filter_map(listener))
    }

    /// In the shape of a balancer's fields.
    pub fn to_json(self) -> Json {
        let [connect, idle, interval, timeout] =
            [self.connect, self.idle, self.probes.interval, self.probes.timeout].map(|time| time.to_json());
        json!({
            "maxConnections": self.max_connections,
            "timeouts": {"connect": connect, "idle": idle},
            "healthCheck": {"interval": interval, "timeout": timeout, "fall": self.probes.fall, "rise": self.rise},
        })
    }

    /// How long a frozen server may keep its clients.
    pub fn detection_seconds(&self) -> u64 {
        let Probes { interval, recheck, timeout, fall } = self.liveness;
        let probe = u64::from(timeout.max(self.connect.min(interval)).0) + u64::from(recheck.0);
        (u64::from(interval.0) + probe * u64::from(fall)).div_ceil(1_000)
    }
}
