//! Says why rendering one of the user's templates went wrong.

use std::collections::BTreeSet;
use std::error::Error as _;

use minijinja::{Error, ErrorKind, Value};

use super::fault::{Fault, one_line, start_of_line};
use super::overrides::Overrides;
use super::sandbox::{GIVEN_NAMES, Outline, Role};
use crate::findings::Finding;
use crate::secrets::{self, passwords};
use crate::spelling::nearest;
use crate::syntax::{self, Budget, Span};
use crate::words::{quoted, suggest};

/// Blames the innermost of the user's templates that the error passed through, or else `own_template`.
pub fn of_error(error: &Error, own_template: &str, context: &Value, overrides: &Overrides) -> Finding {
    let chain: Vec<&Error> = std::iter::successors(Some(error), |&error| error.source()?.downcast_ref()).collect();
    let root = chain[chain.len() - 1];
    let in_own =
        chain.iter().rev().find_map(|error| Some((overrides.texts.get_key_value(error.name()?)?, error.line()?)));
    let fault = Fault::unplaced(root);
    let fault = if holds_secret(context) { fault.without_values(root.kind()) } else { fault };
    let Some(((name, text), line)) = in_own else { return overrides.finding(own_template, fault) };

    let start = start_of_line(text.0, line);
    let end = text.0[start..].find('\n').map_or(text.0.len(), |length| start + length);
    let outline = overrides.outlines.get(name.as_str());
    let unknown = outline
        .filter(|_| matches!(root.kind(), ErrorKind::UndefinedError | ErrorKind::UnknownFunction))
        .and_then(|outline| unknown_name(outline, start..end, context));
    overrides.finding(name, unknown.unwrap_or(fault.at(start)))
}

/// The first name on a line that the context has nowhere. minijinja tells only that something is undefined.
fn unknown_name(outline: &Outline, line: std::ops::Range<usize>, context: &Value) -> Option<Fault> {
    let mut variables: Vec<_> = keys(context).collect();
    variables.extend(outline.mentions(Role::Local).map(|local| local.name.to_owned()));
    let mut attributes = BTreeSet::new();
    walk(context, &mut |key, _| attributes.extend(key.as_str().map(str::to_owned)));
    let attributes: Vec<_> = attributes.iter().map(String::as_str).collect();
    let variables: Vec<_> = variables.iter().map(String::as_str).collect();

    let on_line = |role| outline.mentions(role).filter(|mention| line.contains(&mention.offset));
    let is_given = |name: &str| GIVEN_NAMES.contains(&name);
    if let Some(variable) = on_line(Role::Variable).find(|used| !variables.contains(&used.name) && !is_given(used.name))
    {
        let cause = format!("there is no variable {}", quoted(variable.name));
        return Some(Fault::new(cause, suggest(variable.name, &variables)).at(variable.offset));
    }
    let attribute = on_line(Role::Attribute)
        .find(|used| !attributes.contains(&used.name) && !used.owner.first().copied().is_some_and(is_given))?;
    let hint = match nearest(attribute.name, attributes) {
        Some(near) => suggest(attribute.name, &[near]),
        None => {
            "docs/templates.md lists each template's variables. `default` covers a value that may be missing.".into()
        }
    };
    Some(Fault::new(format!("there is no field {}", quoted(attribute.name)), hint).at(attribute.offset))
}

fn keys(mapping: &Value) -> impl Iterator<Item = String> {
    mapping.try_iter().into_iter().flatten().map(|key| key.to_string())
}

/// Visits every key or index and its value, at any depth.
fn walk(value: &Value, visit: &mut dyn FnMut(&Value, &Value)) {
    for (key, held) in value.as_object().and_then(|object| object.try_iter_pairs()).into_iter().flatten() {
        visit(&key, &held);
        walk(&held, visit);
    }
}

/// A secret is a field or an environment variable that is named like one, or perhaps in a file's `content`.
fn holds_secret(context: &Value) -> bool {
    let mut found = false;
    walk(context, &mut |key, value| {
        let name = if key.as_str() == Some("name") { value } else { key };
        found |= value.as_str().is_some_and(passwords::any_in);
        found |= value.is_true() && name.as_str().is_some_and(|name| name == "content" || secrets::is_secret_key(name));
    });
    found
}

/// What keeps a result from being YAML that Kubernetes would read.
pub fn of_yaml(result: &str, context: &Value) -> Option<Fault> {
    let origin = Span { start: 1, end: 1 + result.len() as u32 };
    let (offset, cause) = match syntax::parse(result, origin, &mut Budget::default()) {
        Err(error) => (error.offset, error.message),
        Ok(documents) if documents.is_empty() || documents.iter().any(|document| !document.is_map()) => {
            return Some(Fault::new("the result is not a YAML mapping", "Write `key: value` lines, or use `extends`."));
        }
        Ok(documents) => {
            let mut repeated = Vec::new();
            documents.iter().for_each(|document| document.repeated_keys(&mut repeated));
            let entry = repeated.first()?;
            ((entry.key_span.start - origin.start) as usize, "a key appears twice in one mapping".into())
        }
    };
    let before = &result[..result.floor_char_boundary(offset)];
    let (number, start) = (1 + before.matches('\n').count(), before.rfind('\n').map_or(0, |at| at + 1));
    let line = result[start..].lines().next().unwrap_or_default().trim();
    let shown = if line.is_empty() || holds_secret(context) || passwords::any_in(result) {
        String::new()
    } else {
        format!(", {}", quoted(line))
    };
    let hint = "Indent it as the built-in template does, and put no quotes around `{{ }}`: values come quoted.";
    Some(Fault::new(format!("in line {number} of the result{shown}: {}", one_line(&cause)), hint))
}
