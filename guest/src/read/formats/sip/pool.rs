//! What a `SIPCluster` asks of the hosts of one role.

use std::collections::HashSet;

use super::machine::{Machine, role};
use crate::document::Role;
use crate::findings::Finding;
use crate::findings::input::{invalid_value, missing_field, unknown_field};
use crate::syntax::{Entry, Node, Span};
use crate::values::Bounded;
use crate::words::{quoted, suggest};

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];
/// Each is tried on every host.
const MOST_REQUIREMENTS: usize = 64;

type Parsed<T> = Result<T, Box<Finding>>;

pub struct Pool<'n> {
    pub role: Role,
    pub active: usize,
    /// Active and standby hosts together.
    pub size: usize,
    /// No two of its hosts may have the same value for one of these labels.
    pub topology_keys: Vec<&'n str>,
    pub span: Span,
    requirements: Vec<Requirement<'n>>,
}

struct Requirement<'n> {
    key: &'n str,
    /// Any value will do if there are none.
    values: Option<HashSet<&'n str>>,
    is_negated: bool,
}

fn invalid(node: &Node, message: impl Into<String>, hint: impl Into<String>) -> Box<Finding> {
    invalid_value::RULE.finding("hosts", message, hint).span(node.span).into()
}

impl<'n> Pool<'n> {
    pub fn read(Entry { key, key_span, node }: &'n Entry) -> Parsed<Self> {
        let role = role(key).ok_or_else(|| {
            let (message, hint) =
                (format!("a SIPCluster has no role {}", quoted(key)), suggest(key, &["ControlPlane", "Worker"]));
            unknown_field::RULE.finding("hosts", message, hint).span(*key_span)
        })?;
        if !node.get("count").is_map() {
            let (message, hint) = (
                format!("the role {} has no `count`, on which SIP crashes", quoted(key)),
                "Add `count: {active: 3, standby: 0}`.",
            );
            return Err(missing_field::RULE.finding("hosts", message, hint).span(*key_span).into());
        }
        let (active, standby) = (count(node.at("count.active"))?, count(node.at("count.standby"))?);
        let (requirements, topology_keys) = (requirements(node)?, topology_keys(node)?);
        if requirements.len() + topology_keys.len() > MOST_REQUIREMENTS {
            return Err(invalid(
                node,
                format!("this role has more than {MOST_REQUIREMENTS} requirements"),
                "Select by fewer labels.",
            ));
        }
        Ok(Self { role, active, size: active + standby, topology_keys, span: *key_span, requirements })
    }

    /// The machine's topology labels, with their values.
    pub fn places(&self, machine: &Machine<'n, '_>) -> impl Iterator<Item = (&'n str, &'n str)> {
        self.topology_keys.iter().filter_map(|key| Some((*key, machine.label(key)?)))
    }

    /// The first topology label that the machine lacks.
    pub fn missing_key(&self, machine: &Machine) -> Option<&'n str> {
        self.topology_keys.iter().copied().find(|key| machine.label(key).is_none())
    }

    pub fn selects(&self, machine: &Machine) -> bool {
        self.requirements.iter().all(|Requirement { key, values, is_negated }| {
            machine.label(key).is_some_and(|value| values.as_ref().is_none_or(|values| values.contains(value)))
                != *is_negated
        })
    }
}

fn count(node: &Node) -> Parsed<usize> {
    let number = if node.is_blank() { Some(Bounded(0)) } else { node.parsed::<Bounded<0, 1_000_000_000>>() };
    Ok(number.ok_or_else(|| invalid(node, "this is not a number of hosts", "Write a whole number, 0 or more."))?.0
        as usize)
}

fn requirements<'n>(pool: &'n Node) -> Parsed<Vec<Requirement<'n>>> {
    let equal = |key: &'n str, value: &'n str| Requirement {
        key: key.trim(),
        values: Some([value.trim()].into()),
        is_negated: false,
    };
    let selector = pool.get("labelSelector");
    let is_stray = |entry: &Entry| !matches!(&*entry.key, "matchLabels" | "matchExpressions");
    if selector.str().is_some()
        || selector.is_list()
        || selector.get("matchLabels").is_list()
        || selector.entries().iter().any(is_stray)
    {
        let hint = "Put the labels in a mapping under `matchLabels`, or requirements under `matchExpressions`.";
        return Err(invalid(selector, "this is not a label selector, and would choose any host", hint));
    }
    let labels = selector.get("matchLabels").entries().iter();
    let mut all: Vec<_> = labels.map(|label| equal(&label.key, label.node.str().unwrap_or_default())).collect();
    for expression in selector.get("matchExpressions").one_or_more() {
        let operator = expression.get("operator");
        let Some(at) = OPERATORS.iter().position(|known| operator.is(known)) else {
            let word = operator.str().unwrap_or_default();
            return Err(invalid(
                operator.or(expression),
                format!("a selector has no operator {}", quoted(word)),
                suggest(word, &OPERATORS),
            ));
        };
        let values = expression.get("values").one_or_more().iter().map(|value| value.str().unwrap_or_default());
        let key = expression.get("key").str().unwrap_or_default();
        all.push(Requirement { key, values: (at < 2).then(|| values.collect()), is_negated: at % 2 == 1 });
    }
    let flavor = pool.first_of(&["vmFlavor", "vm-flavor"]);
    if let Some(text) = flavor.str() {
        let (key, value) = text
            .split_once('=')
            .ok_or_else(|| invalid(flavor, "a flavor is a label and its value", "Write `key=value`."))?;
        all.push(equal(key, value));
    }
    Ok(all)
}

fn topology_keys<'n>(pool: &'n Node) -> Parsed<Vec<&'n str>> {
    let fixed_key = |spread: &Node| match spread {
        _ if spread.is("per-rack") || spread.is("PerRack") => Ok("sip.airshipit.org/rack"),
        _ if spread.is("per-node") || spread.is("PerHost") => Ok("sip.airshipit.org/server"),
        _ => Err(invalid(
            spread,
            "SIP does not know this way to spread hosts",
            "Write `PerRack` or `PerHost`, or use `topologyKey`.",
        )),
    };
    let early = pool.first_of(&["spreadTopology", "scheduling-constraints"]).one_or_more().iter().map(fixed_key);
    early.chain(pool.get("topologyKey").str().map(Ok)).collect()
}
