//! Writes steps as the lines of a script.

use std::collections::BTreeSet;

use super::call::{Call, Reach, tool_check};
use super::quote;
use super::runtime::{self, Machine};
use crate::state::{Action, Artifact, OnFailure, Phase, Step, When};

/// The braces make a script that was cut short a syntax error. Of the checks that are off, SC2016 would report `$` in
/// a file's text, SC2034 options that no included function reads, and SC2317 or SC2329 functions passed by name.
const HEAD: &str = "\
#!/bin/sh
# Written by fairlead. Usage: sh SCRIPT [--check] [--skip=STEP] [--take-over=PATH] [--unless-holding=VIP] [PHASE]
# shellcheck disable=SC2016,SC2034,SC2317,SC2329
{
";

pub struct Script {
    phases: String,
    /// The functions that print the files, in which every byte counts.
    contents: String,
    rest: String,
}

impl Script {
    pub fn text(&self) -> String {
        [HEAD, &self.phases, &self.contents, &self.rest].concat()
    }

    /// The same script, without its comments and indentation.
    pub fn terse(&self) -> String {
        let terse = |text: &str| -> String {
            let lines = text.split_inclusive('\n').map(|line| line.trim_start_matches('\t'));
            lines.filter(|line| !line.starts_with("# ") && *line != "\n").collect()
        };
        [terse(HEAD), terse(&self.phases), self.contents.clone(), terse(&self.rest)].concat()
    }
}

/// Writes the lines of steps, and collects what those lines refer to.
pub struct Writer<'a> {
    steps: &'a [&'a Step],
    artifacts: &'a [Artifact],
    machine: Machine,
    /// The text of each file, once.
    contents: Vec<&'a str>,
    /// The functions of the runtime that the lines call.
    used: BTreeSet<&'static str>,
}

/// Lines that stand before and after a phase's own, and the functions of the runtime that they call.
#[derive(Default)]
pub struct Frame {
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub used: Vec<&'static str>,
}

