//! One host's steps as a self-contained POSIX shell script.

mod call;
mod quote;
mod runtime;

use std::collections::BTreeSet;

use self::call::{Call, Reach};
use crate::artifact::Artifact;
use crate::plan::{Action, OnFailure, Phase, Step, When};

/// The braces make a script that was cut short a syntax error. Of the checks that are off, SC2016 would report `$` in
/// a file's text, SC2034 options that no included function reads, and SC2317 or SC2329 functions passed by name.
const HEAD: &str = "\
#!/bin/sh
# Written by fairlead. Usage: sh SCRIPT [--check] [--skip=STEP] [prepare|joined|finish]
# shellcheck disable=SC2016,SC2034,SC2317,SC2329
{
";

/// The script for one host's `steps`. Given no phase, it runs `prepare` where `joined_file` is missing, and else
/// `joined`. It does not name the host, so that hosts with the same steps share it.
pub fn script(steps: &[&Step], artifacts: &[Artifact], joined_file: Option<&str>) -> String {
    let mut writer = Writer {
        steps,
        calls: steps.iter().map(|step| Call::of(step, steps, artifacts)).collect(),
        contents: Numbered::new("content"),
        recoveries: Numbered::new("recover"),
        used: BTreeSet::from(["main"]),
    };
    let phases: String = Phase::ALL.into_iter().map(|phase| writer.phase(phase)).collect();
    let (recoveries, contents) = (writer.recoveries.definitions(), writer.contents.definitions());
    let runtime = runtime::definitions(writer.used);
    let joined_file = quote::word(joined_file.unwrap_or_default());
    // Over `ssh HOST sh`, standard input is the script itself.
    format!("{HEAD}{phases}{recoveries}{contents}{runtime}\nmain {joined_file} \"$@\" </dev/null\n}}\n")
}

/// Writes the lines of steps, and collects what those lines refer to.
struct Writer<'a> {
    steps: &'a [&'a Step],
    /// One for each step.
    calls: Vec<Option<Call<'a>>>,
    contents: Numbered,
    recoveries: Numbered,
    /// The functions of the runtime that the lines call.
    used: BTreeSet<&'static str>,
}

