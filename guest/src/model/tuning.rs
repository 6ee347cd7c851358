//! A proxy's timeouts and health checks, with their defaults.

use serde_json::{Value as Json, json};

use crate::document::{HealthCheck, Timeouts};
use crate::values::{Duration, Image, Scalar, UrlPath};

/// The first with `http-request return`, and with `use-server` by a variable.
pub const OLDEST_HAPROXY: [u32; 2] = [2, 2];

#[derive(Clone, Copy, PartialEq)]
pub enum Proxy {
    Haproxy,
    Nginx,
}

#[derive(Clone, Copy)]
pub struct Tuning<'s> {
    pub program: Proxy,
    pub connect: Duration,
    pub idle: Duration,
    pub interval: Duration,
    pub timeout: Duration,
    pub fall: u32,
    pub rise: u32,
    pub path: Option<&'s UrlPath>,
    pub max_connections: u32,
    /// The image that the user has chosen, if it runs in a pod.
    pub image: Option<&'s Image>,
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
        Self {
            program,
            connect: timeouts.and_then(|timeouts| timeouts.connect).unwrap_or(Duration(1_500)),
            idle: timeouts.and_then(|timeouts| timeouts.idle).unwrap_or(Self::IDLE),
            interval: check.and_then(|check| check.interval).unwrap_or(Duration::seconds(2)),
            timeout: check.and_then(|check| check.timeout).unwrap_or(Duration(1_500)),
            fall: check.and_then(|check| check.fall).map_or(2, |fall| fall.0),
            rise: check.and_then(|check| check.rise).map_or(2, |rise| rise.0),
            path: check.and_then(|check| check.path.as_ref()),
            max_connections,
            image: None,
        }
    }

    /// In the shape of a balancer's fields.
    pub fn to_json(self) -> Json {
        let [connect, idle, interval, timeout] =
            [self.connect, self.idle, self.interval, self.timeout].map(|time| time.to_json());
        json!({
            "maxConnections": self.max_connections,
            "timeouts": {"connect": connect, "idle": idle},
            "healthCheck": {"interval": interval, "timeout": timeout, "fall": self.fall, "rise": self.rise},
        })
    }

    /// The time to the next probe once one has failed.
    pub fn recheck(&self) -> Duration {
        self.interval.min(Duration(500))
    }

    /// How long a frozen server may keep its clients.
    pub fn detection_seconds(&self) -> u64 {
        let probe = u64::from(self.timeout.max(self.connect.min(self.interval)).0) + u64::from(self.recheck().0);
        (u64::from(self.interval.0) + probe * u64::from(self.fall)).div_ceil(1_000)
    }
}
