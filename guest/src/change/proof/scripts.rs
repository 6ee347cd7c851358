//! Plays a run of scripts: with its hosts in any order, and with a failure at any step.

use std::slice;

use super::effects::{Reach, Script};
use super::moment::{Gap, Moment};
use super::reach::Place;
use super::world::{Life, Machine, Shared};
use super::{Fault, Proof};
use crate::state::installed::Client;
use crate::state::{Action, OnFailure, Phase, Run, Step};
use crate::values::HostSet;

const HANDOVER: &str = "If the host holds the VIP, another takes it over, which takes up to a few seconds.";
const ONLY_SERVER: &str = "The only API server restarts, to read its certificate's names.";

/// The states that one host goes through.
pub(super) struct Timeline<'w> {
    at: usize,
    /// The first is the start and the last is the end. Those that a rollback leads to are among them.
    pub machines: Vec<Machine<'w>>,
    pub shared: Vec<Shared<'w>>,
    pub events: Vec<Event<'w>>,
}

/// A step that is carried out, with the indexes of the states before and after it.
pub(super) struct Event<'w> {
    pub step: &'w Step,
    pub before: usize,
    pub after: usize,
    reach: Reach,
    /// Whether the step fails here, and its files are put back.
    pub is_rollback: bool,
}

#[derive(Default)]
struct Findings<'w> {
    gaps: Vec<(&'w str, Vec<Gap<'w>>)>,
    /// The clients that a step cuts off for a moment, and why.
    blinks: Vec<(&'w str, Option<usize>, Client, &'static str)>,
}

impl<'p> Proof<'p> {
    pub(super) fn play_scripts(&mut self, phase: Phase, run: &Run, second: Option<&Run>) -> Result<(), Fault> {
        let holders = if run.passes_over_holder() { self.possible_holders() } else { Vec::new() };
        let takes_part = |at: &usize| {
            let name = &self.facts.samples[*at].name;
            second.is_some_and(|second| second.hosts.has(name)) || (run.hosts.has(name) && !holders.contains(at))
        };
        let timelines: Vec<_> =
            (0..self.machines.len()).filter(takes_part).map(|at| self.timeline(at, phase)).collect();
        let is_serial = [run].into_iter().chain(second).all(|run| run.max_parallel == Some(1));
        let findings = self.check_timelines(&timelines, is_serial, second.is_some())?;

        for (step, at, client, why) in findings.blinks {
            let hosts = at.map_or_else(HostSet::default, |at| self.facts.samples[at].hosts.clone());
            self.interrupt(client, &hosts, step, why);
        }
        findings.gaps.into_iter().try_for_each(|(step, gaps)| self.judge(gaps, step))?;
        let (start, mut has_changed) = (self.shared, false);
        for Timeline { at, mut machines, shared, events } in timelines {
            let done = events.iter().filter(|event| !event.is_rollback).map(|event| &event.step.action);
            self.done_to_objects.extend(done.filter(|action| matches!(action, Action::Delete { .. })));
            has_changed |= machines.len() > 1;
            self.machines[at] = machines.pop().unwrap_or_default();
            self.shared = shared.last().copied().filter(|end| *end != start).unwrap_or(self.shared);
        }
        if has_changed {
            self.take_on_duties();
        }
        Ok(())
    }

    pub(super) fn possible_holders(&self) -> Vec<usize> {
        let may_hold = |&at: &usize| {
            self.machines[at].all_programs(&self.facts, at, &self.shared).any(|(program, _)| !program.claims.is_empty())
        };
        (0..self.machines.len()).filter(may_hold).collect()
    }

