//! The rules that only these formats can break.

crate::rules::rules! {
    checks: [],
    reported: [no_fixed_endpoint],
}