impl<'a> Writer<'a> {
    pub fn new(steps: &'a [&'a Step], artifacts: &'a [Artifact], machine: Machine) -> Self {
        Self { steps, artifacts, machine, contents: Vec::new(), used: BTreeSet::new() }
    }

    /// The whole script, which ends by calling `entry`.
    pub fn script(mut self, entry: &'static str, joined_file: &str, frame: impl Fn(Phase) -> Frame) -> Script {
        let steps = self.steps;
        let has_steps = |phase: &Phase| steps.iter().any(|step| step.phase == *phase);
        let phases: String = Phase::ALL.into_iter().filter(has_steps).map(|it| self.phase(it, frame(it))).collect();
        let phases = phases + &self.readiness().unwrap_or_default();
        let printer = |(index, text): (_, &&str)| {
            function(&content_name(index), &[format!("printf {}", quote::printf_format(text))])
        };
        let contents: String = self.contents.iter().enumerate().map(printer).collect();
        let runtime = runtime::definitions(self.used.into_iter().chain([entry]), self.machine);
        // Over `ssh HOST sh`, standard input is the script itself.
        let rest = format!("{runtime}\n{entry} {} \"$@\" </dev/null\n}}\n", quote::word(joined_file));
        Script { phases, contents, rest }
    }

    /// The function that runs a phase, and the one that follows its failure.
    fn phase(&mut self, phase: Phase, frame: Frame) -> String {
        let (recovery, recovery_name) = (self.recovery(phase), format!("recover_{}", phase.name()));
        let mut lines = Vec::from_iter((!recovery.is_empty()).then(|| format!("recover={recovery_name}")));
        lines.splice(..0, frame.before.into_iter().chain(self.preamble(phase)));
        for (index, step) in self.steps.iter().enumerate().filter(|(_, step)| step.phase == phase) {
            if !step.why.is_empty() {
                lines.push(format!("# {}", quote::comment(&step.why)));
            }
            lines.push(only_when(&step.when, self.command(index)));
            let verified = names(self.steps.iter().filter(|done| self.last_verifier(done) == Some(index)));
            if !verified.is_empty() {
                self.used.insert("verified");
                lines.push(format!("verified {verified}"));
            }
        }
        lines.extend(frame.after);
        self.used.extend(frame.used);
        let recovery = if recovery.is_empty() { String::new() } else { function(&recovery_name, &recovery) };
        function(&format!("phase_{}", phase.name()), &lines) + &recovery
    }

    /// The function that tells whether `prepare` has run on a host that has joined, so that a script with no phase can
    /// catch up. A holder of the VIP cannot, since all others must stop before it starts again.
    fn readiness(&mut self) -> Option<String> {
        let early = || self.steps.iter().filter(|step| step.phase == Phase::Prepare);
        let can_catch_up =
            early().next().is_some() && early().all(|step| !matches!(step.action, Action::RemoveAddress { .. }));
        let is_guard = |step: &&Step| step.phase == Phase::Joined && matches!(step.action, Action::CheckState { .. });
        let guard = self.steps.iter().position(is_guard).filter(|_| can_catch_up)?;
        let call = Call::of(self.steps[guard], self.steps, self.artifacts)?;
        let words: Vec<_> = call.arguments.iter().map(|word| quote::word(word)).collect();
        Some(function("is_prepared", &[format!("{} {}", call.function, words.join(" "))]))
    }

    /// Stops the run before its first change if the phase lacks a tool, or it or a later one would meet a file of
    /// somebody else's.
    fn preamble(&mut self, phase: Phase) -> Vec<String> {
        let mut lines = Vec::new();
        let is_put_back = |step: &&Step| step.phase >= phase && matches!(step.action, Action::PutBack { .. });
        if let Some(index) = self.steps.iter().position(is_put_back) {
            self.used.insert("is_given_back");
            let command = if self.steps[index].phase == phase { self.command(index) } else { ":".into() };
            lines.push(format!("if is_given_back; then {command}; return; fi"));
        }
        for step in self.steps.iter().filter(|step| step.phase == phase) {
            let Some(check) = tool_check(step, self.steps) else { continue };
            self.used.extend(["needs", check]);
            // What follows a change is needed only where that change can be made.
            let when = &self.steps.iter().find(|cause| follows(step, cause)).unwrap_or(step).when;
            lines.push(only_when(when, format!("needs {} {check}", quote::word(&quote::step_name(&step.id)))));
        }
        let start = lines.len();
        for step in self.steps.iter().filter(|step| step.phase >= phase) {
            let Some(path) = step.action.whole_file() else { continue };
            // A digest does not compress, and a new machine has a record of each file that is fairlead's.
            let wanted = self.artifacts.iter().filter(|artifact| step.action.artifact() == Some(&artifact.id));
            let wanted = wanted.filter(|_| self.machine == Machine::Any);
            let own: Vec<_> =
                wanted.map(|artifact| &*artifact.sha256).chain(step.own_versions.iter().map(|sum| &**sum)).collect();
            let words = [quote::step_name(&step.id), path.into(), own.join(" "), step.shown_versions.join(" ")];
            lines.push(only_when(&step.when, format!("claim {}", words.map(|word| quote::word(&word)).join(" "))));
        }
        if lines.len() > start {
            self.used.extend(["claim", "stop_if_refused"]);
            lines.push("stop_if_refused".into());
        }
        lines
    }

    /// Undoes every change that is still unverified, whichever step failed: this run will not reach the verification,
    /// and a killed run may have got further than this one.
    fn recovery(&mut self, phase: Phase) -> Vec<String> {
        let (mut lines, mut restarts) = (Vec::new(), BTreeSet::new());
        for step in self.steps.iter().rev() {
            let Some(verifier) = self.last_verifier(step).filter(|&at| self.steps[at].phase == phase) else { continue };
            let caused = (0..=verifier).filter(|&at| is_restart(self.steps[at]) && follows(self.steps[at], step));
            let marks = quote::word(&format!("marks={}", names(caused.clone().map(|at| &self.steps[at]))));
            lines.push(format!("step {} {marks} put_back", quote::step_name(&step.id)));
            restarts.extend(caused);
            self.used.insert("put_back");
        }
        lines.extend(restarts.into_iter().map(|at| self.command(at)));
        lines
    }

    fn command(&mut self, index: usize) -> String {
        let step = self.steps[index];
        let Some(call) = Call::of(step, self.steps, self.artifacts) else {
            return format!("say {}", quote::word(&format!("{}: no script can do this step; see the plan", step.id)));
        };
        self.used.extend(["step", call.function]);
        let is_owed = |later: &&&Step| follows(later, step) || (later.when == When::Always && restores(later, step));
        let marks = names(self.steps[index + 1..].iter().filter(is_owed));
        let options = [
            matches!(step.when, When::Changed { .. }).then(|| "if-due".to_owned()),
            matches!(step.action, Action::StopService { .. }).then(|| "if-claimed".to_owned()),
            (call.reach == Reach::Live).then(|| "live".to_owned()),
            (call.reach == Reach::Probe).then(|| "probe".to_owned()),
            is_guard(step).then(|| "guard".to_owned()),
            self.last_verifier(step).map(|_| "undoable".to_owned()),
            (!marks.is_empty()).then(|| format!("marks={marks}")),
            step.retries.map(|tries| format!("tries={tries}")),
            step.timeout_seconds.map(|seconds| format!("limit={seconds}")),
        ];
        let mut words = vec!["step".to_owned(), quote::step_name(&step.id)];
        words.extend(options.into_iter().flatten());
        if let Some(duty) = call.duty {
            self.used.insert("await_duty");
            words.extend(["await_duty".into(), duty]);
        }
        words.push(call.function.to_owned());
        words.extend(call.arguments);
        if let Some(text) = call.content {
            if !self.contents.contains(&text) {
                self.contents.push(text);
            }
            words.extend(self.contents.iter().position(|known| *known == text).map(content_name));
        }
        words.iter().map(|word| quote::word(word)).collect::<Vec<_>>().join(" ")
    }

    /// The index of the last step whose failure restores what `step` changed.
    fn last_verifier(&self, step: &Step) -> Option<usize> {
        self.steps.iter().rposition(|other| restores(other, step))
    }
}