    pub(super) fn timeline(&self, at: usize, phase: Phase) -> Timeline<'p> {
        let (facts, sample) = (&self.facts, &self.facts.samples[at]);
        let steps = sample
            .steps
            .iter()
            .map(|&at| &facts.subject.steps[at])
            .filter(|step| step.phase == phase && step.runs_on_hosts());
        let (cluster, machine) = (&self.machines[..], self.machines[at].clone());
        let start = Script { facts, sample, cluster, machine, shared: self.shared, changed: Vec::new() };
        let mut timeline =
            Timeline { at, machines: vec![start.machine.clone()], shared: vec![start.shared], events: Vec::new() };
        let (mut script, mut current, mut last) = (start.clone(), 0, None);
        for (index, step) in steps.clone().enumerate() {
            if !script.is_due(step) {
                continue;
            }
            if let Some(restored) = rolled_back(&start, &script, steps.clone().take(index), step) {
                let after = timeline.push(&restored);
                timeline.events.push(Event { step, before: after, after, reach: Reach::Everybody, is_rollback: true });
            }
            let (before, reach) = (current, script.apply(step));
            if reach > Reach::Nobody {
                current = timeline.push(&script);
            }
            timeline.events.push(Event { step, before, after: current, reach, is_rollback: false });
            last = Some(step);
        }
        script.machine.has_spare = false;
        if last.is_some() && (script.settle() > Reach::Nobody || current + 1 < timeline.machines.len()) {
            timeline.push(&script);
        } else {
            timeline.machines[current] = script.machine;
        }
        timeline
    }

    fn check_timelines(
        &self,
        timelines: &[Timeline<'p>],
        is_serial: bool,
        is_holder_last: bool,
    ) -> Result<Findings<'p>, Fault> {
        // While one host of a serial run is at work, each other one has either not started or finished.
        let ends = |timeline: &Timeline<'p>| [0, timeline.machines.len() - 1].map(|at| timeline.machines[at].clone());
        let ends: Vec<_> = timelines.iter().filter(|_| is_serial && timelines.len() > 1).map(ends).collect();
        let mut machines: Vec<&[Machine]> = self.machines.iter().map(slice::from_ref).collect();
        for (index, timeline) in timelines.iter().enumerate() {
            machines[timeline.at] = ends.get(index).map_or(&timeline.machines[..], |ends| ends);
        }
        let all_shared: Vec<_> = timelines.iter().flat_map(|timeline| &timeline.shared).copied().collect();
        let (mut moment, mut findings) = (Moment::new(&self.facts, machines, &all_shared), Findings::default());

        let by_others = |own: &Timeline| {
            let others = timelines.iter().filter(|other| other.at != own.at);
            let states = others.flat_map(|other| &other.shared[if is_serial { other.shared.len() - 1 } else { 0 }..]);
            let mut states: Vec<_> =
                [self.shared].into_iter().chain(states.copied().filter(|shared| *shared != self.shared)).collect();
            states.dedup();
            states
        };
        let by_others: Vec<_> = timelines.iter().map(by_others).collect();
        for (timeline, by_others) in timelines.iter().zip(&by_others) {
            let (at, idle) = (timeline.at, moment.machines[timeline.at]);
            for event in &timeline.events {
                let (step, own) = (event.step, &timeline.shared[event.after]);
                moment.machines[at] = slice::from_ref(&timeline.machines[event.after]);
                moment.shared = if *own == self.shared { by_others } else { slice::from_ref(own) };
                if !event.is_rollback {
                    moment.check_guard(at, &timeline.machines[event.before], step)?;
                }
                // A client that the plan has just moved must work, whether or not it did before.
                let (was, is) = (&timeline.machines[event.before], &timeline.machines[event.after]);
                let is_meant = |place, client| {
                    self.duties.has(place, client)
                        || (place == Some(at) && client == Client::Kubelet && was.kubelet[1] != is.kubelet[1])
                };
                let gaps = match event.reach {
                    Reach::Nobody | Reach::File => continue,
                    Reach::OwnClients => moment.gaps([Some(at)].into_iter(), is_meant),
                    Reach::Everybody => moment.gaps(moment.places(), is_meant),
                };
                moment.check_rivals(at, &step.id)?;
                if event.reach == Reach::Everybody && !event.is_rollback {
                    // Only the holder hands the VIP over, and when it goes last, the others have finished.
                    let last = is_holder_last.then(|| after_the_others(&moment, timelines, at));
                    self.note_blinks(last.as_ref().unwrap_or(&moment), timeline, event, &gaps, &mut findings);
                }
                findings.gaps.extend((!gaps.is_empty()).then_some((&*step.id, gaps)));
            }
            moment.machines[at] = idle;
        }
        Ok(findings)
    }

    /// A holder that stops hands the VIP over, and the only server is gone while it restarts.
    fn note_blinks(
        &self,
        moment: &Moment<'_, 'p>,
        timeline: &Timeline<'p>,
        event: &Event<'p>,
        gaps: &[Gap],
        findings: &mut Findings<'p>,
    ) {
        let claimed = |index: usize| {
            let programs = timeline.machines[index].all_programs(&self.facts, timeline.at, &timeline.shared[index]);
            programs
                .filter(|(_, life)| *life == Life::Running)
                .flat_map(|(program, _)| &program.claims)
                .map(|claim| claim.address)
                .collect::<Vec<_>>()
        };
        let restarts = matches!(event.step.action, Action::RestartService { unless_serving: Some(_), .. })
            && event.before != event.after;
        let rolls = timeline.shared[event.after].daemon_sets == [true; 2];
        let (mut dropped, kept) = (claimed(event.before), claimed(event.after));
        dropped.retain(|address| restarts || rolls || !kept.contains(address));
        let is_only_server = restarts && self.machines.iter().filter(|machine| machine.server.is_some()).count() == 1;
        for at in moment.places().filter(|_| is_only_server || !dropped.is_empty()) {
            moment.each_client(at, |client, caller, url| {
                let dials_vip =
                    matches!(moment.resolve(caller, url), Place::Address(address) if dropped.contains(&address));
                let is_lost = gaps.iter().any(|gap| (gap.at, gap.client) == (at, client));
                if (is_only_server || dials_vip) && self.duties.has(at, client) && !is_lost {
                    findings.blinks.push((
                        &event.step.id,
                        at,
                        client,
                        if is_only_server { ONLY_SERVER } else { HANDOVER },
                    ));
                }
            });
        }
    }
}

