//! The Secrets that hold hosts' network data.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::machine::Machine;
use crate::findings::Finding;
use crate::findings::input::{invalid_value, limit_exceeded};
use crate::read::deferred::DeferredFindings;
use crate::rules::hosts::missing_static_assignment;
use crate::syntax::Node;
use crate::words::quoted;
use crate::{limits, resolve};

pub struct Secrets<'n, 'a> {
    /// By namespace and name: each Secret's network data, if it has any, and the Secret itself.
    by_name: HashMap<(&'n str, &'n str), (Option<Stored<'n, 'a>>, &'n Node<'a>)>,
    /// Many hosts may name one Secret, and each gets a copy.
    bytes_left: Cell<usize>,
    /// By the hosts' namespaces and names: the copies that were made to choose among them, and are paid for.
    looked_at: RefCell<BTreeMap<(String, String), Node<'a>>>,
}

#[derive(Clone, Copy)]
struct Stored<'n, 'a> {
    value: &'n Node<'a>,
    is_encoded: bool,
}

impl<'n, 'a> Secrets<'n, 'a> {
    pub fn new(objects: impl Iterator<Item = &'n Node<'a>>, default_namespace: &'n str) -> Self {
        const PLACES: [&str; 4] = ["stringData.networkData", "data.networkData", "stringData.value", "data.value"];
        let named = objects.filter_map(|secret| {
            let namespace = secret.at("metadata.namespace").str().unwrap_or(default_namespace);
            let mut stored =
                PLACES.iter().map(|place| Stored { value: secret.at(place), is_encoded: place.starts_with("data") });
            Some((
                (namespace, secret.at("metadata.name").str()?),
                (stored.find(|stored| stored.value.str().is_some()), secret),
            ))
        });
        Self { by_name: named.collect(), bytes_left: limits::INPUT_BYTES.into(), looked_at: RefCell::default() }
    }

    /// The text of a host's network data, or an unresolved value that says why there is none.
    pub fn network_data(&self, machine: &Machine, is_backend: bool, deferred: &mut DeferredFindings) -> Node<'a> {
        self.take(machine, is_backend).unwrap_or_else(|finding| deferred.unresolved(*finding))
    }

    pub fn has_static_address(&self, machine: &Machine, interface: Option<&str>) -> bool {
        let Ok(data) = self.take(machine, true) else { return false };
        let has_one = data.raw().is_some_and(|text| resolve::has_static_address(text, interface));
        self.looked_at.borrow_mut().insert((machine.namespace.into(), machine.name.into()), data);
        has_one
    }

    fn take(&self, machine: &Machine, is_backend: bool) -> Result<Node<'a>, Box<Finding>> {
        let kept = self.looked_at.borrow_mut().remove(&(machine.namespace.into(), machine.name.into()));
        kept.map_or_else(|| self.find(machine, is_backend), Ok)
    }

    fn find(&self, machine: &Machine, is_backend: bool) -> Result<Node<'a>, Box<Finding>> {
        let missing = |place: &Node, cause: String, hint: &str| {
            let message = format!("{} has no network data: {cause}", quoted(machine.name));
            Box::new(missing_static_assignment::RULE.finding("", message, hint).span(place.span.or(machine.span())))
        };
        let spec = machine.object.get("spec");
        let (reference, namespace) =
            (spec.first_of(&["networkData.name", "preprovisioningNetworkDataName"]), spec.at("networkData.namespace"));
        if let Some(other) = namespace.str().filter(|namespace| *namespace != machine.namespace) {
            let cause = format!(
                "it is in the namespace {}, and Metal3 refuses a Secret from {}",
                quoted(machine.namespace),
                quoted(other)
            );
            return Err(missing(namespace, cause, "Put the Secret in the host's own namespace."));
        }
        let name = reference.str();
        let (stored, secret) = match (name, name.and_then(|name| self.by_name.get(&(machine.namespace, name)))) {
            (_, Some(found)) => *found,
            _ if !is_backend => return Ok(Node::default()),
            (None, _) => {
                return Err(missing(reference, "it names no Secret".into(), "Name its Secret in `spec.networkData`."));
            }
            (Some(name), _) => {
                let cause =
                    format!("no Secret {} of the namespace {} was given", quoted(name), quoted(machine.namespace));
                return Err(missing(reference, cause, "Give that Secret beside the hosts."));
            }
        };
        let Some(Stored { value, is_encoded }) = stored else {
            let cause = format!("the Secret {} has no key `networkData` or `value`", quoted(name.unwrap_or_default()));
            return Err(missing(
                secret.at("metadata.name"),
                cause,
                "Keep the network data under the key `networkData`.",
            ));
        };
        let text = value.raw().unwrap_or_default();
        let left = self.bytes_left.get().checked_sub(text.len()).ok_or_else(|| {
            let message = format!("the hosts' network data comes to more than {} MiB", limits::INPUT_BYTES >> 20);
            limit_exceeded::RULE.finding("", message, "Give each host a Secret of its own.").span(reference.span)
        })?;
        self.bytes_left.set(left);
        if !is_encoded {
            return Ok(value.clone());
        }
        let decoded = STANDARD
            .decode(text.split_whitespace().collect::<String>())
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        decoded.map(|text| Node::text(text, value.span)).ok_or_else(|| {
            let message = format!("the network data of {} is not text in base64", quoted(machine.name));
            invalid_value::RULE
                .finding("", message, "Encode it, or move the plain text from `data` to `stringData`.")
                .span(value.span)
                .into()
        })
    }
}
