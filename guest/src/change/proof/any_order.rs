//! Plays a first boot, in which no runner gives an order.
//!
//! It starts from the least that lets a host join: the first server, and one holder of the VIP. Every other machine may
//! then be at any point of its own steps, or still off, whatever the others are at.

use std::slice;

use super::moment::Moment;
use super::scripts::Timeline;
use super::world::{Facts, Machine, Shared, Url};
use super::{Fault, Proof, Subject};
use crate::state::installed::Client;
use crate::state::{FirstBoot, Phase, Run, Task};
use crate::values::{HostName, HostSet};

/// One machine, from where it is until it has done `joined`.
struct Course<'w> {
    phases: Vec<Timeline<'w>>,
    states: Vec<Machine<'w>>,
}

impl<'w> Course<'w> {
    fn start(&self) -> &[Machine<'w>] {
        &self.states[..1]
    }

    fn end(&self) -> &[Machine<'w>] {
        &self.states[self.states.len() - 1..]
    }
}

pub fn prove_any_order(subject: Subject, boot: &FirstBoot, first_server: &HostName) -> Result<(), Fault> {
    let facts = Facts::new(subject);
    let samples = 0..facts.samples.len();
    let Some(first) = samples.clone().find(|&at| facts.samples[at].hosts.has(first_server)) else { return Ok(()) };
    let mut holders: Vec<_> = samples.filter(|&at| facts.samples[at].new.claims().next().is_some()).collect();
    if holders.is_empty() || holders.contains(&first) {
        holders = vec![first];
    }
    holders.into_iter().try_for_each(|holder| Proof::new(facts.clone(), true).play_any_order(boot, first, holder))
}

impl<'p> Proof<'p> {
    fn play_any_order(mut self, boot: &FirstBoot, first: usize, holder: usize) -> Result<(), Fault> {
        // A balancer off the hosts is made before they boot.
        self.facts
            .subject
            .steps
            .iter()
            .filter(|step| !step.runs_on_hosts())
            .try_for_each(|it| self.play_off_hosts(it))?;
        self.start_cluster(first, holder);
        let courses: Vec<_> = (0..self.machines.len()).map(|at| self.course(at, at == first || at == holder)).collect();
        let mut shared = vec![self.shared];
        for state in courses.iter().flat_map(|course| &course.phases).flat_map(|phase| &phase.shared) {
            shared.extend((!shared.contains(state)).then_some(*state));
        }
        let anywhere = || courses.iter().map(|course| &course.states[..]).collect::<Vec<_>>();
        let at_start = || courses.iter().map(Course::start).collect::<Vec<_>>();
        let at_end = || courses.iter().map(Course::end).collect::<Vec<_>>();

        // The heirs differ only in their addresses, so one stands for all.
        let is_heir = |at: &usize| boot.succession.iter().any(|it| it.heirs.has(&self.facts.samples[*at].name));
        let heir = (0..courses.len()).find(is_heir);
        let (mut before_heir, mut after_heir, mut with_heir) = (anywhere(), anywhere(), at_start());
        if let Some(heir) = heir {
            before_heir[first] = courses[first].start();
            (after_heir[heir], with_heir[heir]) = (courses[heir].end(), courses[heir].end());
            self.check_clients(before_heir, &shared, Phase::Joined)?;
        }
        self.check_clients(after_heir, &shared, Phase::Joined)?;
        for (at, course) in courses.iter().enumerate() {
            self.check_guards(at, course, if at == first { with_heir.clone() } else { at_start() })?;
            self.check_guards(at, course, at_end())?;
        }

        self.machines = at_end().concat();
        self.shared = shared[shared.len() - 1];
        self.take_on_duties();
        let steps = self.facts.subject.steps.iter().filter(|step| step.phase == Phase::Finish);
        let finishers = HostSet::union_of(&steps.map(|step| step.hosts.clone()).collect::<Vec<_>>());
        self.play_scripts(Phase::Finish, &Run::script(Phase::Finish, finishers), None)?;
        // A host that joins later has no kube-proxy that worked, and gets to the same end.
        if !boot.waits_for_every_node {
            let mut machines = anywhere();
            machines[first] = courses[first].end();
            self.check_clients(machines, &[self.shared], Phase::Finish)?;
        }
        self.check_end()
    }

    /// With no `init` in the plan, the cluster runs already, and so does its balancer.
    fn start_cluster(&mut self, first: usize, holder: usize) {
        self.machines.iter_mut().for_each(|machine| machine.has_new_names = true);
        (self.shared.has_new_dns, self.shared.has_new_front) = (true, true);
        self.run_through(holder, Phase::Prepare);
        self.run_through(first, Phase::Prepare);
        self.shared.init(self.facts.subject.to);
        self.enter(first, self.shared.cluster_info);
        if !self.facts.subject.runs.iter().any(|run| run.is_task(Task::Init)) {
            self.run_through(first, Phase::Joined);
        }
    }

    fn run_through(&mut self, at: usize, phase: Phase) -> Timeline<'p> {
        let timeline = self.timeline(at, phase);
        self.machines[at] = timeline.machines[timeline.machines.len() - 1].clone();
        self.shared = timeline.shared[timeline.shared.len() - 1];
        timeline
    }

    fn course(&mut self, at: usize, is_prepared: bool) -> Course<'p> {
        let (to, start) = (self.facts.subject.to, (self.machines[at].clone(), self.shared));
        let mut phases = Vec::from_iter((!is_prepared).then(|| self.run_through(at, Phase::Prepare)));
        if !self.machines[at].is_joined && to.cluster.nodes.has(&self.facts.samples[at].name) {
            let url =
                if to.cluster.is_kubeadm() { self.shared.cluster_info } else { Url::of(to.dial(Client::Joining)) };
            self.enter(at, url);
        }
        phases.push(self.run_through(at, Phase::Joined));
        (self.machines[at], self.shared) = start;
        Course { states: phases.iter().flat_map(|phase| phase.machines.clone()).collect(), phases }
    }

    /// Every client of a host that has joined must reach the API, whichever of these states each machine is in.
    fn check_clients(
        &mut self,
        machines: Vec<&[Machine<'p>]>,
        shared: &[Shared<'p>],
        phase: Phase,
    ) -> Result<(), Fault> {
        let moment = Moment::new(&self.facts, machines, shared);
        (0..self.machines.len()).try_for_each(|at| moment.check_rivals(at, phase.name()))?;
        let gaps = moment.gaps(moment.places(), |_, _| true);
        self.judge(gaps, phase.name())
    }

    /// A failed guard is tried again, so it need only pass while the others stand still.
    fn check_guards(&self, at: usize, course: &Course<'p>, others: Vec<&[Machine<'p>]>) -> Result<(), Fault> {
        for phase in &course.phases {
            let mut moment = Moment::new(&self.facts, others.clone(), &phase.shared);
            for event in phase.events.iter().filter(|event| !event.is_rollback) {
                moment.machines[at] = slice::from_ref(&phase.machines[event.after]);
                moment.shared = slice::from_ref(&phase.shared[event.after]);
                moment.check_guard(at, &phase.machines[event.before], event.step)?;
            }
        }
        Ok(())
    }
}
