//! The rules that only this format can break.

crate::rules::rules! {
    checks: [node_drift],
    reported: [unready_node],
}
