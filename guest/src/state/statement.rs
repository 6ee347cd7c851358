//! Gathers facts about sets of hosts, in any order, into one [`Installed`]. Equal states come out equal.

use std::collections::BTreeMap;

use super::installed::{
    Dial, HostGroup, HostLabels, HostsEntry, Installed, Listener, OwnedFile, OwnedObject, Program, Setup,
};
use super::{Members, ObjectRef, Target};
use crate::order::Order;
use crate::values::HostSet;

/// One thing that a host has.
#[derive(Clone)]
pub enum Fact {
    File(OwnedFile),
    Program(Program),
    Name(HostsEntry),
    Client(Dial),
    Labels(HostLabels),
}

#[derive(Default)]
pub struct Statement {
    facts: Vec<(HostSet, Fact)>,
    pub cluster: Members,
    pub objects: Vec<OwnedObject>,
    pub unknown_hosts: HostSet,
    pub observed_hosts: HostSet,
    pub listeners: Vec<Listener>,
    pub clients: Vec<Dial>,
}

impl Statement {
    pub fn add(&mut self, hosts: &HostSet, mut fact: Fact) {
        if let Fact::Program(program) = &mut fact {
            normalize(&mut program.listeners);
            sort_and_dedup(&mut program.claims);
        }
        self.facts.push((hosts.clone(), fact));
    }

    /// States all of a setup.
    pub fn add_setup(&mut self, hosts: &HostSet, setup: Setup) {
        let Setup { files, programs, names, clients, labels } = setup;
        let owned = files.into_iter().map(Fact::File).chain(programs.into_iter().map(Fact::Program));
        let settings = names.into_iter().map(Fact::Name).chain(clients.into_iter().map(Fact::Client));
        owned.chain(settings).chain(labels.into_iter().map(Fact::Labels)).for_each(|fact| self.add(hosts, fact));
    }

    pub fn own(&mut self, target: Target, objects: impl IntoIterator<Item = ObjectRef>) {
        self.objects.extend(objects.into_iter().map(|object| OwnedObject::new(target, object)));
    }

    /// Takes the programs, ports and objects that were read from the artifacts in place of the stated ones.
    pub fn correct_with(&mut self, read: Installed) {
        for (hosts, fact) in &mut self.facts {
            let Fact::Program(stated) = fact else { continue };
            let mut programs =
                hosts.first().and_then(|host| read.on(host)).into_iter().flat_map(|setup| &setup.programs);
            // Of a file in which no reader finds a balancer, the program itself is the judge, on the host.
            let does_something = |program: &Program| {
                !program.claims.is_empty() || program.listeners.iter().any(|listener| !listener.servers.is_empty())
            };
            if let Some(found) = programs.find(|program| program.name == stated.name && does_something(program)) {
                stated.clone_from(found);
            }
        }
        self.objects.retain(|stated| read.objects.iter().all(|found| found.object != stated.object));
        self.objects.extend(read.objects);
        if !read.listeners.is_empty() {
            self.listeners = read.listeners;
        }
    }

    pub fn finish(mut self) -> Installed {
        let mut alike: BTreeMap<Setup, Vec<HostSet>> = BTreeMap::new();
        for (hosts, facts) in HostSet::partition(self.facts.iter().map(|(hosts, _)| hosts)) {
            alike.entry(setup(facts.iter().map(|&at| &self.facts[at].1))).or_default().push(hosts);
        }
        let group = |(setup, parts): (_, Vec<_>)| HostGroup { hosts: HostSet::union_of(&parts), setup };
        let mut hosts: Vec<_> = alike.into_iter().map(group).collect();
        hosts.order_by(|left, right| left.hosts[0].cmp(&right.hosts[0]));
        sort_and_dedup(&mut self.objects);
        sort_and_dedup(&mut self.clients);
        normalize(&mut self.listeners);
        let Self { cluster, objects, unknown_hosts, observed_hosts, listeners, clients, .. } = self;
        Installed {
            cluster,
            hosts,
            unknown_hosts,
            observed_hosts,
            objects,
            listeners,
            clients,
            survey: None,
            only_host: None,
        }
    }
}

impl From<Installed> for Statement {
    fn from(
        Installed { cluster, hosts, unknown_hosts, observed_hosts, objects, listeners, clients, .. }: Installed,
    ) -> Self {
        let mut statement =
            Self { facts: Vec::new(), cluster, objects, unknown_hosts, observed_hosts, listeners, clients };
        hosts.into_iter().for_each(|group| statement.add_setup(&group.hosts, group.setup));
        statement
    }
}

fn setup<'f>(facts: impl Iterator<Item = &'f Fact>) -> Setup {
    let mut setup = Setup::default();
    for fact in facts.cloned() {
        match fact {
            Fact::File(file) => setup.files.push(file),
            Fact::Program(program) => setup.programs.push(program),
            Fact::Name(entry) => setup.names.push(entry),
            Fact::Client(dial) => setup.clients.push(dial),
            Fact::Labels(labels) => setup.labels.push(labels),
        }
    }
    sort_and_dedup(&mut setup.files);
    sort_and_dedup(&mut setup.programs);
    sort_and_dedup(&mut setup.names);
    sort_and_dedup(&mut setup.clients);
    sort_and_dedup(&mut setup.labels);
    setup
}

fn sort_and_dedup<T: Ord>(items: &mut Vec<T>) {
    items.order();
    items.dedup();
}

/// Makes one listener of those that differ only in their addresses, and one range of neighbouring ports.
fn normalize(listeners: &mut Vec<Listener>) {
    for listener in listeners.iter_mut() {
        let own_port = Some(listener.port).filter(|_| listener.last_port.is_none());
        listener.servers.iter_mut().filter(|server| server.port == own_port).for_each(|server| server.port = None);
        sort_and_dedup(&mut listener.servers);
    }
    listeners.order_by(|left, right| {
        (left.port, left.last_port, &left.servers).cmp(&(right.port, right.last_port, &right.servers))
    });
    listeners.dedup_by(|later, earlier| {
        let is_same =
            (later.port, later.last_port, &later.servers) == (earlier.port, earlier.last_port, &earlier.servers);
        if is_same {
            earlier.addresses.append(&mut later.addresses);
        }
        is_same
    });
    listeners.iter_mut().for_each(|listener| sort_and_dedup(&mut listener.addresses));
    listeners.dedup_by(|later, earlier| {
        let continues = earlier.last_port.unwrap_or(earlier.port).0 + 1 == later.port.0
            && !later.servers.is_empty()
            && (&later.addresses, &later.servers) == (&earlier.addresses, &earlier.servers);
        if continues {
            earlier.last_port = Some(later.last_port.unwrap_or(later.port));
        }
        continues
    });
}
