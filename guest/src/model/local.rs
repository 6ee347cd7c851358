//! The proxy on each node's loopback, whether it is the balancer or stands beside one.

use super::{Cluster, OpenPort, Proxy, Tuning};
use crate::document::LocalProxySettings;
use crate::values::{AbsolutePath, Bounded, Port};

/// Where a proxy tells whether it runs, unless the user says otherwise.
pub const HEALTH_PORT: Port = Bounded(8081);

pub struct Local<'s> {
    pub health_port: Port,
    pub config_dir: Option<&'s AbsolutePath>,
    pub tuning: Tuning<'s>,
}

impl<'s> Local<'s> {
    /// From the fields `localProxy` and `localProxySettings` of a balancer with a shared address.
    pub fn beside(is_on: Option<bool>, settings: &'s Option<LocalProxySettings>) -> Option<Self> {
        let settings = match (is_on, settings) {
            (Some(false), _) | (None, None) => return None,
            (_, settings) => settings.as_ref(),
        };
        let connections = settings.and_then(|it| it.max_connections).map_or(Tuning::LOCAL_CONNECTIONS, |most| most.0);
        let program = settings.and_then(|it| it.program).unwrap_or(Proxy::Haproxy);
        let (timeouts, check) = settings.map_or((&None, &None), |it| (&it.timeouts, &it.health_check));
        Some(Self {
            health_port: settings.and_then(|it| it.health_port).unwrap_or(HEALTH_PORT),
            config_dir: settings.and_then(|it| it.config_dir.as_ref()),
            tuning: Tuning {
                fields: "cluster.balancer.localProxySettings",
                is_local: true,
                image: settings.and_then(|it| it.image.as_ref()),
                metrics_port: settings.and_then(|it| it.metrics_port),
                ..Tuning::new(program, timeouts, check, connections)
            },
        })
    }

    pub fn open_ports(&self, cluster: &Cluster) -> Vec<OpenPort> {
        let path = if cluster.has_proxy_beside { "cluster.apiServerPort" } else { "cluster.endpoint.port" };
        let own = [
            OpenPort::new("the proxy", cluster.local_port(), path),
            OpenPort::new("its health endpoint", self.health_port, self.tuning.field("healthPort")),
        ];
        own.into_iter().chain(self.tuning.further_ports()).collect()
    }
}
