//! Whether a step's guard or wait can pass, and whether it has the API that it needs.

use super::moment::Moment;
use super::reach::{Caller, Place};
use super::world::{Life, Machine, Shared, Side, Url};
use super::{Fault, Invariant};
use crate::state::installed::{Program, Setup};
use crate::state::{Action, Condition, ExpectedFile, Step, Target};

impl<'w> Moment<'_, 'w> {
    /// The moment is the one after the step, and `before` its host's state before it.
    pub fn check_guard(&self, at: usize, before: &Machine<'w>, step: &Step) -> Result<(), Fault> {
        let Some(what) = self.shared.iter().find_map(|shared| self.obstacle(at, before, shared, step)) else {
            return Ok(());
        };
        Err(Fault::new(Invariant::Progress, &step.id, format!("on {}, {what}", self.facts.samples[at].name))
            .on(self.facts, [at]))
    }

    fn obstacle(&self, at: usize, before: &Machine<'w>, shared: &Shared<'w>, step: &Step) -> Option<String> {
        let (state, sample) = (&self.machines[at][0], &self.facts.samples[at]);
        let caller = Caller { home: Some((at, state)), shared, retries: true };
        let lacks_api = |url: Url, place: Option<Place>| {
            let loss = self.reach_at(caller, url, place.unwrap_or_else(|| self.resolve(caller, url))).err()?;
            Some(format!("it needs the API at {url}, and {loss}"))
        };
        let programs = || state.all_programs(self.facts, at, shared);
        let is_up = |is_it: &dyn Fn(&Program) -> bool| {
            programs()
                .any(|(program, life)| life == Life::Running && is_it(program) && sample.new.programs.contains(program))
        };
        let is_down = |is_it: &dyn Fn(&Program) -> bool, name: &str| {
            (!is_up(is_it)).then(|| format!("the new {name} does not run"))
        };
        if step.target == Target::Cluster && (state.server.is_none() || self.facts.subject.is_teardown) {
            return Some("it needs the credentials of a server that runs".into());
        }
        match &step.action {
            Action::Wait(Condition::Api { .. }) | Action::SetAgentServer { .. } if !state.is_joined => {
                Some("the host has not joined".into())
            }
            Action::SetKubeconfigServer { .. } if !state.is_joined => Some("the host has no kubeconfig".into()),
            Action::Wait(Condition::Api { url, connect_to, .. }) => {
                let through = connect_to.as_deref().map(Url::parse);
                let url = Url::parse(url);
                lacks_api(
                    Url { port: through.map_or(url.port, |through| through.port), ..url },
                    through.and_then(|through| through.ip).map(Place::Address),
                )
            }
            Action::Wait(Condition::Answer { url }) => lacks_api(Url::parse(url), None),
            Action::SetKubeProxyServer { server, .. }
            | Action::SetNetworkPluginServer { server, .. }
            | Action::SetClusterEndpoint { server, .. } => lacks_api(Url::parse(server), None),
            Action::Wait(Condition::Http { .. } | Condition::Program { .. }) => {
                is_down(&|program| program.claims.is_empty(), "proxy")
            }
            Action::Wait(Condition::ContainerRunning { container, .. }) => {
                is_down(&|program| program.manifest().is_some(), &container.name)
            }
            Action::Wait(Condition::ServiceRunning { service, .. }) => {
                is_down(&|program| program.is_service(service), service)
            }
            Action::Wait(Condition::Rollout { .. }) => {
                (!shared.daemon_sets[1]).then(|| "the new DaemonSet was not applied".into())
            }
            Action::Wait(Condition::ContainerStopped { container }) => programs()
                .any(|(program, _)| program.container() == Some(container))
                .then(|| format!("nothing has stopped {container}")),
            Action::RemoveAddress { address } => programs()
                .any(|(program, _)| program.claim_on(*address).is_some())
                .then(|| format!("a program that runs would put {address} back"))
                .filter(|_| !self.facts.subject.is_teardown),
            Action::CheckAddressFree { address, claimed_file, .. } => {
                let claims = |setup: &Setup| setup.claims().any(|claim| claim.address == *address);
                let is_stranger = |other: &usize| {
                    let holds = |state: &Machine<'w>| {
                        state
                            .all_programs(self.facts, *other, shared)
                            .any(|(program, _)| program.claim_on(*address).is_some())
                    };
                    *other != at && !claims(self.facts.samples[*other].new) && self.machines[*other].iter().any(holds)
                };
                let is_front = shared.has_old_front
                    && self.facts.side(Side::Old).cluster.front().is_some_and(|front| front.address == Some(*address));
                let names_it = |setup: &Setup, version| {
                    claims(setup) && setup.file(claimed_file).is_some_and(|file| file.sha256 == version)
                };
                let is_skipped = before
                    .version_of(claimed_file)
                    .is_some_and(|version| names_it(sample.old, version) || names_it(sample.new, version));
                (!is_skipped && (is_front || self.claimants.iter().any(is_stranger)))
                    .then(|| format!("{address} may be held by a machine that is not among its new holders"))
            }
            Action::CheckState { files, servers, name, addresses, .. } => {
                let is_as_expected = |file: &&ExpectedFile| match before.version_of(&file.path) {
                    None => file.may_be_missing,
                    Some(version) => version.is_empty() || file.versions.iter().any(|expected| expected == version),
                };
                let has_server = servers.is_empty()
                    || before.kubelet[0].is_none_or(|now| servers.iter().any(|server| Url::parse(server) == now));
                let has_entry = name
                    .as_ref()
                    .is_none_or(|name| before.address_of(name).is_some_and(|now| addresses.contains(&now)));
                let file = files.iter().find(|file| !is_as_expected(file)).map(|file| &*file.path);
                let other =
                    file.or((!has_server).then_some("kubelet's server")).or((!has_entry).then_some("/etc/hosts"));
                other.map(|what| format!("{what} is not as the step expects"))
            }
            _ => None,
        }
    }
}
