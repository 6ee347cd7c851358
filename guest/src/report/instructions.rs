//! `RUN.md`: the runs, for a person.

use super::Work;
use super::text::interruptions;
use crate::response::{NeededPort, Opening, Party, Ports};
use crate::state::{Duty, Run, RunKind, Step, Target, When};
use crate::values::Port;
use crate::words::some_of;

const BEFORE: &str = "First see to the [ports](#ports). ";
const HEAD: &str = "\
Go from the top, and stop at the first failure.

A line that starts with arguments, such as `joined`, is a run of each named host's script:

    ssh HOST sudo sh -s -- ARGUMENTS < scripts/HOST.sh

Add `--check` to see what would change. A second run changes nothing. Run the other commands as root.
";

pub fn instructions(work: &Work) -> String {
    let Work { runs, steps, .. } = work;
    let (hint, ports) = work.ports.as_ref().map(|ports| (BEFORE, tables(ports))).unwrap_or_default();
    if runs.is_empty() {
        return format!("# Run order\n\nThere is nothing to do.\n{ports}");
    }
    let items: String = (1..).zip(runs).map(|(number, run)| item(number, run, steps)).collect();
    let gaps = interruptions(&work.interruptions);
    let gaps = if gaps.is_empty() { gaps } else { format!("```\n{}\n```\n\n", gaps.trim_end()) };
    format!("# Run order\n\n{gaps}{hint}{HEAD}{items}{ports}")
}

fn tables(Ports { free, open }: &Ports) -> String {
    let range = |first: Port, last: Option<Port>| last.map_or(first.to_string(), |last| format!("{first}-{last}"));
    let party = |party: &Party| {
        let names = party.hosts.iter().map(|host| &**host).chain(party.others.iter().map(String::as_str));
        names.collect::<Vec<_>>().join(", ")
    };
    let mut text = String::from("\n## Ports\n");
    if !free.is_empty() {
        text += "\nNo other program may have these:\n\n| Port | Bound to | On | Taken by |\n|---|---|---|---|\n";
    }
    for NeededPort { hosts, port, last_port, addresses, what } in free {
        text +=
            &format!("| {} | {} | {} | {what} |\n", range(*port, *last_port), addresses.join(", "), hosts.join(", "));
    }
    text += "\nFirewalls must let this through, beside what Kubernetes itself needs:\n\n| Traffic | From | To | For |\n|---|---|---|---|\n";
    for Opening { port, last_port, from, to, what, .. } in open {
        let traffic = port.map_or("VRRP, IP protocol 112".into(), |port| format!("TCP {}", range(port, *last_port)));
        text += &format!("| {traffic} | {} | {} | {what} |\n", party(from), party(to));
    }
    text
}

fn duties(run: &Run) -> String {
    let line =
        |duty: &Duty| format!("\n- `{}`, on {}: {}", duty.step, some_of(duty.hosts.iter(), usize::MAX), duty.why);
    let lines: String = run.duties.iter().map(line).collect();
    let lead = "These edits are yours. Make each only when a script stops for it, and then run that script again:";
    if lines.is_empty() { lines } else { format!("\n\n{lead}\n{lines}") }
}

fn item(number: u32, run: &Run, steps: &[Step]) -> String {
    let pace = if run.max_parallel.is_some() && run.hosts.len() > 1 { ", one at a time" } else { "" };
    let hosts = some_of(run.hosts.iter(), usize::MAX);
    let text = match &run.kind {
        RunKind::Script { arguments, .. } => format!("`{}`{pace}: {hosts}{}", arguments.join(" "), duties(run)),
        RunKind::Step { step: id, target } => {
            let place = if *target == Target::Provider { "At the provider" } else { "In the management cluster" };
            let why = steps.iter().find(|step| step.id == *id).map_or("", |step| &step.why);
            format!("{place}, carry out the step `{id}` of plan.json. {why}")
        }
        RunKind::Manual { command, why, .. } => {
            let condition = match run.when {
                When::Joined { .. } => ", if it is in the cluster",
                When::NotJoined { .. } => ", unless it is in the cluster",
                _ => "",
            };
            let place = if hosts.is_empty() { String::new() } else { format!("On {hosts}{pace}{condition}: ") };
            let block = command.as_ref().map(|command| format!("\n\n```sh\n{command}\n```"));
            format!("{place}{why}{}", block.unwrap_or_default())
        }
    };
    let label = format!("{number}. ");
    let indent = |line: &str| if line.is_empty() { "\n".into() } else { format!("{:1$}{line}\n", "", label.len()) };
    format!("\n{label}{}", text.lines().map(indent).collect::<String>().trim_start())
}
