//! Proves that a plan keeps the API up. It plays the runs on a model of the cluster, and shares only the types with the
//! planner. docs/changes.md says what is proved, what is assumed, and what is left out.

mod any_order;
mod effects;
mod end;
mod guards;
mod manual;
mod moment;
mod objects;
mod reach;
mod scripts;
mod stages;
mod world;

pub use stages::stages;

use crate::state::installed::Client;
use crate::state::{Action, Artifact, Condition, Installed, Interruption, Run, RunKind, Step, Task};
use crate::values::HostSet;
pub use any_order::prove_any_order;
use moment::Duties;
use world::{Facts, Machine, Shared};

/// A plan, and the states that it is to lead between.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub from: &'s Installed,
    pub to: &'s Installed,
    pub artifacts: &'s [Artifact],
    pub steps: &'s [Step],
    pub runs: &'s [Run],
    /// Whether the cluster is going away, so that no client matters and no API can be asked.
    pub is_teardown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Invariant {
    /// Every client reaches an API server.
    Reach,
    /// A movable address never has two holders, and has one whenever somebody dials it.
    OneHolder,
    /// Every guard and every wait can pass.
    Progress,
    /// The end is what a fresh install gives, with nothing left over.
    End,
}

#[derive(Debug)]
pub struct Fault {
    pub invariant: Invariant,
    /// The step or task that breaks it. Empty for the end.
    pub step: String,
    pub what: String,
    /// Where it would happen, with the hosts that are like those.
    pub hosts: HostSet,
}

struct Proof<'p> {
    facts: Facts<'p>,
    /// One or two for each set of like hosts.
    machines: Vec<Machine<'p>>,
    shared: Shared<'p>,
    /// What has been applied, deleted or sent to a provider.
    done_to_objects: Vec<&'p Action>,
    /// The clients that have reached the API, and so must go on doing it.
    duties: Duties,
    interruptions: Vec<Interruption>,
}

/// Gives the gaps that no plan could avoid.
pub fn prove(subject: Subject) -> Result<Vec<Interruption>, Fault> {
    let (facts, mut interruptions) = (Facts::new(subject), Vec::new());
    // The input of a new cluster goes on naming its first host when the cluster runs.
    if subject.runs.iter().any(|run| run.is_task(Task::Init)) {
        interruptions = Proof::new(facts.clone(), true).play(|_, _| ())?;
    }
    let mut later = Proof::new(facts, false).play(|_, _| ())?;
    later.retain(|gap| {
        interruptions.iter().all(|known: &Interruption| (&known.step, &known.why) != (&gap.step, &gap.why))
    });
    Ok([interruptions, later].concat())
}

impl<'p> Proof<'p> {
    /// With `is_bare`, the hosts of which nothing is known have yet to join.
    fn new(facts: Facts<'p>, is_bare: bool) -> Self {
        let machines: Vec<_> = facts.samples.iter().map(|sample| Machine::at_start(&facts, sample, is_bare)).collect();
        let (shared, duties) = (Shared::at_start(&facts), Duties::none(machines.len()));
        let mut proof =
            Self { facts, machines, shared, done_to_objects: Vec::new(), duties, interruptions: Vec::new() };
        proof.take_on_duties();
        proof
    }

    /// Calls `played` after each run, or pair of runs, with the number of those that are left.
    fn play(mut self, mut played: impl FnMut(&mut Self, usize)) -> Result<Vec<Interruption>, Fault> {
        let Subject { steps, mut runs, .. } = self.facts.subject;
        while let [run, rest @ ..] = runs {
            runs = rest;
            match &run.kind {
                RunKind::Script { phase, .. } => {
                    // The holder that such a run passes over has its turn in the next, so both are one run in any order,
                    // unless only one host can be the holder.
                    let second = rest.first().filter(|next| {
                        run.passes_over_holder()
                            && self.possible_holders().len() > 1
                            && matches!(next.kind, RunKind::Script { phase: its, .. } if its == *phase)
                    });
                    runs = &rest[usize::from(second.is_some())..];
                    self.play_scripts(*phase, run, second)?;
                }
                RunKind::Step { step: id, .. } => {
                    let unknown = || Fault::new(Invariant::Progress, id, "the plan has no such step".into());
                    let step = steps.iter().find(|step| step.id == *id).ok_or_else(unknown)?;
                    // The rest is planned, and proved, when the provider has answered.
                    if matches!(step.action, Action::Wait(Condition::RenderAgain { .. })) {
                        return Ok(self.interruptions);
                    }
                    self.play_off_hosts(step)?;
                }
                RunKind::Manual { task, server, .. } => self.play_manual(*task, run, server.as_deref())?,
            }
            played(&mut self, runs.len());
        }
        self.check_end()?;
        Ok(self.interruptions)
    }

    /// Notes a gap. Those of one step and one cause become one entry.
    fn interrupt(&mut self, client: Client, hosts: &HostSet, step: &str, why: &str) {
        let is_same = |known: &&mut Interruption| known.step == step && known.why == why;
        if let Some(known) = self.interruptions.iter_mut().find(is_same) {
            known.hosts = HostSet::union_of(&[known.hosts.clone(), hosts.clone()]);
            if let Err(at) = known.clients.binary_search(&client) {
                known.clients.insert(at, client);
            }
        } else {
            self.interruptions.push(Interruption {
                clients: vec![client],
                hosts: hosts.clone(),
                step: step.into(),
                why: why.into(),
            });
        }
    }
}

impl Fault {
    fn new(invariant: Invariant, step: &str, what: String) -> Self {
        Self { invariant, step: step.into(), what, hosts: HostSet::default() }
    }

    fn on(self, facts: &Facts, samples: impl IntoIterator<Item = usize>) -> Self {
        Self { hosts: facts.hosts(samples), ..self }
    }
}
