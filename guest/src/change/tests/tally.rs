//! Runs a test on random pairs of documents, and counts its outcomes. `FAIRLEAD_PAIRS` sets how many pairs are tried.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::Value as Json;

use super::render;
use crate::Response;
use crate::findings::Severity;
use crate::samples;

/// The outcomes by kind, each with its number and its smallest example.
#[derive(Default)]
pub struct Tally(RefCell<BTreeMap<String, (u32, String)>>);

impl Tally {
    pub fn note(&self, outcome: String, example: impl Fn() -> String) {
        let mut outcomes = self.0.borrow_mut();
        let (count, smallest) = outcomes.entry(outcome.clone()).or_default();
        *count += 1;
        let example = if outcome.starts_with("failed") { example() } else { String::new() };
        if *count == 1 || example.len() < smallest.len() {
            *smallest = example;
        }
    }

    /// Tells whether there is a plan. A refusal is one that the planner foresees, and a failure is any other error.
    pub fn judge(&self, what: &str, response: &Response, request: impl Fn() -> Json) -> bool {
        let outcome = match response.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
            None => format!("proved: {what}"),
            Some(error) if error.message.starts_with("no plan can") => format!("refused: {what}: {}", error.message),
            Some(error) => {
                format!("failed: {what}: {}", error.message.replace(|letter: char| letter.is_ascii_digit(), ""))
            }
        };
        self.note(outcome, || request().to_string());
        let mut ids = std::collections::BTreeSet::new();
        if let Some(step) = response.plan.iter().find(|step| !ids.insert(&step.id)) {
            self.note(format!("failed: {what}: two steps are called {}", step.id), || request().to_string());
        }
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
pub fn for_each_pair(test: impl Fn(&Tally, [&Json; 2], [&Response; 2], usize)) {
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

/// Runs a test on the pairs in which long runs have found a fault, with each number below a pair's `stops`.
pub fn for_each_hard_pair(test: impl Fn(&Tally, [&Json; 2], [&Response; 2], usize)) {
    let tally = Tally::default();
    for line in include_str!("hard_pairs.jsonl").lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let pair = [&case["old"], &case["new"]];
        let renderings = pair.map(render);
        tally.judge("diff", &super::diff(pair[0], pair[1]), || case.clone());
        (0..case["stops"].as_u64().unwrap())
            .for_each(|number| test(&tally, pair, renderings.each_ref(), number as usize));
    }
    tally.finish();
}
