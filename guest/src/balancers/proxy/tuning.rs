//! Timeouts and health checks, with their defaults.

use crate::balancers::Slowness;
use crate::document::record;
use crate::values::{Duration, UrlPath, Whole};

record! {
    /// How long the proxy waits.
    pub struct Timeouts {
        /// How long a connection to a server may take before the next is tried. Default: `1500ms`.
        "connect" connect: Duration,
        /// How long a quiet connection, such as `kubectl exec`, is kept. Default: `4h`.
        "idle" idle: Duration,
    }
}

record! {
    /// How each server is probed. nginx has no probes: there a server is left out for `interval` times `rise` after
    /// `fall` failed connections.
    pub struct HealthCheck {
        /// The time between probes of a healthy server. Default: `2s`.
        "interval" interval: Duration,
        /// How long a server may take to answer. Default: `1500ms`.
        "timeout" timeout: Duration,
        /// How many failures in a row take a server out. Default: 2.
        "fall" fall: Whole<2, 100>,
        /// How many successes in a row bring it back. Default: 2.
        "rise" rise: Whole<1, 100>,
        /// What must answer 200 for a server to get new connections. Default: `/readyz` where that needs no credentials.
        "path" path: UrlPath,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Haproxy,
    Nginx,
}

#[derive(Clone, Copy)]
pub struct Tuning<'s> {
    pub program: Program,
    pub connect: Duration,
    pub idle: Duration,
    pub interval: Duration,
    pub timeout: Duration,
    pub fall: u32,
    pub rise: u32,
    pub path: Option<&'s UrlPath>,
    pub max_connections: u32,
}

impl<'s> Tuning<'s> {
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
        program: Program,
        timeouts: &'s Option<Timeouts>,
        check: &'s Option<HealthCheck>,
        max_connections: u32,
    ) -> Self {
        let (timeouts, check) = (timeouts.as_ref(), check.as_ref());
        Self {
            program,
            connect: timeouts.and_then(|timeouts| timeouts.connect).unwrap_or(Duration(1_500)),
            idle: timeouts.and_then(|timeouts| timeouts.idle).unwrap_or(Duration::seconds(4 * 3_600)),
            interval: check.and_then(|check| check.interval).unwrap_or(Duration::seconds(2)),
            timeout: check.and_then(|check| check.timeout).unwrap_or(Duration(1_500)),
            fall: check.and_then(|check| check.fall).map_or(2, |fall| fall.0),
            rise: check.and_then(|check| check.rise).map_or(2, |rise| rise.0),
            path: check.and_then(|check| check.path.as_ref()),
            max_connections,
        }
    }

    /// The time to the next probe once one has failed.
    pub fn recheck(&self) -> Duration {
        self.interval.min(Duration(500))
    }

    /// How long a frozen server may keep its clients.
    fn detection_seconds(&self) -> u64 {
        let probe = u64::from(self.timeout.max(self.connect.min(self.interval)).0) + u64::from(self.recheck().0);
        (u64::from(self.interval.0) + probe * u64::from(self.fall)).div_ceil(1_000)
    }

    pub fn slowness(&self) -> Option<Slowness> {
        const SLOW_SECONDS: u64 = 60;
        if self.program == Program::Nginx {
            return Some(Slowness {
                path: "cluster.balancer.type",
                message: "nginx has no active health checks: a server that is frozen, or shutting down but still accepting, keeps its share of traffic".into(),
                hint: "Set `type: haproxy`, which takes such a server out within seconds.".into(),
            });
        }
        let seconds = self.detection_seconds();
        (seconds > SLOW_SECONDS).then(|| Slowness {
            path: "cluster.balancer.healthCheck",
            message: format!("with these checks, a frozen server keeps its clients for up to {seconds} seconds"),
            hint: "Lower `interval`, `timeout` or `fall`. The defaults are 2s, 1500ms and 2.".into(),
        })
    }
}
