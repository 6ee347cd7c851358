//! Takes an inventory's files from the inputs: its lists of hosts, and its files of variables.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::layout::{self, FirstFound, VariableFile, may_list_hosts};
use super::listing::{Listing, has_only_groups, is_group};
use super::{ALL, Inventory, Origin, Refusal, Scope};
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::order::{IntoOrdered, Order};
use crate::read::inputs::Inputs;
use crate::read::rules::{ignored_setting, several_clusters};
use crate::syntax::{Budget, Entry, Node, Source, Span, ini};
use crate::words::quoted;

/// What a playbook expects of its inventory.
pub struct Playbook {
    pub name: &'static str,
    pub servers: &'static str,
    /// Its other groups of hosts, of which a whole cluster has at least one.
    pub others: &'static [&'static str],
    /// Each group that it fills from others, with those. A group comes after those that it is filled from.
    pub implied: &'static [(&'static str, &'static [&'static str])],
    /// Another name for its group of all nodes, and that group. It counts only in an inventory that has it.
    pub alias: Option<[&'static str; 2]>,
    /// How the names of its variables start.
    pub variables: &'static [&'static str],
}

pub struct Files<'a> {
    pub inventory: Inventory<'a>,
    pub has_variable_files: bool,
    /// The first file of variables that Vault has encrypted.
    pub encrypted: Option<Span>,
    pub span: Span,
}

impl Playbook {
    /// Whether it acts on the hosts of a group.
    pub fn knows(&self, group: &str) -> bool {
        let implied = self.implied.iter().flat_map(|(name, members)| members.iter().chain([name]));
        self.others.iter().chain([&self.servers]).chain(implied).any(|known| *known == group.trim())
    }

    /// Whether it only stands for one of its own groups.
    fn is_other_name(&self, group: &str) -> bool {
        self.implied.iter().any(|(_, members)| members.contains(&group))
            && self.implied.iter().all(|(own, _)| *own != group)
    }

    fn is_inventory(&self, node: &Node) -> bool {
        let is_known = |entry: &Entry| (entry.key == "all" || self.knows(&entry.key)) && is_group(entry);
        node.entries().iter().any(is_known) || node.at("_meta.hostvars").is_map()
    }

    fn holds_variables(&self, node: &Node) -> bool {
        node.entries().iter().any(|entry| self.variables.iter().any(|start| entry.key.starts_with(start)))
    }

    fn fill_groups(&self, inventory: &mut Inventory) {
        for (group, members) in self.implied {
            members.iter().for_each(|member| inventory.imply(group, member));
        }
        if let Some([alias, group]) = self.alias.filter(|[alias, _]| inventory.find_group(alias).is_some()) {
            inventory.imply(alias, group);
        }
    }

