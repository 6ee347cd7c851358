//! The rules that hold for every balancer. Each file has one rule: its page, its check and its messages.
//!
//! A rule that is particular to one balancer or one format is in that one's folder.

pub mod document;
pub mod endpoint;
pub mod hosts;
pub mod proxy;
pub mod vip;

use crate::findings::{Findings, Rule};
use crate::model::Cluster;

/// The rules of one folder.
pub struct RuleSet {
    pub rules: &'static [&'static Rule],
    pub checks: &'static [fn(&Cluster, &mut Findings)],
}

/// Declares a folder's rules, one module each, and its `RULES`. Those under `checks` have a `check` that runs on every
/// cluster. Those under `reported` need more than the cluster, so the stage that has it calls them.
macro_rules! rules {
    (checks: [$($checked:ident),* $(,)?], reported: [$($reported:ident),* $(,)?],) => {
        $(pub mod $checked;)*
        $(pub mod $reported;)*
        pub const RULES: $crate::rules::RuleSet = $crate::rules::RuleSet {
            rules: &[$(&$checked::RULE,)* $(&$reported::RULE,)*],
            checks: &[$($checked::check),*],
        };
    };
}
pub(crate) use rules;
