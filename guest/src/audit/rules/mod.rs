//! The rules that only an audit has. A message points at a line, and its help is in that file's own syntax.

mod examples;
pub mod unfilled_template;

use super::subject::Check;
use crate::rules::RuleSet;

macro_rules! audit_rules {
    ($($rule:ident),* $(,)?) => {
        $(pub mod $rule;)*
        pub const RULES: RuleSet = RuleSet { rules: &[&unfilled_template::RULE, $(&$rule::RULE),*], checks: &[] };
        pub const CHECKS: &[Check] = &[$($rule::check),*];
    };
}

audit_rules![
    ambiguous_api,
    no_api_balancer,
    missing_include,
    not_audited,
    refused_config,
    missing_final_newline,
    no_passthrough,
    failing_health_check,
    shallow_health_check,
    stuck_sessions,
    missing_timeout,
    unlimited_connections,
    open_stats_page,
    bound_to_vip,
    vip_stays_on_failure,
    split_election,
    always_pulled_image,
    wrong_kubeconfig,
    missing_backend,
    unknown_backend,
    endpoint_mismatch,
];
