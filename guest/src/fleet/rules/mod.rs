//! The rules across clusters. Each cluster in a clash gets its own finding, which names another.

mod examples;
mod host_in_two_clusters;
mod shared_name;
mod shared_node_port;
mod shared_router_id;
mod shared_vip;
mod sharing;

use super::holdings::{Clash, Holdings};
use crate::rules::RuleSet;

pub const RULES: RuleSet = RuleSet {
    rules: &[
        &shared_vip::RULE,
        &shared_router_id::RULE,
        &host_in_two_clusters::RULE,
        &shared_node_port::RULE,
        &shared_name::RULE,
    ],
    checks: &[],
};

pub fn check(fleet: &[Holdings]) -> impl Iterator<Item = Clash> {
    let checks = [
        shared_vip::check,
        shared_router_id::check,
        host_in_two_clusters::check,
        shared_node_port::check,
        shared_name::check,
    ];
    checks.into_iter().flat_map(|check| check(fleet))
}
