//! Rules for reading files, which several formats share.

pub mod examples;

crate::rules::rules! {
    checks: [],
    reported: [
        several_clusters,
        overruled_policy,
        ambiguous_address,
        unresolved_expression,
        ignored_setting,
        unassigned_host,
        unfiltered_api,
        refused_probes,
        unchecked_variable,
        conflicting_bootstrap,
        replaced_bootstrap,
    ],
}
