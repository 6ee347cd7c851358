//! Any two valid documents have a proved plan between them. `FAIRLEAD_PAIRS` sets how many pairs are tried.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::hosts::Hosts;
use super::{call, diff, render};
use crate::Response;
use crate::findings::Severity;
use crate::samples;

/// The outcomes by kind, each with its number and its smallest example.
#[derive(Default)]
struct Tally(RefCell<BTreeMap<String, (u32, String)>>);

impl Tally {
    fn note(&self, outcome: String, example: impl Fn() -> String) {
        let mut outcomes = self.0.borrow_mut();
        let (count, smallest) = outcomes.entry(outcome.clone()).or_default();
        *count += 1;
        let example = if outcome.starts_with("failed") { example() } else { String::new() };
        if *count == 1 || example.len() < smallest.len() {
            *smallest = example;
        }
    }

    /// Tells whether there is a plan. A refusal is one that the planner foresees, and a failure is any other error.
    fn judge(&self, what: &str, response: &Response, request: impl Fn() -> Json) -> bool {
        let outcome = match response.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
            None => format!("proved: {what}"),
            Some(error) if error.message.starts_with("no plan can") => format!("refused: {what}: {}", error.message),
            Some(error) => {
                format!("failed: {what}: {}", error.message.replace(|letter: char| letter.is_ascii_digit(), ""))
            }
        };
        self.note(outcome, || request().to_string());
        response.ok
    }

    fn count(&self, start: &str) -> u32 {
        self.0.borrow().iter().filter(|(outcome, _)| outcome.starts_with(start)).map(|(_, (count, _))| count).sum()
    }

    fn finish(&self) {
        self.0
            .borrow()
            .iter()
            .for_each(|(outcome, (count, example))| println!("{count:6} {outcome}\n       {example}"));
        assert_eq!(self.count("failed"), 0);
        assert!(self.count("refused") * 50 < self.count("proved"), "refusing is no way to pass");
    }
}

/// Runs a test on pairs of which both sides render, with a random number and both renderings.
fn for_each_pair(test: impl Fn(&Tally, [&Json; 2], [&Response; 2], usize)) {
    let wanted = std::env::var("FAIRLEAD_PAIRS").map_or(300, |number| number.parse().unwrap());
    let (tally, tried) = (Tally::default(), RefCell::new(0));
    samples::for_each(wanted * 4, (samples::pair(), any::<usize>()), |((old, new), number)| {
        if *tried.borrow() == wanted {
            return;
        }
        let (old, new) = (old.document(), new.document());
        let renderings = [&old, &new].map(render);
        for (document, rendering) in [&old, &new].into_iter().zip(&renderings) {
            if rendering.diagnostics.iter().any(|diagnostic| diagnostic.code == "unsafe-change") {
                tally.judge("render", rendering, || document.clone());
            }
        }
        if renderings.iter().all(|rendering| rendering.ok) {
            *tried.borrow_mut() += 1;
            test(&tally, [&old, &new], renderings.each_ref(), number);
        }
    });
    tally.finish();
    assert_eq!(tried.into_inner(), wanted);
}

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
    for_each_pair(|tally, [old, new], [installed, fresh], number| {
        let (plan, mut hosts) = (diff(old, new), Hosts::installed(installed));
        let is_on_hosts = |response: &Response| response.installed.as_ref().unwrap().cluster.front().is_none();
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
        if tally.judge("again", &second, request) && is_on_hosts(fresh) {
            hosts.follow(&second, usize::MAX);
            let wanted = Hosts::installed(fresh);
            let difference = hosts
                .of_members(fresh)
                .symmetric_difference(&wanted.of_members(fresh))
                .map(|(_, path, _)| (*path).clone())
                .find(|path| !path.ends_with("zz-fairlead.yaml"));
            let outcome = difference.map_or("proved: the same end".into(), |path| format!("failed: another {path}"));
            tally.note(outcome, || request().to_string());
        }
    });
}
