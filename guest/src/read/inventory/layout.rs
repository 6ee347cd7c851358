//! Which of a folder's files Ansible reads, and as what.

use std::collections::HashMap;

use crate::syntax::Source;

/// In the order in which Ansible looks for a group's or a host's variables. It reads only the first that it finds.
const ENDINGS: [&str; 4] = ["", ".yml", ".yaml", ".json"];
const IGNORED_ENDINGS: [&str; 13] =
    ["~", ".bak", ".cfg", ".md", ".orig", ".pyc", ".pyo", ".retry", ".rpm", ".rst", ".swp", ".toml", ".txt"];

pub fn parts(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
}

/// The folders above a file.
pub fn folder(path: &str) -> Vec<&str> {
    let mut parts = parts(path);
    parts.pop();
    parts
}

fn ending(name: &str) -> &str {
    name.rfind('.').map_or("", |at| &name[at..])
}

/// Whether Ansible would try a file as a list of hosts. One that the user has named is always tried.
pub fn may_list_hosts(source: &Source, as_yaml: bool) -> bool {
    let parts = parts(source.name);
    let name = parts.last().copied().unwrap_or_default();
    let is_passed_over = IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.starts_with('.')
        || parts.iter().any(|part| matches!(*part, "group_vars" | "host_vars" | "vars_plugins"))
        || (as_yaml && !ENDINGS.contains(&ending(name)));
    !source.from_folder || !is_passed_over
}

/// A file such as `group_vars/all/lb.yml` or `host_vars/node1.example.org`.
pub struct VariableFile<'n> {
    /// The folders above `group_vars` or `host_vars`.
    pub root: Vec<&'n str>,
    pub is_for_host: bool,
    pub owner: &'n str,
    /// The index of its ending, or 0 for a file in its owner's folder.
    rank: usize,
    pub is_read: bool,
}

impl<'n> VariableFile<'n> {
    pub fn of(path: &'n str) -> Option<Self> {
        let parts = parts(path);
        let at = parts.iter().rposition(|part| matches!(*part, "group_vars" | "host_vars"))?;
        let is_for_host = parts[at] == "host_vars";
        let mut is_read = !parts[at + 1..].iter().any(|part| part.starts_with('.') || part.ends_with('~'));
        let (owner, rank) = match parts[at + 1..] {
            [] => return None,
            [file] => match ENDINGS.iter().position(|known| *known == ending(file)) {
                Some(rank) => (&file[..file.len() - ENDINGS[rank].len()], rank),
                None if is_for_host => (file, 0),
                None => return None,
            },
            [owner, ref between @ .., file] => {
                is_read &= ENDINGS.contains(&ending(file)) && between.iter().all(|folder| ending(folder).is_empty());
                (owner, 0)
            }
        };
        Some(Self { root: parts[..at].to_vec(), is_for_host, owner, rank, is_read })
    }
}

/// What Ansible finds first for each group and host. A folder counts even if it reads nothing in it.
pub struct FirstFound<'n>(HashMap<(Vec<&'n str>, bool, &'n str), (usize, &'n str)>);

impl<'n> FirstFound<'n> {
    pub fn among(paths: impl Iterator<Item = &'n str>) -> Self {
        let mut first = HashMap::new();
        for (path, file) in paths.filter_map(|path| Some((path, VariableFile::of(path)?))) {
            let known = first.entry((file.root, file.is_for_host, file.owner)).or_insert((file.rank, path));
            *known = (*known).min((file.rank, path));
        }
        Self(first)
    }

    /// The path of what hides a file.
    pub fn before(&self, file: &VariableFile<'n>) -> Option<&'n str> {
        let (rank, path) = self.0.get(&(file.root.clone(), file.is_for_host, file.owner))?;
        (*rank < file.rank).then_some(*path)
    }
}
