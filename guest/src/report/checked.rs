//! What a `check` has looked at, for people.

use super::excerpt::one_line;
use crate::response::{Audited, FleetCluster, Response};
use crate::words::{count, names};

/// A line for each config or pod of a running balancer.
pub fn audit(response: &Response) -> String {
    let line = |part: &Audited| {
        let facts = [
            (!part.addresses.is_empty()).then(|| format!("at {}", names(&part.addresses))),
            part.port.map(|port| format!("on port {port}")),
            (!part.backends.is_empty()).then(|| format!("to {}", names(&part.backends))),
        ];
        let facts: Vec<_> = facts.into_iter().flatten().collect();
        let api = if facts.is_empty() { String::new() } else { format!(", the API {}", facts.join(" ")) };
        let others = if part.other_ports.is_empty() {
            String::new()
        } else {
            format!("; other ports: {}", names(&part.other_ports))
        };
        one_line(&format!("{}: {}{api}{others}", part.source, part.program)) + "\n"
    };
    response.audited.iter().flatten().map(line).collect()
}

/// A line for each cluster, and one for all.
pub fn fleet(clusters: &[FleetCluster]) -> String {
    const WIDEST: usize = 60;
    let cells = |cluster: &FleetCluster| {
        let numbers = [(cluster.errors, "error"), (cluster.warnings, "warning")];
        let numbers =
            numbers.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number as usize, noun));
        [
            if cluster.ok { "ok" } else { "FAILED" }.into(),
            one_line(&cluster.name),
            cluster.balancer.unwrap_or("-").into(),
            cluster.url.clone().unwrap_or_else(|| "-".into()),
            names(numbers),
        ]
    };
    let rows: Vec<[String; 5]> = clusters.iter().map(cells).collect();
    let widths =
        [0, 1, 2, 3, 4].map(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or_default().min(WIDEST));
    let line = |row: &[String; 5]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned() + "\n"
    };
    let verdict = match clusters.iter().filter(|cluster| !cluster.ok).count() {
        0 => "no errors".into(),
        failed => format!("{failed} with errors"),
    };
    rows.iter().map(line).collect::<String>() + &format!("{}, {verdict}.\n", count(clusters.len(), "cluster"))
}
