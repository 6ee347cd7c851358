//! The fields of an `haproxy` or `nginx` balancer, and their defaults.

use crate::document::{HealthCheck, Listener, Timeouts, record};
use crate::model::{HEALTH_PORT, Local, Proxy, Tuning};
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

/// The fields that both balancers have, and after them the `$field`s that only one has.
macro_rules! local_balancer {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $key:literal $field:ident: $type:ty,)* }) => {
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
                $($(#[$field_meta])* $key $field: $type,)*
            }
        }

        impl $name {
            fn shared_settings(&self) -> Local<'_> {
                let connections = self.max_connections.map_or(Tuning::LOCAL_CONNECTIONS, |most| most.0);
                let tuning = Tuning::new(Proxy::$name, &self.timeouts, &self.health_check, connections);
                Local {
                    health_port: self.health_port.unwrap_or(HEALTH_PORT),
                    config_dir: self.config_dir.as_ref(),
                    tuning: Tuning { is_local: true, image: self.image.as_ref(), ..tuning },
                }
            }
        }
    };
}

local_balancer! {
    /// An haproxy on each worker's loopback.
    Haproxy {
        /// Further TCP ports, bound as the API's is.
        "listeners" listeners: Vec<Listener>,
        /// The port of haproxy's Prometheus exporter, on all addresses. Default: none.
        "metricsPort" metrics_port: Port,
    }
}
local_balancer! {
    /// An nginx on each worker's loopback.
    Nginx {}
}

pub trait LocalProxy: 'static {
    fn settings(&self) -> Local<'_>;

    fn dial(&self) -> Dial;

    /// Rules ask for these for each host.
    fn listeners(&self) -> &[Listener] {
        &[]
    }
}

impl LocalProxy for Haproxy {
    fn settings(&self) -> Local<'_> {
        let (local, listeners) = (self.shared_settings(), self.listeners());
        Local { tuning: Tuning { metrics_port: self.metrics_port, listeners, ..local.tuning }, ..local }
    }

    fn listeners(&self) -> &[Listener] {
        self.listeners.as_deref().unwrap_or_default()
    }

    fn dial(&self) -> Dial {
        self.dial.unwrap_or(Dial::Domain)
    }
}

impl LocalProxy for Nginx {
    fn settings(&self) -> Local<'_> {
        self.shared_settings()
    }

    fn dial(&self) -> Dial {
        self.dial.unwrap_or(Dial::Domain)
    }
}
