//! Makes a user's template safe to run.
//!
//! minijinja's fuel pays for instructions and for what they allocate. It does not see a syntax tree or a value that is
//! deep enough to overflow the stack, or a list that holds the same list many times over and takes for ever to compare
//! or print. So the text is measured before it is parsed, and then every value that it uses is sent through a filter
//! that makes it pay for its whole size.

mod meter;
mod nesting;
mod outline;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, machinery};

pub use meter::{Record, weigh};
pub use outline::{Mention, Outline, Role};

use super::fault::Fault;
use crate::spelling::nearest;
use crate::words::{quoted, suggest};

/// An `include` counts as 10 levels, a macro's call as 6, and a loop or a block as 1.
const RECURSION: usize = 100;

/// The variables and functions that the language itself provides.
pub const GIVEN_NAMES: [&str; 7] = ["caller", "dict", "loop", "namespace", "range", "self", "super"];

pub fn install(environment: &mut Environment) {
    environment.set_recursion_limit(RECURSION);
    // It prints every variable, passwords included.
    environment.remove_global("debug");
    environment.add_filter(meter::WHOLE, weigh);
    environment.add_filter(meter::TEXT, meter::weigh_text);
    environment.add_filter("split", meter::split);
    environment.add_filter("lines", meter::lines);
}

/// Adds a user's template to the environment, and tells what it mentions.
pub fn add_template<'t>(environment: &mut Environment, name: &str, text: &'t str) -> Result<Outline<'t>, Fault> {
    let mut outline = outline(text)?;
    outline.redirect(name);
    compile(environment, name, outline.metered(), text, outline)
}

pub fn outline(text: &str) -> Result<Outline<'_>, Fault> {
    nesting::check(text, false)?;
    let tree = machinery::parse(text, "", syntax()).map_err(|error| Fault::of(&error, text))?;
    Ok(Outline::of_template(text, &tree))
}

/// Adds a template that prints something if, and only if, an expression is true.
pub fn add_condition<'t>(environment: &mut Environment, name: &str, text: &'t str) -> Result<Outline<'t>, Fault> {
    nesting::check(text, true)?;
    let tree = machinery::parse_expr(text).map_err(|error| Fault::of(&error, text))?;
    let outline = Outline::of_expression(text, &tree);
    compile(environment, name, format!("{{% if ({}) %}}true{{% endif %}}", outline.metered()), text, outline)
}

fn compile<'t>(
    environment: &mut Environment,
    name: &str,
    metered: String,
    text: &str,
    outline: Outline<'t>,
) -> Result<Outline<'t>, Fault> {
    check_filters_and_tests(environment, &outline)?;
    environment.add_template_owned(name.to_owned(), metered).map_err(|error| Fault::of(&error, text))?;
    Ok(outline)
}

/// For suggestions only: minijinja does not list them.
const FILTERS: &str = "abs address attr batch block_text bool capitalize chain count default dictsort first float format \
    groupby in_subnet indent int ip_version items join last length lines list lower map max min netmask overlaps \
    prefix_length reject rejectattr replace reverse round safe select selectattr slice sort split string subnet sum \
    title trim unique upper with_port zip";
const TESTS: &str = "boolean defined divisibleby endingwith eq even ge gt in in_subnet integer ipv4 ipv6 iterable le \
    lower lt mapping ne none number odd overlaps private sequence startingwith string undefined upper";

/// minijinja would look these up only when it came to them.
fn check_filters_and_tests(environment: &Environment, outline: &Outline) -> Result<(), Fault> {
    let mut state = environment.empty_state();
    for (role, kind, known) in [(Role::Filter, "filter", FILTERS), (Role::Test, "test", TESTS)] {
        for Mention { name, offset, .. } in outline.mentions(role) {
            if state.perform_test(kind, &[(*name).into()]).is_ok_and(|exists| !exists) {
                let hint = match nearest(name, known.split(' ')) {
                    Some(near) => suggest(name, &[near]),
                    None => format!("docs/policy.md lists the {kind}s."),
                };
                return Err(Fault::new(format!("there is no {kind} {}", quoted(name)), hint).at(*offset));
            }
        }
    }
    Ok(())
}

pub fn syntax() -> SyntaxConfig {
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    syntax.expect("the delimiters are the default ones")
}
