//! Keeps docs/templates.md and docs/policy.md, which are promises, equal to what templates and rules really get.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use super::sandbox::{self, Role};
use super::{built_in, environment};

const TEMPLATES_PAGE: &str = include_str!("../../../docs/templates.md");
const POLICY_PAGE: &str = include_str!("../../../docs/policy.md");
const CLUSTERS: &str = include_str!("../../tests/clusters.yaml");

type Names = BTreeSet<String>;

thread_local! {
    static CONTEXTS: RefCell<BTreeMap<String, Names>> = RefCell::default();
}

pub fn note_context(template: &str, context: &Json) {
    CONTEXTS.with_borrow_mut(|contexts| collect_paths(context, "", contexts.entry(template.into()).or_default()));
}

/// Paths such as `routes[].servers[].name`, down to the mappings whose keys are the user's.
fn collect_paths(value: &Json, path: &str, found: &mut Names) {
    let is_free_form = ["nodeSelector", "resources", "labels", "annotations"].iter().any(|name| path.ends_with(name));
    match value {
        Json::Object(fields) if !is_free_form => {
            let dot = if path.is_empty() { "" } else { "." };
            fields.iter().for_each(|(key, held)| collect_paths(held, &format!("{path}{dot}{key}"), found));
        }
        Json::Array(items) if items.iter().any(Json::is_object) => {
            items.iter().for_each(|item| collect_paths(item, &format!("{path}[]"), found));
        }
        _ => drop(found.insert(path.into())),
    }
}

/// An empty list or a `none` in one rendering may have fields in another.
fn leaves(paths: &Names) -> Names {
    let has_fields = |path: &str| {
        paths.iter().any(|other| other.strip_prefix(path).is_some_and(|rest| rest.starts_with(['.', '['])))
    };
    paths.iter().filter(|path| !has_fields(path)).cloned().collect()
}

fn quoted_names(text: &str) -> impl Iterator<Item = String> {
    text.split('`').skip(1).step_by(2).map(str::to_owned)
}

/// The cells of the table rows under the heading that has `title` in it.
fn rows<'p>(page: &'p str, title: &str) -> impl Iterator<Item = Vec<&'p str>> {
    let section = page.split("\n#").find(|section| section.lines().next().unwrap().contains(title));
    let rows =
        section.unwrap_or_else(|| panic!("no heading has {title}")).lines().filter(|line| line.starts_with("| `"));
    rows.map(|row| row.split(" | ").collect())
}

/// In a cell, `a.b`, `.c` stands for `a.b` and `a.c`.
fn documented(page: &str, title: &str) -> Names {
    let mut names = Names::new();
    for row in rows(page, title) {
        let first = quoted_names(row[0]).next().unwrap();
        let owner = first.rsplit_once('.').map_or("", |(owner, _)| owner);
        names.extend(
            quoted_names(row[0]).map(|name| if name.starts_with('.') { format!("{owner}{name}") } else { name }),
        );
    }
    names
}

fn render(text: &str, templates: Json) -> crate::Response {
    let request = json!({"op": "render", "sources": [{"name": "cluster.yaml", "text": text}], "templates": templates});
    let response = crate::call(request.to_string().as_bytes());
    assert!(response.ok, "{}", response.to_json());
    response
}

#[test]
fn every_template_gets_the_documented_variables() {
    CLUSTERS.split("---\n").for_each(|cluster| drop(render(cluster, Json::Null)));
    let contexts = CONTEXTS.take();
    for name in built_in::names() {
        let user = built_in::names().find(|user| built_in::used_by(user).any(|used| used == name));
        // Both get the same variables, but only haproxy has listeners.
        let user = user.or((name == "nginx.conf").then_some("haproxy.cfg"));
        let real = contexts.get(user.unwrap_or(name)).unwrap_or_else(|| panic!("no test cluster renders {name}"));
        assert_eq!(documented(TEMPLATES_PAGE, &format!("`{name}`")), leaves(real), "the variables of {name}");
    }
}

#[test]
fn every_template_has_the_documented_blocks() {
    let own_blocks = |name| {
        let outline = sandbox::outline(built_in::text(name).unwrap()).ok().unwrap();
        let blocks = outline.mentions(Role::Block).chain(outline.mentions(Role::InnerBlock));
        blocks.map(|block| block.name.to_owned()).collect::<Names>()
    };
    let blocks = |name| built_in::used_by(name).chain([name]).flat_map(own_blocks).collect::<Names>();
    let real: BTreeMap<_, _> = built_in::names().map(|name| (name.to_owned(), blocks(name))).collect();
    let row = |cells: Vec<&str>| (quoted_names(cells[0]).next().unwrap(), quoted_names(cells[2]).collect());
    assert_eq!(rows(TEMPLATES_PAGE, "Templates and their blocks").map(row).collect::<BTreeMap<_, Names>>(), real);
}

#[test]
fn cluster_and_hosts_have_the_documented_fields() {
    let cluster = CLUSTERS.split("---\n").next().unwrap();
    let response = render(cluster, json!({"kubeadm.yaml": "cluster: {{ cluster }}\nhost: {{ hosts[0] }}\n"}));
    let shown = &response.artifacts.iter().find(|artifact| artifact.id == "kubeadm-config").unwrap().content;
    let tree = crate::syntax::parse(shown, Default::default(), &mut Default::default()).unwrap();
    let mut real = Names::new();
    collect_paths(&tree[0].to_json(), "", &mut real);
    assert_eq!(documented(POLICY_PAGE, "What a rule sees"), real);
}

#[test]
fn every_documented_filter_and_test_exists() {
    let environment = environment::for_rules();
    let exists = |kind, name: &str| environment.empty_state().perform_test(kind, &[name.into()]).unwrap();
    for row in rows(POLICY_PAGE, "Filters and tests") {
        for name in quoted_names(row[0]) {
            let name = name.split('(').next().unwrap();
            assert!(exists("filter", name) && exists("test", name) == row[1].contains("test"), "{name}");
        }
    }
}

#[test]
fn a_copy_of_each_built_in_template_and_an_empty_extension_give_its_bytes() {
    let copies: Json = built_in::names().map(|name| (name, built_in::text(name))).collect();
    let extensions: Json = built_in::names().map(|name| (name, format!("{{% extends '{name}' %}}\n"))).collect();
    for cluster in CLUSTERS.split("---\n") {
        let plain = render(cluster, Json::Null).to_json();
        assert_eq!(render(cluster, copies.clone()).to_json(), plain);
        assert_eq!(render(cluster, extensions.clone()).to_json(), plain);
    }
}

#[test]
fn a_template_that_another_uses_uses_no_others() {
    assert!(built_in::names().flat_map(built_in::used_by).all(|used| built_in::used_by(used).next().is_none()));
}
