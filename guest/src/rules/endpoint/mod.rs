//! Rules for the endpoint, whichever balancer is behind it.

use crate::document::Probe;
use crate::model::Cluster;
use crate::values::socket;

crate::rules::rules! {
    checks: [
        missing_cert_san,
        unreachable_server,
        port_conflict,
        fixed_port,
        unbound_address,
        unused_endpoint_address,
        missing_domain,
        incomplete_endpoint,
        slow_failover,
        broken_version,
    ],
    reported: [proxied_endpoint],
}

/// Each observed probe, with the path of what it dialled.
fn probes<'c>(cluster: &'c Cluster) -> impl Iterator<Item = (&'c Probe, String)> {
    let probes = cluster.document.observed.iter().flat_map(|observed| observed.probes.iter().flatten());
    probes.map(|probe| {
        let dialled = |host: &crate::model::Host| {
            host.ip()
                .filter(|ip| probe.address.as_deref() == Some(&socket(ip, cluster.api_port)))
                .map(|ip| host.path_of(ip))
        };
        (probe, cluster.control_planes().find_map(dialled).unwrap_or("cluster.endpoint".into()))
    })
}
