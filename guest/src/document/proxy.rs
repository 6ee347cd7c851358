//! The settings that every balancer with an haproxy or an nginx has.

use super::Role;
use super::record;
use crate::values::{AbsolutePath, Bounded, DnsLabel, Duration, Image, Port, ServerName, UrlPath, choice};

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
    /// `fall` failed connections. Unless `interval`, `timeout` or `fall` is stated, haproxy also asks an API server
    /// every 1.5 seconds whether it answers at all.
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

record! {
    /// A further TCP port of haproxy, and where it leads.
    #[cfg_attr(test, schemars(rename = "ListenerSettings"))]
    pub struct Listener {
        /// Its name in haproxy's log and metrics. Default: `port-` and its port.
        "name" name: DnsLabel,
        /// Required. For a hosted balancer, it is a node port.
        "port" port: Port,
        /// The port on its servers. Default: `port`.
        "targetPort" target_port: Port,
        /// The role of the hosts that are its servers. Default: `worker`, unless there are `addresses`.
        "to" to: Role,
        /// Further servers, by address or name, which need not be in `hosts`.
        "addresses" addresses: Vec<ServerName>,
        "proxyProtocol" proxy_protocol: ProxyProtocol,
        "healthCheck" health_check: ListenerCheck,
        /// The most connections that it holds. They do not count against the API's. Default: 4000.
        "maxConnections" max_connections: Bounded<16, 1_000_000>,
    }
}

choice! {
    /// Whether the servers are told each client's address, which they must then expect. `true` is `v2`. Default: `none`.
    pub enum ProxyProtocol {
        None = "none" | "false",
        V1 = "v1",
        V2 = "v2" | "true",
    }
}

record! {
    /// What a listener's servers are asked. Default: whether they take a connection on `targetPort`.
    pub struct ListenerCheck {
        /// Another port to ask. It gets no PROXY header.
        "port" port: Port,
        /// What must answer 2xx or 3xx, in plain HTTP.
        "path" path: UrlPath,
    }
}

choice! {
    /// The program of a proxy. Default: `haproxy`.
    pub enum Proxy {
        Haproxy = "haproxy",
        Nginx = "nginx",
    }
}

record! {
    /// The proxy that `localProxy` gives each node. Its fields are those of the balancer of its type.
    pub struct LocalProxySettings {
        "type" program: Proxy,
        /// Replaces the pinned default image.
        "image" image: Image,
        /// The loopback port that tells whether the proxy runs, and with which config. Default: 8081.
        "healthPort" health_port: Port,
        /// The port of haproxy's Prometheus exporter, on all addresses. Default: none.
        "metricsPort" metrics_port: Port,
        /// The folder of the config file. Default: `/etc/fairlead/` and the proxy's type.
        "configDir" config_dir: AbsolutePath,
        /// The most connections that one proxy holds. Default: 4000.
        "maxConnections" max_connections: Bounded<16, 1_000_000>,
        "timeouts" timeouts: Timeouts,
        "healthCheck" health_check: HealthCheck,
    }
}
