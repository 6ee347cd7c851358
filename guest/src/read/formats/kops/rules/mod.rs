//! The rules that only this format can break.

crate::rules::rules! {
    checks: [],
    reported: [no_balancer_requested],
}
