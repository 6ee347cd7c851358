//! The two scripts that a runner needs before there is a plan.

use super::{quote, runtime};
use crate::model::Cluster;

/// Prints the host's files and facts.
pub fn survey(cluster: &Cluster) -> String {
    let distribution = cluster.distribution;
    let mut arguments = vec![
        distribution.kubelet_kubeconfig,
        distribution.admin_kubeconfig,
        cluster.static_pod_dir(),
        distribution.server_certificate,
    ];
    if let Some(agent) = &distribution.agent {
        arguments.extend([agent.config_file, agent.auto_apply_dir]);
        arguments.extend(distribution.worker_services);
    }
    calling("survey", &arguments.into_iter().map(quote::word).collect::<Vec<_>>().join(" "))
}

/// Takes, renews or gives up a server's lease.
pub fn lease() -> String {
    calling("lease", "\"$@\"")
}

fn calling(function: &'static str, arguments: &str) -> String {
    let definitions = runtime::definitions([function], runtime::Machine::Any);
    format!("#!/bin/sh\n{{\n{definitions}\n{function} {arguments} </dev/null\n}}\n")
}