    pub fn read<'a>(&self, inputs: &mut Inputs<'a>, findings: &mut Findings) -> Result<Option<Files<'a>>, Refusal> {
        let lists_cluster =
            |source: &Source| may_list_hosts(source, false) && ini::groups(source.text).any(|group| self.knows(group));
        let has_cluster = inputs.texts().any(lists_cluster) || inputs.documents().any(|node| self.is_inventory(node));
        let variable_files = if has_cluster {
            inputs.take_named(|name| VariableFile::of(name).is_some_and(|file| file.is_read))
        } else {
            Vec::new()
        };
        let listings = self.take_listings(inputs, has_cluster);
        let Some(span) = listings.iter().map(|(source, _)| source.span).min() else { return Ok(None) };
        self.refuse_several(&listings)?;

        let sources: Vec<_> = listings.iter().map(|(source, _)| *source).collect();
        let mut files = Files { inventory: Inventory::new(), has_variable_files: false, encrypted: None, span };
        for (_, listing) in listings {
            let strays = listing.add_to(&mut files.inventory)?;
            let matter = strays.iter().filter(|stray| stray.group == "all" || self.knows(&stray.group));
            matter.for_each(|stray| findings.add(stray.finding()));
        }
        self.fill_groups(&mut files.inventory);
        let first_found = FirstFound::among(inputs.sources().map(|source| source.name));
        self.add_variable_files(&mut files, variable_files, &sources, &first_found, findings)?;

        // A file of variables that was given without its folder holds for all hosts.
        for (source, variables) in
            inputs.take_documents(|source, node| !source.from_folder && self.holds_variables(node))
        {
            refuse_if_one_hosts(&source, &files.inventory)?;
            files.inventory.add_group_variables(ALL, variables, Origin::OwnFile);
            files.has_variable_files = true;
        }
        for (source, _) in
            inputs.take_documents(|source, node| self.holds_variables(node) && may_list_hosts(source, true))
        {
            let hint =
                "Move it under `group_vars/`. If you give it to Ansible with `-e`, name it beside the folder here too.";
            self.pass_over(&source, "it is not where Ansible reads them", hint, findings);
        }
        Ok(Some(files))
    }

    /// In the order in which Ansible reads them: that of the names in a folder, and else as they were given.
    fn take_listings<'a>(&self, inputs: &mut Inputs<'a>, has_cluster: bool) -> Vec<(Source<'a>, Listing<'a>)> {
        let trees = inputs.take_documents(|source, node| {
            (self.is_inventory(node) || (has_cluster && has_only_groups(node))) && may_list_hosts(source, true)
        });
        let texts = inputs.take_texts(|source| {
            let is_listing = ini::groups(source.text).next().is_some() || (has_cluster && lists_bare_hosts(source));
            is_listing && may_list_hosts(source, false) && (has_cluster || !source.from_folder)
        });
        let mut listings: Vec<_> = trees.into_iter().map(|(source, tree)| (source, Listing::Tree(tree))).collect();
        for source in texts {
            let sections = ini::parse(&source, &mut inputs.budget);
            listings.push((source, Listing::Sections(inputs.parsed(&source, sections).unwrap_or_default())));
        }
        listings.order_by_key(|(source, _)| source.span);
        if listings.iter().all(|(source, _)| source.from_folder) {
            listings.order_by_key(|(source, _)| layout::parts(source.name));
        }
        listings
    }

    fn refuse_several(&self, listings: &[(Source, Listing)]) -> Result<(), Refusal> {
        let mut clusters = Vec::new();
        for (source, listing) in listings.iter().filter(|_| listings.len() > 1) {
            clusters.extend(self.servers_of(listing)?.map(|servers| (*source, servers)));
        }
        several_clusters::among_inventories(&clusters).map_or(Ok(()), |finding| Err(finding.into()))
    }

    /// Its control-plane hosts and their addresses, if it is a whole cluster and not only a part of one.
    fn servers_of(&self, listing: &Listing) -> Result<Option<BTreeSet<Vec<String>>>, Refusal> {
        let mut inventory = Inventory::new();
        listing.clone().add_to(&mut inventory)?;
        self.fill_groups(&mut inventory);
        let scopes = inventory.scopes()?;
        let has = |group: &&str| scopes.iter().any(|scope| scope.is_in(group));
        let describe = |scope: &Scope| {
            let addresses = ["ip", "ansible_host"].into_iter().filter_map(|name| scope.get(name)?.str());
            addresses.chain([&*scope.host.name]).map(str::to_owned).collect()
        };
        let servers = scopes.iter().filter(|scope| scope.is_in(self.servers)).map(describe);
        Ok((has(&self.servers) && self.others.iter().any(has)).then(|| servers.into_set()))
    }

    fn add_variable_files<'a>(
        &self,
        files: &mut Files<'a>,
        mut documents: Vec<(Source<'a>, Option<Node<'a>>)>,
        listings: &[Source],
        first_found: &FirstFound<'a>,
        findings: &mut Findings,
    ) -> Result<(), Refusal> {
        let place = |source: &Source<'a>| VariableFile::of(source.name).expect("it was taken for its name");
        // A playbook's own variables, further up, win over those beside the inventory.
        documents.order_by_key(|(source, _)| (Reverse(place(source).root.len()), layout::parts(source.name)));
        let folders = listings.iter().map(|source| layout::folder(source.name)).into_set();
        let are_in_folder = listings.iter().all(|source| source.from_folder);

        for (source, variables) in documents {
            let place = place(&source);
            let Some(variables) = variables else { continue };
            let is_beside = folders.range(place.root.clone()..).next().is_some_and(|it| it.starts_with(&place.root));
            let inventory = &mut files.inventory;
            let owner =
                if place.is_for_host { inventory.find_host(place.owner) } else { inventory.find_group(place.owner) };
            let mut pass_over = |why: &str, hint: &str| {
                if self.holds_variables(&variables) {
                    self.pass_over(&source, why, hint, findings);
                }
            };
            match (owner, first_found.before(&place)) {
                _ if are_in_folder && source.from_folder && !is_beside => {
                    pass_over(
                        "it is beside no inventory",
                        "If it is this cluster's, move its folder next to the inventory.",
                    );
                }
                (_, Some(other)) => {
                    pass_over(&format!("Ansible finds {} first, and looks no further", quoted(other)), "Merge the two.")
                }
                (None, _) => {
                    files.has_variable_files = true;
                    if !place.is_for_host && self.is_other_name(place.owner) {
                        pass_over(
                            "the inventory has no group of that name",
                            "Name it as the inventory names the group.",
                        );
                    }
                }
                (Some(owner), None) => files.add_variables(&source, variables, place.is_for_host, owner, findings)?,
            }
        }
        Ok(())
    }

    fn pass_over(&self, source: &Source, why: &str, hint: &str, findings: &mut Findings) {
        let message = format!("{} holds {}'s variables, but {why}", quoted(source.name), self.name);
        findings.add(ignored_setting::RULE.finding("", message, hint).span(source.span));
    }
}

