//! The rules that documents have too, as they apply to a running balancer's files.

mod failover;
mod keepalived;
mod kube_vip;
mod proxy;

use super::subject::Check;

pub const CHECKS: &[Check] = &[
    proxy::size,
    proxy::idle_timeout,
    proxy::connections,
    proxy::credentials,
    proxy::single_server,
    failover::check,
    keepalived::check,
    kube_vip::check,
];
