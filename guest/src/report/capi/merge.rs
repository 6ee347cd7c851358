//! Puts the balancer into the user's control plane, in the text of its file.

use serde_json::Value as Json;

use super::additions::Additions;
use super::edit::{File, Item, Refused};
use super::leftovers::{COMMAND_LISTS, Leftovers};
use crate::findings::Finding;
use crate::findings::input::{invalid_value, limit_exceeded};
use crate::read::cluster_api::{ADDED_FILES, ADDED_NAMES, ControlPlane};
use crate::read::paste_marks::{LONE_CR_HINT, lone_cr};
use crate::state::MANAGED_BY;
use crate::syntax::{Node, Span};
use crate::words::quoted;

const CERT_NAMES: &str = "clusterConfiguration.apiServer.certSANs";
/// The lists that are edited, each with the most items that Cluster API allows.
const LISTS: [(&str, usize); 4] =
    [("files", 200), (COMMAND_LISTS[0], 1000), (COMMAND_LISTS[1], 1000), (CERT_NAMES, 100)];

pub fn check_lists(plane: &ControlPlane) -> Result<(), Box<Finding>> {
    for (field, most) in LISTS {
        let list = plane.config().at(field);
        if !list.is_list() && !list.is_blank() {
            let message = format!("`{}.{field}` is {}", plane.config_path(), list.kind());
            let hint = "Write it as a list, to which fairlead can add. An item may be a variable.";
            return Err(invalid_value::RULE.finding("", message, hint).span(list.span).into());
        } else if list.items().len() > most {
            return Err(too_long(field, most, list));
        }
    }
    Ok(())
}

fn too_long(field: &str, most: usize, list: &Node) -> Box<Finding> {
    let message = format!("with the balancer, `{field}` has more than the {most} items that Cluster API allows");
    limit_exceeded::RULE.finding("", message, "Put some of them together.").span(list.span).into()
}

pub fn merge(plane: &ControlPlane, new: &Additions, leftovers: &Leftovers) -> Result<String, Box<Finding>> {
    if let Some(at) = lone_cr(plane.source.text) {
        let finding = invalid_value::RULE.finding("", "fairlead cannot add lines to this file", LONE_CR_HINT);
        return Err(finding.span(plane.source.span.slice(at, at)).into());
    }
    let (names, added_names) = cert_names(plane, new);
    let old_commands = |at: usize| plane.config().get(COMMAND_LISTS[at]).items();
    let lists = [
        files(plane, new, &leftovers.files),
        commands(old_commands(0), &leftovers.commands[0], &new.before),
        commands(old_commands(1), &leftovers.commands[1], &new.after),
        names,
    ];
    let mut file = File::new(plane.source.text).map_err(|_| cannot_edit(&plane.object, "kind"))?;
    for ((field, most), items) in LISTS.into_iter().zip(lists) {
        let path = format!("{}.{field}", plane.config_path());
        if items.len() > most {
            return Err(too_long(field, most, plane.object.at(&path)));
        }
        let keys: Vec<_> = path.split('.').collect();
        file.set_list(&plane.object, &keys, items).map_err(|_| cannot_edit(&plane.object, &path))?;
    }
    for (annotation, list) in [(ADDED_FILES, new.paths().collect()), (ADDED_NAMES, added_names)] {
        let value = (!list.is_empty()).then(|| list.join(",").into());
        file.set(&plane.object, &["metadata", "annotations", annotation], value)
            .map_err(|_| cannot_edit(&plane.object, "metadata.annotations"))?;
    }
    put_secret(plane, new, &mut file)?;
    Ok(file.text)
}

fn cannot_edit(object: &Node, path: &str) -> Box<Finding> {
    let deepest = path.split('.').scan(object, |node, key| {
        let entry = node.entry(key)?;
        *node = &entry.node;
        Some(entry.key_span)
    });
    let message = format!("fairlead cannot change `{path}` without changing something else");
    let hint = "Write it and its parents out as plain YAML, with no anchor, alias or variable in their place.";
    invalid_value::RULE.finding("", message, hint).span(deepest.last().unwrap_or(Span::NONE).or(object.span)).into()
}

