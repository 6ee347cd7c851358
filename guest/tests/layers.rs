//! Keeps the engine's imports one-way, as docs/architecture.md describes them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Ident, ItemMod, ItemUse, Macro, UseTree};

/// A module's path from the crate's root.
type Module = Vec<String>;

struct File {
    folder: Module,
    imports: BTreeSet<Module>,
}

type Sources = BTreeMap<String, String>;

fn read_sources(folder: &Path, prefix: &str, sources: &mut Sources) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
        if entry.path().is_dir() && name != "bin" {
            read_sources(&entry.path(), &format!("{name}/"), sources);
        } else if name.ends_with(".rs") && name != "lib.rs" {
            sources.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
}

fn engine() -> Sources {
    let mut sources = Sources::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut sources);
    sources
}

/// The top-level modules, in the order of the document's table.
fn documented_layers() -> Vec<&'static str> {
    let table = include_str!("../../docs/architecture.md").split("## Layers").nth(1).unwrap().split("\n## ").next();
    let first_cells = table.unwrap().lines().filter_map(|line| line.strip_prefix("| `")?.split(" |").next());
    first_cells.flat_map(|cell| cell.split(['`', ',', ' '])).filter(|name| !name.is_empty()).collect()
}

/// Collects every path that a file names, from the crate's root.
struct Paths {
    module: Module,
    found: Vec<Module>,
}

impl Paths {
    fn add(&mut self, words: &[String]) {
        let parents = words.iter().take_while(|word| *word == "super").count();
        self.found.push(match words.first().map(String::as_str) {
            Some("crate") => words[1..].to_vec(),
            Some("self") => [&self.module, &words[1..]].concat(),
            _ => [&self.module[..self.module.len() - parents], &words[parents..]].concat(),
        });
    }

    fn add_tree(&mut self, tree: &UseTree, before: &[String]) {
        let with = |word: &Ident| [before, &[word.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&path.tree, &with(&path.ident)),
            UseTree::Name(name) => self.add(&with(&name.ident)),
            UseTree::Rename(rename) => self.add(&with(&rename.ident)),
            UseTree::Glob(_) => self.add(before),
            UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(item, before)),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(&item.tree, &[]);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.add(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        }
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }

    /// A macro's body is only tokens, so its paths are found in their text.
    fn visit_macro(&mut self, call: &Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let paths = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != ':');
        for path in paths.filter(|path| path.contains("::")) {
            self.add(&path.split("::").map(String::from).collect::<Vec<_>>());
        }
        visit::visit_macro(self, call);
    }
}

fn import_graph(sources: &Sources) -> BTreeMap<Module, File> {
    let module_of = |name: &str| -> Module {
        name.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(String::from).collect()
    };
    let modules: BTreeSet<_> = sources.keys().map(|name| module_of(name)).collect();
    let file = |(name, text): (&String, &String)| {
        let mut paths = Paths { module: module_of(name), found: Vec::new() };
        paths.visit_file(&syn::parse_file(text).unwrap());
        let file_of = |path: &Module| modules.iter().rfind(|module| path.starts_with(module)).cloned();
        let folder = name.split('/').rev().skip(1).map(String::from).collect();
        (module_of(name), File { folder, imports: paths.found.iter().filter_map(file_of).collect() })
    };
    sources.iter().map(file).collect()
}

fn upward_imports(sources: &Sources, layers: &[&str]) -> Vec<String> {
    let layer = |module: &Module| layers.iter().position(|name| *name == module[0]).unwrap();
    let mut faults = Vec::new();
    for (module, file) in import_graph(sources) {
        let upward = file.imports.iter().filter(|import| layer(import) > layer(&module));
        faults.extend(upward.map(|import| format!("{} imports {}", module.join("::"), import.join("::"))));
    }
    faults
}

/// The imports that leave a folder and lead back to the file that has them.
fn circles_between_folders(sources: &Sources) -> Vec<String> {
    let graph = import_graph(sources);
    let leads_to = |start: &Module, goal: &Module| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(module) = pending.pop() {
            pending.extend(graph[module].imports.iter().filter(|import| seen.insert(*import)));
        }
        seen.contains(goal)
    };
    let mut faults = Vec::new();
    for (module, file) in &graph {
        let circular =
            file.imports.iter().filter(|import| graph[*import].folder != file.folder && leads_to(import, module));
        faults.extend(circular.map(|import| format!("{} imports {}", module.join("::"), import.join("::"))));
    }
    faults
}

#[test]
fn the_document_lists_every_top_level_module_once() {
    let modules: BTreeSet<_> = import_graph(&engine()).into_keys().map(|module| module[0].clone()).collect();
    let mut layers = documented_layers();
    layers.sort();
    assert_eq!(layers, Vec::from_iter(modules));
}

#[test]
fn a_module_imports_only_from_earlier_layers() {
    assert_eq!(upward_imports(&engine(), &documented_layers()), [""; 0]);
}

#[test]
fn no_circle_of_imports_goes_through_two_folders() {
    assert_eq!(circles_between_folders(&engine()), [""; 0]);
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let with = |file: &str, code: &str| {
        let files =
            [("low/mod.rs", "use inner::Item;"), ("low/inner/mod.rs", ""), ("high.rs", "use crate::low::Item;")];
        let mut sources = Sources::from(files.map(|(name, text)| (name.into(), text.into())));
        *sources.get_mut(file).unwrap() += code;
        sources
    };
    for code in [
        "use crate::{high::Thing, low};",
        "use super::high::*;",
        "fn f() { crate::high::g() }",
        "macro_rules! m { () => { $crate::high::g() } }",
        "mod tests { use super::super::high; }",
    ] {
        assert_eq!(upward_imports(&with("low/mod.rs", code), &["low", "high"]), ["low imports high"], "{code}");
    }
    assert_eq!(circles_between_folders(&with("high.rs", "")), [""; 0]);
    assert_eq!(circles_between_folders(&with("low/inner/mod.rs", "use super::Other;")).len(), 2);
}
