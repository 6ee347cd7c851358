//! Finds the clusters among a repository's files, and the files that belong to each. docs/audit.md has the rules.

mod classify;
mod groups;
mod running;

use std::collections::{BTreeMap, HashMap};

use super::rules::ignored_setting;
use crate::findings::{Finding, Severity};
use crate::limits;
use crate::order::Order;
use crate::syntax::{Source, Span};
use crate::words::quoted;
use classify::{File, Kind, classify};
use groups::{Group, Groups};

/// One cluster's files, in the order in which they were given.
pub struct Member<'a> {
    /// The path of its main file or folder.
    pub name: String,
    /// The place of its main file.
    pub main: Span,
    pub sources: Vec<Source<'a>>,
}

pub struct Fleet<'a> {
    pub members: Vec<Member<'a>>,
    /// Parts of a document that could be any cluster's.
    pub strays: Vec<Source<'a>>,
}

/// Nothing if too many clusters share too many files.
pub fn split<'a>(sources: &[Source<'a>]) -> Option<Fleet<'a>> {
    let files = classify(sources);
    let of_kind = |kind: Kind| files.iter().filter(move |file| file.kind == kind);
    let mut groups = heads(of_kind(Kind::Cluster));
    let stems: HashMap<_, _> = groups.0.iter().enumerate().map(|(at, it)| ((it.folder, it.head.stem()), at)).collect();

    let mut loose: BTreeMap<&[&str], Vec<&File>> = BTreeMap::new();
    for part in of_kind(Kind::Part) {
        // `prod-balancer.yaml` goes with `prod.ini`.
        let starts = part.stem().match_indices(['-', '_', '.']).map(|(end, _)| &part.stem()[..end]);
        let named = starts.chain([part.stem()]).rev().find_map(|stem| stems.get(&(&*part.folder, stem)).copied());
        let named = named.filter(|at| !(part.is_identified && groups.0[*at].head.is_complete()));
        let fits = |at: &usize| {
            let head = groups.0[*at].head;
            match part.has_balancer {
                true => !head.is_complete() || (head.folder == part.folder && !part.is_identified),
                false => part.folder.starts_with(&head.folder),
            }
        };
        match named.or(groups.nearest(&part.folder).filter(fits)) {
            Some(at) => groups.0[at].files.push(part),
            None => loose.entry(&part.folder).or_default().push(part),
        }
    }
    let pairs = |parts: &Vec<&File>| {
        let heads = parts.iter().filter(|part| part.has_balancer).count();
        heads.saturating_mul(parts.len() - heads)
    };
    let mut shares_left = loose.values().map(pairs).try_fold(limits::SHARED_FILES, usize::checked_sub)?;
    let strays = loose.into_values().flat_map(|parts| gather(parts, &mut groups)).map(|file| file.source).collect();
    groups.sort();
    running::add(of_kind(Kind::Running).collect(), &mut groups);

    for file in &files {
        let owners = match file.kind {
            Kind::Policy => groups.under(&file.folder),
            Kind::Variables(depth) => groups.under(&file.folder[..depth]),
            Kind::Other => groups.around(&file.folder).map_or(0..0, |at| at..at + 1),
            Kind::Unparsed => groups
                .around(&file.folder)
                .filter(|at| groups.0[*at].folder == file.folder)
                .map_or(0..0, |at| at..at + 1),
            Kind::Cluster | Kind::Part | Kind::Running => continue,
        };
        shares_left = shares_left.checked_sub(owners.len())?;
        let is_for = |group: &&mut Group| !matches!(file.kind, Kind::Variables(_)) || group.head.is_inventory;
        groups.0[owners].iter_mut().filter(is_for).for_each(|group| group.files.push(file));
    }
    let member = |Group { head, name, files, .. }: Group<'_, 'a>| {
        let mut sources: Vec<_> = files.into_iter().map(|file: &File<'a>| file.source).collect();
        sources.order_by_key(|source| source.span);
        Member { name, main: head.source.span, sources }
    };
    groups.0.order_by_key(|group| group.head.source.span);
    Some(Fleet { members: groups.0.into_iter().map(member).collect(), strays })
}

/// Two files in one folder are one cluster if they have a server in common and differ in format, as a document and an
/// inventory do.
fn heads<'f, 'a>(files: impl Iterator<Item = &'f File<'a>>) -> Groups<'f, 'a> {
    let (mut groups, mut owners) = (Groups(Vec::new()), HashMap::<_, usize>::new());
    for file in files {
        let mut known = file.servers.iter().filter_map(|server| owners.get(&(&file.folder, server)).copied());
        let at = known.find(|at| groups.0[*at].files.iter().all(|other| other.format != file.format));
        match at {
            Some(at) => groups.0[at].files.push(file),
            None => groups.add(file),
        }
        owners.extend(file.servers.iter().map(|server| ((&file.folder, server), at.unwrap_or(groups.0.len() - 1))));
    }
    groups.sort();
    groups
}

/// Makes clusters of the parts in one folder that have found none, and gives those that make none.
fn gather<'f, 'a>(parts: Vec<&'f File<'a>>, groups: &mut Groups<'f, 'a>) -> Vec<&'f File<'a>> {
    let (mut heads, mut rest): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.has_balancer);
    if heads.is_empty() {
        heads.extend(rest.iter().position(|part| !part.servers.is_empty()).map(|at| rest.remove(at)));
    }
    // Several SIPClusters choose from the same hosts.
    for head in &heads {
        groups.add(head);
        groups.0.last_mut().expect("it was just added").files.extend(&rest);
    }
    if heads.is_empty() { rest } else { Vec::new() }
}

pub fn stray_part(source: &Source) -> Finding {
    let message = format!("{} may be a part of a document, but of no cluster that was found", quoted(source.name));
    let hint = "If it is one, put it in its cluster's folder, or start its name as that cluster's file does.";
    ignored_setting::RULE.finding("", message, hint).span(source.span).severity(Severity::Note)
}