fn only_when(when: &When, command: String) -> String {
    match when {
        When::Joined { joined_file } => format!("if exists {}; then {command}; fi", quote::word(joined_file)),
        When::NotJoined { joined_file } => format!("if ! exists {}; then {command}; fi", quote::word(joined_file)),
        When::Always | When::Changed { .. } => command,
    }
}

fn follows(step: &Step, cause: &Step) -> bool {
    matches!(&step.when, When::Changed { changed_steps } if changed_steps.contains(&cause.id))
}

fn restores(step: &Step, undone: &Step) -> bool {
    matches!(&step.on_failure, OnFailure::Restore { restore_steps } if restore_steps.contains(&undone.id))
}

/// Whether it tests the host alone, so that it can be tried before any other host has changed.
fn is_guard(step: &Step) -> bool {
    let asks_others =
        matches!(step.action, Action::Wait(_) | Action::CheckAddressFree { .. } | Action::CheckObjectsFree { .. });
    step.action.is_precondition() && step.when.is_known_at_start() && !asks_others
}

fn is_restart(step: &Step) -> bool {
    matches!(step.action, Action::RestartService { .. } | Action::RestartContainer { .. } | Action::ReloadProxy { .. })
}

fn names<'a>(steps: impl Iterator<Item = &'a &'a Step>) -> String {
    steps.map(|step| quote::step_name(&step.id)).collect::<Vec<_>>().join(" ")
}

fn content_name(index: usize) -> String {
    format!("content_{}", index + 1)
}

fn function(name: &str, lines: &[String]) -> String {
    format!("{name}() {{\n\t{}\n}}\n\n", if lines.is_empty() { ":".into() } else { lines.join("\n\t") })
}
