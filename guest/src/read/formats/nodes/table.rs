//! The table of `kubectl get nodes -o wide`.

use super::object::{ClusterNode, roles};
use crate::limits;
use crate::syntax::{Node, Source, SyntaxError};

/// The columns up to these hold no spaces.
const COLUMNS: [&str; 7] = ["NAME", "STATUS", "ROLES", "AGE", "VERSION", "INTERNAL-IP", "EXTERNAL-IP"];

fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '$']))
}

fn known_columns(header: &str) -> usize {
    header.split_whitespace().zip(COLUMNS).take_while(|(given, known)| given == known).count()
}

pub fn is_table(text: &str) -> bool {
    rows(text).next().is_some_and(|header| known_columns(header) >= 3)
}

pub fn parse<'a>(source: &Source<'a>) -> Result<Vec<ClusterNode<'a>>, SyntaxError> {
    let mut rows = rows(source.text);
    let columns = rows.next().map_or(0, known_columns);
    let node = |(index, row): (usize, &'a str)| {
        if index == limits::HOSTS {
            return Err(SyntaxError::limit(source.offset_of(row), format!("there are more than {index} nodes")));
        }
        let cells: Vec<_> = row.split_whitespace().take(columns).collect();
        if cells.len() < columns {
            return Err(SyntaxError::new(source.offset_of(row), "this row has fewer columns than the table's header"));
        }
        let cell = |at: usize| cells.get(at).filter(|text| !text.starts_with('<')).map(|text| source.text_node(text));
        Ok(ClusterNode {
            name: source.text_node(cells[0]),
            is_unready: !cells[1].split(',').any(|status| status == "Ready"),
            roles: roles(cells[2].split(',')),
            version: cell(4).unwrap_or_default(),
            internal: Vec::from_iter(cell(5)),
            external: Vec::from_iter(cell(6)),
            labels: Node::default(),
        })
    };
    rows.enumerate().map(node).collect()
}
