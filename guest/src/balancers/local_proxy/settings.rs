//! The fields of an `haproxy` or `nginx` balancer, and their defaults.

use crate::document::{HealthCheck, Timeouts, record};
use crate::model::{Proxy, Tuning};
use crate::values::{AbsolutePath, Bounded, Image, Port, choice};

choice! {
    /// What clients put in their URL. Default: `domain`, if there is one.
    pub enum Dial {
        /// The endpoint's domain, which `/etc/hosts` maps to loopback.
        Domain = "domain",
        /// 127.0.0.1, which the API servers' certificates must then name.
        Loopback = "loopback",
    }
}

/// The two balancers have the same fields and differ only in their program.
macro_rules! local_balancer {
    ($(#[$meta:meta])* $name:ident) => {
        record! {
            $(#[$meta])*
            pub struct $name {
                /// Replaces the pinned default image.
                "image" image: Image,
                "dial" dial: Dial,
                /// The loopback port that tells whether the proxy runs, and with which config. Default: 8081.
                "healthPort" health_port: Port,
                /// The folder of the config file. Default: `/etc/fairlead/` and the balancer's type.
                "configDir" config_dir: AbsolutePath,
                /// The most connections that one proxy holds. Default: 4000.
                "maxConnections" max_connections: Bounded<16, 1_000_000>,
                "timeouts" timeouts: Timeouts,
                "healthCheck" health_check: HealthCheck,
            }
        }

        impl LocalProxy for $name {
            fn settings(&self) -> Local<'_> {
                let connections = self.max_connections.map_or(Tuning::LOCAL_CONNECTIONS, |most| most.0);
                let tuning = Tuning::new(Proxy::$name, &self.timeouts, &self.health_check, connections);
                Local {
                    dial: self.dial.unwrap_or(Dial::Domain),
                    health_port: self.health_port.unwrap_or(Bounded(8081)),
                    config_dir: self.config_dir.as_ref(),
                    tuning: Tuning { image: self.image.as_ref(), ..tuning },
                }
            }
        }
    };
}

local_balancer! {
    /// An haproxy on each worker's loopback.
    Haproxy
}
local_balancer! {
    /// An nginx on each worker's loopback.
    Nginx
}

pub trait LocalProxy: 'static {
    fn settings(&self) -> Local<'_>;
}

pub struct Local<'s> {
    pub dial: Dial,
    pub health_port: Port,
    pub config_dir: Option<&'s AbsolutePath>,
    pub tuning: Tuning<'s>,
}