/// A new file takes the place of the old one with its path.
fn files(plane: &ControlPlane, new: &Additions, goes: &[bool]) -> Vec<Item> {
    let (old, mut items, mut rest) = (plane.config().get("files").items(), Vec::new(), new.files.clone());
    for (at, (file, goes)) in plane.files.iter().zip(goes).enumerate() {
        match rest.iter().position(|new| *goes && new["path"] == file.path).map(|at| rest.remove(at)) {
            Some(new) if without_label(&new) == without_label(&old[at].to_json()) => items.push(Item::Kept(at)),
            Some(new) => items.push(Item::New(new)),
            None => items.extend((!goes).then_some(Item::Kept(at))),
        }
    }
    items.into_iter().chain(rest.into_iter().map(Item::New)).collect()
}

/// A pod's label is a digest of its text before clusterctl filled that in. A new one alone would replace every machine.
fn without_label(file: &Json) -> Json {
    let mut file = file.clone();
    if let Some(Json::String(text)) = file.get_mut("content") {
        *text = text.split_inclusive('\n').filter(|line| !line.contains("fairlead.dev/manifest: ")).collect();
    }
    file
}

/// The balancer's come last: before kubeadm, after the user's own may have rewritten `/etc/hosts`, and after kubeadm,
/// when the user's own no longer need the VIP.
fn commands(old: &[Node], goes: &[bool], new: &[String]) -> Vec<Item> {
    let going = old.iter().zip(goes).filter(|(_, goes)| **goes).map(|(command, _)| command.raw().unwrap_or_default());
    if going.eq(new) {
        return (0..old.len()).map(Item::Kept).collect();
    }
    let kept = (0..old.len()).filter(|at| !goes[*at]).map(Item::Kept);
    kept.chain(new.iter().map(|command| Item::New(command.as_str().into()))).collect()
}

/// Also gives those that are there only for the balancer.
fn cert_names<'n>(plane: &ControlPlane, new: &'n Additions) -> (Vec<Item>, Vec<&'n str>) {
    let old = plane.config().at(CERT_NAMES).items();
    let was_added = |name: &str| plane.added(ADDED_NAMES).any(|added| added == name);
    let is_stale = |name: &str| was_added(name) && new.names.iter().all(|wanted| wanted != name);
    let is_missing = |name: &str| !old.iter().any(|listed| listed.is(name));
    let wanted = || new.names.iter().map(String::as_str);
    let kept = (0..old.len()).filter(|at| !old[*at].str().is_some_and(is_stale)).map(Item::Kept);
    let items = kept.chain(wanted().filter(|name| is_missing(name)).map(|name| Item::New(name.into())));
    (items.collect(), wanted().filter(|name| is_missing(name) || was_added(name)).collect())
}

fn put_secret(plane: &ControlPlane, new: &Additions, file: &mut File) -> Result<(), Box<Finding>> {
    let wanted = new.secret(plane.object.at("metadata.namespace").str());
    let old = plane.beside("Secret", &new.secret_name);
    let is_own = |secret: &Node| secret.at("metadata.labels").get(MANAGED_BY).is("fairlead");
    match (old, wanted) {
        (Some((_, secret)), Some(_)) if !is_own(secret) => {
            let message =
                format!("the Secret {} is not fairlead's, and the balancer needs that name", quoted(&new.secret_name));
            Err(invalid_value::RULE.finding("", message, "Rename it.").span(secret.at("metadata.name").span).into())
        }
        (Some((source, secret)), wanted) if is_own(secret) && source.span == plane.source.span => {
            let edit = |file: &mut File| -> Result<(), Refused> {
                let Some(wanted) = wanted else { return file.remove(secret) };
                file.set(secret, &["stringData"], Some(wanted["stringData"].clone()))?;
                file.set(secret, &["data"], None)
            };
            edit(file).map_err(|_| cannot_edit(secret, "stringData"))
        }
        (_, wanted) => {
            wanted.inspect(|secret| file.append(secret));
            Ok(())
        }
    }
}
