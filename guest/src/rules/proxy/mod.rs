//! Rules for haproxy and nginx, wherever they run.

crate::rules::rules! {
    checks: [
        check_needs_credentials,
        heavy_health_checks,
        short_idle_timeout,
        too_few_connections,
        privileged_port,
        redundant_proxy,
        invalid_listener,
        empty_listener,
    ],
    reported: [],
}