impl Writer<'_> {
    fn phase(&mut self, phase: Phase) -> String {
        let mut body = String::new();
        for (index, step) in self.steps.iter().enumerate().filter(|(_, step)| step.phase == phase) {
            let recovery = self.recovery(index);
            let mut line = self.command(index, recovery);
            if let When::Joined { joined_file } | When::NotJoined { joined_file } = &step.when {
                let not = if matches!(step.when, When::Joined { .. }) { "" } else { "! " };
                line = format!("if {not}exists {}; then\n\t\t{line}\n\tfi", quote::word(joined_file));
            }
            if !step.why.is_empty() {
                body += &format!("\t# {}\n", quote::comment(&step.why));
            }
            body += &format!("\t{line}\n");
            let verified = names(self.verified_by(index));
            if !verified.is_empty() {
                self.used.insert("verified");
                body += &format!("\tverified {verified}\n");
            }
        }
        function(&format!("phase_{}", phase.name()), if body.is_empty() { "\t:\n" } else { &body })
    }

    fn command(&mut self, index: usize, recovery: Option<String>) -> String {
        let step = self.steps[index];
        let Some(call) = &self.calls[index] else {
            return format!("say {}", quote::word(&format!("{}: not for a script; see the plan", step.id)));
        };
        self.used.extend(["step", call.function]);
        let marks = names(self.made_due_by(index));
        let options = [
            matches!(step.when, When::Changed { .. }).then(|| "if-due".to_owned()),
            (call.reach == Reach::Live).then(|| "live".to_owned()),
            (call.reach == Reach::Probe).then(|| "probe".to_owned()),
            self.steps.iter().any(|other| restores(other, step)).then(|| "undoable".to_owned()),
            (!marks.is_empty()).then(|| format!("marks={marks}")),
            step.retries.map(|tries| format!("tries={tries}")),
            step.timeout_seconds.map(|seconds| format!("limit={seconds}")),
            recovery.map(|name| format!("recover={name}")),
        ];
        let mut words = vec!["step".to_owned(), quote::step_name(&step.id)];
        words.extend(options.into_iter().flatten());
        words.push(call.function.to_owned());
        words.extend(call.arguments.iter().cloned());
        words.extend(
            call.content.map(|text| self.contents.name_of(format!("\tprintf {}\n", quote::printf_format(text)))),
        );
        words.iter().map(|word| quote::word(word)).collect::<Vec<_>>().join(" ")
    }

    /// Defines the function that follows the failure of a step, if the step needs one, and returns its name.
    fn recovery(&mut self, index: usize) -> Option<String> {
        let mut body = String::new();
        let mut restarts = BTreeSet::new();
        for (position, &step) in self.steps.iter().enumerate().rev() {
            let Some(reached) = self.undone_up_to(index, position) else { continue };
            let caused: Vec<usize> = (0..=reached)
                .filter(|&other| is_restart(self.steps[other]) && follows(self.steps[other], step))
                .collect();
            let marks = quote::word(&format!("marks={}", names(caused.iter().map(|&other| self.steps[other]))));
            body += &format!("\tstep {} {marks} put_back\n", quote::step_name(&step.id));
            restarts.extend(caused);
        }
        if body.is_empty() {
            return None;
        }
        for restart in restarts {
            body += &format!("\t{}\n", self.command(restart, None));
        }
        self.used.insert("put_back");
        Some(self.recoveries.name_of(body))
    }

    /// If a failure at `index` undoes the step at `position`, the last step that may have acted on its change.
    fn undone_up_to(&self, index: usize, position: usize) -> Option<usize> {
        let (failed, step) = (self.steps[index], self.steps[position]);
        if position <= index {
            return restores(failed, step).then_some(index);
        }
        // A killed run may have got further, and this run will never reach the verification of what that one changed.
        let blocks_it = matches!(failed.action, Action::Wait(_)) && failed.phase == step.phase;
        self.steps.iter().rposition(|verifier| blocks_it && restores(verifier, step))
    }

    /// The steps that are owed once the one at `index` has changed something: its consequences and its verification.
    fn made_due_by(&self, index: usize) -> impl Iterator<Item = &Step> {
        let step = self.steps[index];
        let is_owed =
            move |later: &&Step| follows(later, step) || (later.when == When::Always && restores(later, step));
        self.steps[index + 1..].iter().copied().filter(is_owed)
    }

    /// The steps, up to the one at `index`, which that one is the last that could undo.
    fn verified_by(&self, index: usize) -> impl Iterator<Item = &Step> {
        let (done, later) = self.steps.split_at(index + 1);
        let is_last = move |step: &&Step| restores(done[index], step) && !later.iter().any(|next| restores(next, step));
        done.iter().copied().filter(is_last)
    }
}

/// Functions that are known by their number. Each body is defined once.
struct Numbered {
    stem: &'static str,
    bodies: Vec<String>,
}

impl Numbered {
    fn new(stem: &'static str) -> Self {
        Self { stem, bodies: Vec::new() }
    }

    fn name_of(&mut self, body: String) -> String {
        let index = self.bodies.iter().position(|known| *known == body).unwrap_or(self.bodies.len());
        if index == self.bodies.len() {
            self.bodies.push(body);
        }
        format!("{}_{}", self.stem, index + 1)
    }

    fn definitions(&self) -> String {
        self.bodies.iter().zip(1..).map(|(body, number)| function(&format!("{}_{number}", self.stem), body)).collect()
    }
}

fn follows(step: &Step, cause: &Step) -> bool {
    matches!(&step.when, When::Changed { changed_steps } if changed_steps.contains(&cause.id))
}

fn restores(step: &Step, undone: &Step) -> bool {
    matches!(&step.on_failure, OnFailure::Restore { restore_steps } if restore_steps.contains(&undone.id))
}

fn is_restart(step: &Step) -> bool {
    matches!(step.action, Action::RestartService { .. } | Action::RestartContainer { .. })
}

fn names<'a>(steps: impl Iterator<Item = &'a Step>) -> String {
    steps.map(|step| quote::step_name(&step.id)).collect::<Vec<_>>().join(" ")
}

fn function(name: &str, body: &str) -> String {
    format!("{name}() {{\n{body}}}\n\n")
}