impl<'w> Timeline<'w> {
    fn push(&mut self, script: &Script<'_, 'w>) -> usize {
        self.machines.push(script.machine.clone());
        self.shared.push(script.shared);
        self.machines.len() - 1
    }
}

fn after_the_others<'m, 'w>(moment: &Moment<'m, 'w>, timelines: &'m [Timeline<'w>], at: usize) -> Moment<'m, 'w> {
    let mut machines = moment.machines.clone();
    for other in timelines.iter().filter(|other| other.at != at) {
        machines[other.at] = &other.machines[other.machines.len() - 1..];
    }
    Moment::new(moment.facts, machines, moment.shared)
}

/// The state to which the failure of `step` leads, unless the script has been in it already.
fn rolled_back<'s, 'w>(
    start: &Script<'s, 'w>,
    now: &Script,
    earlier: impl Iterator<Item = &'w Step>,
    step: &Step,
) -> Option<Script<'s, 'w>> {
    let OnFailure::Restore { restore_steps } = &step.on_failure else { return None };
    let is_restored = |id: &str| restore_steps.iter().any(|restored| restored == id);
    let first = now.changed.iter().position(|id| is_restored(id))?;
    let lasts = |id: &&str| {
        let is_setting = |step: &Step| {
            step.action.whole_file().is_some()
                || matches!(
                    step.action,
                    Action::SetKubeconfigServer { .. } | Action::SetAgentServer { .. } | Action::SetHostsEntry { .. }
                )
        };
        !is_restored(id)
            && start
                .sample
                .steps
                .iter()
                .map(|&at| &start.facts.subject.steps[at])
                .any(|step| step.id == *id && is_setting(step))
    };
    if !now.changed[first..].iter().any(lasts) {
        return None;
    }
    let mut script = start.clone();
    for step in earlier.filter(|step| !is_restored(&step.id)) {
        if script.is_due(step) {
            script.apply(step);
        }
    }
    script.settle();
    Some(script)
}
