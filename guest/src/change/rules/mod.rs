//! Rules for going from one balancer to another.

crate::rules::rules! {
    checks: [],
    reported: [endpoint_changed, lost_on_takeover, skipped_host, stranded_clients, unsafe_change],
}
