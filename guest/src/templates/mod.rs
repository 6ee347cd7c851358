//! The built-in templates, the user's replacements for them, and the language that they share with the user's rules.

mod addresses;
mod built_in;
pub mod context;
mod diagnosis;
pub mod environment;
pub mod fault;
mod overrides;
pub mod sandbox;
#[cfg(test)]
mod tests;

use std::io;
use std::sync::LazyLock;

use minijinja::value::Serde;
use minijinja::{Environment, Error, Value};
use serde_json::Value as Json;

use crate::findings::{Finding, Findings};
use crate::limits;
use crate::model::Cluster;
use overrides::Overrides;
use sandbox::Role;

/// Lasts as long as the instance, so that each built-in template is compiled once.
static BUILT_IN: LazyLock<Environment> = LazyLock::new(environment::for_templates);

pub fn compile_built_in() {
    built_in::names().for_each(|name| drop(BUILT_IN.get_template(name)));
}

/// Reports what is wrong with the user's templates whether or not they are rendered.
pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if let Some(overrides) = Overrides::compile(cluster, findings) {
        overrides.check_names(findings);
    }
}

pub struct Templates<'a> {
    /// The variables that every template gets.
    shared: Vec<(&'static str, Value)>,
    overrides: Option<Overrides<'a>>,
    fuel_left: u64,
    /// The fuel that one rendering may use. This bounds memory too, since a rendering frees all that it made.
    fuel_of_one: u64,
    bytes_left: usize,
    /// The user's templates that have been reported. One may be rendered for each host.
    failed: Vec<&'a str>,
}

impl<'a> Templates<'a> {
    pub fn new(cluster: &Cluster<'a>, findings: &mut Findings) -> Self {
        let overrides = Overrides::compile(cluster, findings);
        let mut shared = vec![("cluster", context::cluster(cluster))];
        if let Some(overrides) = &overrides {
            let mut variables = overrides.outlines.values().flat_map(|outline| outline.mentions(Role::Variable));
            let is_used = variables.any(|variable| variable.name == "hosts");
            shared.push(("hosts", if is_used { context::hosts(cluster) } else { Vec::new() }.into()));
        }
        Self {
            shared,
            overrides,
            fuel_left: limits::TEMPLATE_FUEL,
            fuel_of_one: limits::fuel_of_an_evaluation(cluster.hosts.len()),
            bytes_left: limits::OUTPUT_BYTES,
            failed: Vec::new(),
        }
    }

    /// If the user's version of the template fails, that is reported and the text is empty.
    pub fn render(&mut self, name: &str, own_variables: Json, findings: &mut Findings) -> String {
        let own = own_variables.as_object().into_iter().flatten().map(|(key, json)| (&**key, Serde(json).into()));
        let context = Value::from_pairs(self.shared.iter().map(|(key, value)| (*key, value.clone())).chain(own));
        #[cfg(test)]
        tests::note_context(name, &own_variables);

        let Some(own_template) = self.overrides.as_ref().and_then(|overrides| overrides.involved_in(name)) else {
            let text = BUILT_IN.get_template(name).and_then(|template| template.render(context));
            return text.expect("a built-in template renders whatever the engine gives it");
        };
        if self.failed.contains(&own_template) {
            return String::new();
        }
        self.render_own(name, own_template, &context).unwrap_or_else(|finding| {
            self.failed.push(own_template);
            findings.add(*finding);
            String::new()
        })
    }

    fn render_own(&mut self, name: &str, own_template: &str, context: &Value) -> Result<String, Box<Finding>> {
        let overrides = self.overrides.as_mut().expect("the user has templates");
        overrides.environment.set_fuel(Some(self.fuel_left.min(self.fuel_of_one)));
        let (text, fuel) = run(&overrides.environment, name, context, self.bytes_left)
            .map_err(|error| diagnosis::of_error(&error, own_template, context, overrides))?;
        self.fuel_left = self.fuel_left.saturating_sub(fuel);
        self.bytes_left -= text.len();
        match environment::is_yaml(name).then(|| diagnosis::of_yaml(&text, context)).flatten() {
            Some(fault) => Err(overrides.finding(own_template, fault).into()),
            None => Ok(text),
        }
    }
}

/// Renders a template into at most `room` bytes, and tells how much fuel that took.
pub fn run(environment: &Environment, name: &str, context: &Value, room: usize) -> Result<(String, u64), Error> {
    let mut output = LimitedOutput { bytes: Vec::new(), room };
    let rendering = environment.get_template(name)?.render_captured_to(context.clone(), &mut output)?;
    let fuel = rendering.state().fuel_levels().map_or(0, |(used, _)| used);
    Ok((String::from_utf8(output.bytes).expect("a template writes whole characters"), fuel))
}

struct LimitedOutput {
    bytes: Vec<u8>,
    room: usize,
}

impl io::Write for LimitedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
