//! Compiles a rule's texts, and finds the names in them that mean nothing.
//!
//! An undefined value is merely false in a rule, so that a label may be missing. A mistyped name must therefore be
//! caught here.

use std::collections::HashSet;

use minijinja::{Environment, Value};

use crate::templates::fault::Fault;
use crate::templates::sandbox::{self, Outline, Record, Role};
use crate::words::{quoted, suggest};

/// Adds the text of one of a rule's fields under that field's name. `variables` are as in any one evaluation.
pub fn add(environment: &mut Environment, field: &str, text: &str, variables: &[(&str, Value)]) -> Result<(), Fault> {
    let outline = match field {
        "message" | "hint" => sandbox::add_template(environment, field, text)?,
        _ if text.trim_start().starts_with("{{") => {
            return Err(Fault::new("this is an expression, not a template", "Leave out the `{{` and the `}}`."));
        }
        _ => sandbox::add_condition(environment, field, text)?,
    };
    let locals = outline.mentions(Role::Local).map(|local| local.name).collect();
    check_variables(&outline, variables, &locals)?;
    check_fields(&outline, variables, &locals)
}

fn check_variables(outline: &Outline, variables: &[(&str, Value)], locals: &HashSet<&str>) -> Result<(), Fault> {
    let names: Vec<_> = variables.iter().map(|(name, _)| *name).collect();
    let is_known = |name| names.contains(&name) || locals.contains(name) || sandbox::GIVEN_NAMES.contains(&name);
    let Some(unknown) = outline.mentions(Role::Variable).find(|used| !is_known(used.name)) else { return Ok(()) };
    let hint =
        if unknown.name == "host" { "Add `for: host` to the rule.".into() } else { suggest(unknown.name, &names) };
    Err(Fault::new(format!("there is no variable {}", quoted(unknown.name)), hint).at(unknown.offset))
}

fn check_fields(outline: &Outline, variables: &[(&str, Value)], locals: &HashSet<&str>) -> Result<(), Fault> {
    let fields_of = |owner: &[&str]| {
        let (root, steps) = owner.split_first().filter(|(root, _)| !locals.contains(*root))?;
        let (_, value) = variables.iter().find(|(name, _)| name == root)?;
        let value = steps.iter().try_fold(value.clone(), |value, step| value.get_attr(step).ok())?;
        value.downcast_object_ref().map(Record::field_names)
    };
    for used in outline.mentions(Role::Attribute) {
        if let Some(fields) = fields_of(&used.owner).filter(|fields| !fields.contains(&used.name)) {
            let cause = format!("`{}` has no field {}", used.owner.join("."), quoted(used.name));
            return Err(Fault::new(cause, suggest(used.name, &fields)).at(used.offset));
        }
    }
    Ok(())
}
