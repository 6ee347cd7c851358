//! Objects that a format would have read but for a slip in their `kind`. Passing over one could lose a host in silence.

use crate::findings::Findings;
use crate::read::pile::Pile;
use crate::rules::input::unknown_format;
use crate::syntax::Node;
use crate::words::{quoted, some_of};

const KINDS: [(&str, &[&str]); 5] = [
    ("airship.airshipit.org/", &["SIPCluster"]),
    ("fairlead.dev/", &["ControlPlaneBalancer"]),
    ("kops", &["Cluster", "InstanceGroup"]),
    ("kubekey.", &["Cluster", "Inventory", "Config"]),
    ("metal3.io/", &["BareMetalHost"]),
];

pub fn read<'a>(pile: &mut Pile<'a>, _: &mut Findings) -> Vec<Node<'a>> {
    for (_, object) in pile.take_documents(|_, node| meant_kinds(node).is_some()) {
        let kind = object.get("kind");
        let message = match kind.str() {
            Some(word) => format!("the kind {} is not known", quoted(word)),
            None => "this object has no `kind`".into(),
        };
        let meant = meant_kinds(&object).unwrap_or_default();
        let hint = format!("Write its `kind`; these are read: {}.", some_of(meant, usize::MAX));
        pile.refuse(unknown_format::RULE.finding("", message, hint).span(kind.span.or(object.get("apiVersion").span)));
    }
    Vec::new()
}

fn meant_kinds(object: &Node) -> Option<&'static [&'static str]> {
    let version = object.get("apiVersion").str()?;
    let (_, kinds) = KINDS.iter().find(|(group, _)| version.starts_with(group))?;
    let is_slip = |word: &str| {
        let edits = |kind: &&str| strsim::osa_distance(&word.to_lowercase(), &kind.to_lowercase());
        !word.is_ascii() || (word.len() < 64 && kinds.iter().map(edits).any(|edits| (1..=2).contains(&edits)))
    };
    object.get("kind").str().is_none_or(is_slip).then_some(kinds)
}
