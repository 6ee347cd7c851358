//! The settings that every balancer with an haproxy or an nginx has.

use super::record;
use crate::values::{Bounded, Duration, UrlPath};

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
        "fall" fall: Bounded<2, 100>,
        /// How many successes in a row bring it back. Default: 2.
        "rise" rise: Bounded<1, 100>,
        /// What must answer 200 for a server to get new connections. Default: `/readyz` where that needs no credentials.
        "path" path: UrlPath,
    }
}
