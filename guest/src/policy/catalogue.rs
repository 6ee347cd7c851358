//! Collects the built-in rules from the folders that have them.

use crate::balancers::Type;
use crate::findings::{self, Findings, Rule};
use crate::model::Cluster;
use crate::rules::{self, RuleSet};
use crate::{audit, change, cloud_init, fleet, read};

const GENERAL: [&RuleSet; 5] =
    [&rules::document::RULES, &rules::hosts::RULES, &rules::endpoint::RULES, &rules::proxy::RULES, &rules::vip::RULES];

fn rule_sets() -> impl Iterator<Item = &'static RuleSet> + Clone {
    let of_balancers = Type::ALL.iter().filter_map(|kind| kind.rules());
    let of_reading = read::rule_sets();
    GENERAL.into_iter().chain(of_balancers).chain([&cloud_init::rules::RULES]).chain(of_reading).chain([
        &change::rules::RULES,
        &audit::rules::RULES,
        &fleet::rules::RULES,
    ])
}

pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    findings::input::RULES.iter().chain(rule_sets().flat_map(|set| set.rules)).copied()
}

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    rule_sets().flat_map(|set| set.checks).for_each(|check| check(cluster, findings));
}
