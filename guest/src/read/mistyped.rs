//! Objects that a format would have read but for a typo in their `kind`. Passing over one could lose a host in silence.

use super::format::ObjectKind;
use super::inputs::Inputs;
use crate::findings::input::unknown_format;
use crate::syntax::Node;

/// Call it after the formats have taken their objects.
pub fn refuse(inputs: &mut Inputs, kinds: &[&ObjectKind]) {
    for (_, object) in inputs.take_documents(|_, object| meant_kinds(object, kinds).is_some()) {
        inputs.refuse(unknown_format::of_kind(&object, &meant_kinds(&object, kinds).unwrap_or_default()));
    }
}

/// The kinds of the object's API group, if its own `kind` is missing or looks like a typo of one of them.
fn meant_kinds(object: &Node, kinds: &[&ObjectKind]) -> Option<Vec<&'static str>> {
    let names: Vec<_> = kinds.iter().filter(|kind| kind.is_group_of(object)).map(|kind| kind.name).collect();
    let is_typo = |word: &str| {
        let edits = |name: &&str| strsim::osa_distance(&word.to_lowercase(), &name.to_lowercase());
        !word.is_ascii() || (word.len() < 64 && names.iter().map(edits).any(|edits| (1..=2).contains(&edits)))
    };
    (!names.is_empty() && object.get("kind").str().is_none_or(is_typo)).then_some(names)
}
