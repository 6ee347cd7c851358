//! The rules that only this format can break.

crate::rules::rules! {
    checks: [],
    reported: [proxy_port_mismatch, older_default_domain],
}
