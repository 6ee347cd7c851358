//! Any two valid documents have a proved plan between them.

use serde_json::{Value as Json, json};

use super::hosts::Hosts;
use super::surveys::waits_for_provider;
use super::tally::{Tally, for_each_hard_pair, for_each_pair};
use super::{call, diff};
use crate::Response;

#[test]
fn every_pair_has_a_plan_and_so_has_every_removal() {
    for_each_pair(|tally, [old, new], _, number| {
        tally.judge("diff", &diff(old, new), || json!({"op": "diff", "old": old, "new": new}));
        let unchanged = diff(old, old);
        assert!(unchanged.plan.is_empty() && unchanged.runs.is_some_and(|runs| runs.is_empty()), "{old}");
        let mut removal = old.clone();
        (removal["op"], removal["teardown"]) = ("remove".into(), (number % 4 == 0).into());
        tally.judge("remove", &call(&removal), || removal.clone());
    });
}

#[test]
fn a_saved_response_gives_the_plan_that_its_document_gives() {
    for_each_pair(|tally, [old, new], [installed, _], _| {
        let saved = json!({"sources": [{"name": "saved.json", "text": installed.to_json()}]});
        let [by_document, by_response] =
            [old, &saved].map(|old| diff(old, new)).map(|response| json!([response.plan, response.runs]));
        let outcome = if by_document == by_response { "proved: the same plan" } else { "failed: another plan" };
        tally.note(outcome.into(), || json!({"op": "diff", "old": old, "new": new}).to_string());
    });
}

#[test]
fn a_plan_that_stops_anywhere_can_be_planned_again_and_ends_as_a_fresh_install_does() {
    for_each_pair(stops_and_plans_again);
}

#[test]
fn so_can_the_plans_of_the_hard_pairs() {
    for_each_hard_pair(stops_and_plans_again);
}

fn stops_and_plans_again(tally: &Tally, [old, new]: [&Json; 2], [installed, fresh]: [&Response; 2], number: usize) {
    let (plan, mut hosts) = (diff(old, new), Hosts::installed(installed));
    let is_on_hosts = |response: &Response| response.installed.as_ref().unwrap().cluster.is_on_hosts();
    if !plan.ok || !(is_on_hosts(installed) || is_on_hosts(fresh)) {
        return;
    }
    let steps = hosts.clone().follow(&plan, usize::MAX);
    hosts.follow(&plan, number % (steps + 1));
    if hosts.has_moved_server {
        return tally.note("left out: a server has moved, and the old input must say so".into(), String::new);
    }
    let mut again = new.clone();
    again["observed"]["files"] = hosts.observed()["files"].take();
    let request = || json!({"op": "diff", "old": old, "new": again});
    let second = call(&request());
    if tally.judge("again", &second, request) && is_on_hosts(fresh) && !waits_for_provider(fresh) {
        hosts.follow(&second, usize::MAX);
        let difference = hosts.difference_from(fresh);
        let outcome = difference.map_or("proved: the same end".into(), |path| format!("failed: another {path}"));
        tally.note(outcome, || request().to_string());
    }
}
