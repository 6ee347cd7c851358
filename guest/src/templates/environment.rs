//! The dialect: how minijinja is set up for templates and rules alike.

use minijinja::{AutoEscape, Environment, Error, ErrorKind, Output, State, UndefinedBehavior, Value};

use super::{addresses, built_in, sandbox};
use crate::yaml_text;

pub fn for_rules() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_syntax(sandbox::syntax());
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    addresses::install(&mut environment);
    sandbox::install(&mut environment);
    environment
}

/// Compiles a built-in template when it is first used.
pub fn for_templates() -> Environment<'static> {
    let mut environment = for_rules();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_formatter(write_value);
    environment.add_filter("block_text", block_text);
    environment.set_loader(|name| Ok(built_in::text(name)));
    environment
}

/// For the user's templates. Outside YAML, `none` would reach a config as the word `None`.
pub fn for_overrides() -> Environment<'static> {
    let mut environment = for_templates();
    environment.set_formatter(|out, state, value| {
        if value.is_none() && !is_yaml(state.name()) {
            return Err(Error::new(ErrorKind::InvalidOperation, "this prints a value that is `none`"));
        }
        write_value(out, state, value)
    });
    environment
}

pub fn is_yaml(template: &str) -> bool {
    template.ends_with(".yaml")
}

/// In YAML, a value is one node whatever it holds.
fn write_value(out: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    if !is_yaml(state.name()) || value.is_safe() || value.is_undefined() {
        return minijinja::escape_formatter(out, state, value);
    }
    let value = sandbox::weigh(state, value)?;
    if let Some(text) = value.as_str() {
        return Ok(out.write_str(&yaml_text::scalar(text))?);
    }
    let json = serde_json::to_value(value)
        .map_err(|cause| Error::new(ErrorKind::BadSerialization, format!("this cannot be YAML: {cause}")))?;
    Ok(out.write_str(&yaml_text::flow(&json))?)
}

fn block_text(state: &State, text: &str, indent: usize) -> Result<Value, Error> {
    state.consume_fuel(text.lines().count() as u64)?;
    Ok(Value::from_safe_string(yaml_text::text_block(text, indent)))
}