/// A file that was picked out of `host_vars/` would give one host's address or interface to all.
fn refuse_if_one_hosts(source: &Source, inventory: &Inventory) -> Result<(), Refusal> {
    let path = format!("host_vars/{}", layout::parts(source.name).pop().unwrap_or_default());
    let Some(file) = VariableFile::of(&path).filter(|file| inventory.find_host(file.owner).is_some()) else {
        return Ok(());
    };
    let message = format!(
        "{} is named after the host {}, but outside `host_vars/` its variables would hold for all hosts",
        quoted(source.name),
        quoted(file.owner)
    );
    let hint = "Give the inventory's whole folder. If they are meant for all hosts, rename the file.";
    Err(invalid_value::RULE.finding("", message, hint).span(source.span).into())
}

/// The groups of all the inventories among the inputs that no format has taken.
pub fn group_names<'i>(inputs: &'i Inputs) -> Vec<&'i str> {
    fn add<'n>(groups: &'n Node, names: &mut Vec<&'n str>) {
        for group in groups.entries().iter().filter(|entry| is_group(entry)) {
            names.push(&group.key);
            add(group.node.get("children"), names);
        }
    }
    let mut names: Vec<_> =
        inputs.texts().filter(|file| may_list_hosts(file, false)).flat_map(|file| ini::groups(file.text)).collect();
    inputs.documents().for_each(|tree| add(tree, &mut names));
    names
}

/// An INI file with no section, whose first host has variables.
fn lists_bare_hosts(source: &Source) -> bool {
    let sections = ini::parse(source, &mut Budget::default()).unwrap_or_default();
    sections.first().and_then(|section| section.entries.first()).is_some_and(|host| !host.node.entries().is_empty())
}

impl<'a> Files<'a> {
    fn add_variables(
        &mut self,
        source: &Source,
        variables: Node<'a>,
        is_for_host: bool,
        owner: usize,
        findings: &mut Findings,
    ) -> Result<(), Refusal> {
        self.has_variable_files = true;
        if variables.str().is_some_and(|text| text.starts_with("$ANSIBLE_VAULT")) {
            let message = format!("{} is encrypted, so it is not read", quoted(source.name));
            let hint = "If it sets addresses or the balancer, give what `ansible-inventory --list` prints instead.";
            findings.add(ignored_setting::RULE.finding("", message, hint).span(source.span));
            self.encrypted.get_or_insert(source.span);
        } else if !variables.is_map() {
            let message = format!("{} is not a mapping of variables", quoted(source.name));
            let finding = invalid_value::RULE.finding("", message, "Write each variable as `name: value`.");
            return Err(finding.span(source.span).into());
        } else if is_for_host {
            let table = self.inventory.table(variables, Origin::OwnFile);
            self.inventory.hosts[owner].tables.extend(table);
        } else {
            self.inventory.add_group_variables(owner, variables, Origin::OwnFile);
        }
        Ok(())
    }
}
