//! Rules for keepalived.

crate::rules::rules! {
    checks: [default_router_id, ignored_auth_pass, mixed_address_families],
    reported: [],
}
