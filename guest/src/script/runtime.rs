//! Picks the shell functions that a script needs out of the files in `runtime/`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::order::IntoOrdered;

const FILES: [&str; 25] = [
    include_str!("runtime/steps.sh"),
    include_str!("runtime/files.sh"),
    include_str!("runtime/undo.sh"),
    include_str!("runtime/ownership.sh"),
    include_str!("runtime/hosts.sh"),
    include_str!("runtime/kubeconfig.sh"),
    include_str!("runtime/agents.sh"),
    include_str!("runtime/servers.sh"),
    include_str!("runtime/services.sh"),
    include_str!("runtime/containers.sh"),
    include_str!("runtime/addresses.sh"),
    include_str!("runtime/cluster.sh"),
    include_str!("runtime/waits.sh"),
    include_str!("runtime/proxies.sh"),
    include_str!("runtime/tools.sh"),
    include_str!("runtime/preconditions.sh"),
    include_str!("runtime/no_proxy.sh"),
    include_str!("runtime/daemons.sh"),
    include_str!("runtime/expectations.sh"),
    include_str!("runtime/joining.sh"),
    include_str!("runtime/network_plugin.sh"),
    include_str!("runtime/duties.sh"),
    include_str!("runtime/first_boot.sh"),
    include_str!("runtime/survey.sh"),
    include_str!("runtime/lease.sh"),
];

static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| parse(&FILES, &[]));
static OF_NEW_MACHINE: LazyLock<Vec<Function>> = LazyLock::new(|| parse(&[include_str!("new_machine.sh")], &FUNCTIONS));

/// Where a script is to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    Any,
    /// One that has just been made from its user data.
    New,
}

struct Function {
    name: &'static str,
    /// The definition, without comments.
    text: String,
    /// The functions whose names stand in the text.
    calls: BTreeSet<&'static str>,
}

/// The definitions of `roots` and of all that they reach, in the order of the files.
pub fn definitions(roots: impl IntoIterator<Item = &'static str>, machine: Machine) -> String {
    let shorter = if machine == Machine::New { &OF_NEW_MACHINE[..] } else { &[] };
    let functions = || FUNCTIONS.iter().map(|full| shorter.iter().find(|it| it.name == full.name).unwrap_or(full));
    let mut reached = BTreeSet::new();
    let mut queue: Vec<&str> = roots.into_iter().collect();
    while let Some(name) = queue.pop() {
        if reached.insert(name) {
            queue.extend(functions().filter(|function| function.name == name).flat_map(|function| &function.calls));
        }
    }
    functions().filter(|function| reached.contains(function.name)).map(|function| &*function.text).collect()
}

/// A definition runs from a line `name() {` to a line `}`. What stands between definitions is for readers and linters.
fn parse(files: &[&'static str], known: &[Function]) -> Vec<Function> {
    let mut functions = Vec::new();
    let mut lines = files.iter().flat_map(|file| file.lines());
    while let Some(line) = lines.next() {
        let Some(name) = line.strip_suffix("() {") else { continue };
        let body = lines.by_ref().take_while(|line| *line != "}").filter(|line| !is_remark(line));
        let text = [line].into_iter().chain(body).chain(["}"]).flat_map(|line| [line, "\n"]).collect();
        functions.push(Function { name, text, calls: BTreeSet::new() });
    }
    let names: BTreeSet<&str> = functions.iter().chain(known).map(|function| function.name).into_set();
    for function in &mut functions {
        let words = function.text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
        function.calls = words.filter_map(|word| names.get(word).copied()).into_set();
    }
    functions
}

fn is_remark(line: &str) -> bool {
    line.trim_start().strip_prefix("# ").is_some_and(|comment| !comment.starts_with("shellcheck "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_brings_what_it_calls_and_nothing_else() {
        let text = definitions(["make_dir"], Machine::Any);
        for name in ["make_dir", "set_mode", "change", "say"] {
            assert!(text.contains(&format!("{name}() {{\n")), "{name} is missing");
        }
        assert!(!text.contains("systemctl") && !text.contains("sha256sum") && !text.contains("\t# "));
    }

    #[test]
    fn no_name_is_defined_twice() {
        let names: BTreeSet<_> = FUNCTIONS.iter().map(|function| function.name).collect();
        assert_eq!(names.len(), FUNCTIONS.len());
        assert!(OF_NEW_MACHINE.iter().all(|shorter| names.contains(shorter.name)));
    }

    #[test]
    fn the_scripts_know_every_distributions_services() {
        let line = include_str!("runtime/files.sh").lines().find(|line| line.contains("ActiveEnterTimestamp")).unwrap();
        for distribution in crate::document::Distribution::ALL {
            for service in distribution.worker_services.iter().chain([&distribution.server_service]) {
                assert!(line.split(' ').any(|word| word == *service), "add {service} to this line of files.sh: {line}");
            }
        }
    }
}
