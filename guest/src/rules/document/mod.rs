//! Rules for the document as a whole.

crate::rules::rules! {
    checks: [mismatched_distribution],
    reported: [retired_revision, exposed_secret, dropped_step],
}
