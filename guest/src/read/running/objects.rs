//! Finds balancers in Kubernetes objects: kube-vip's pods, and the files in a ConfigMap or in Cluster API's objects.

use super::configs::Text;
use super::{placeholders, recognise};
use crate::audit::{KubeVip, Machines};
use crate::observe::pod::{self, ORIGIN};
use crate::syntax::{self, Budget, Embedded, Node, Source, Span, SyntaxError};

const CLUSTER_API: &str = "cluster.x-k8s.io/";
/// A pod in a file in a ClusterClass's patch.
const DEEPEST_TEXT: usize = 3;

#[derive(Default)]
pub struct Found<'a> {
    pub texts: Vec<Text<'a>>,
    pub kube_vips: Vec<KubeVip>,
    /// The first placeholder of each file or object that is a template.
    pub templates: Vec<(Source<'a>, Span)>,
}

impl<'a> Found<'a> {
    /// Unless it `must_be_filled`, a placeholder is a value that is not known yet.
    pub fn add_config(&mut self, source: &Source<'a>, text: Text<'a>, must_be_filled: bool) {
        let program = text.program.filter(|_| must_be_filled);
        match program.and_then(|program| placeholders::in_config(program, &text.text)) {
            Some(mark) => self.templates.push((*source, text.place.span(mark.start, mark.end))),
            None => self.texts.push(text),
        }
    }
}

pub fn is_cluster_api(text: &str) -> bool {
    text.contains(CLUSTER_API)
}

pub fn is_of_cluster_api(object: &Node) -> bool {
    object.get("apiVersion").str().is_some_and(is_cluster_api)
}

fn is_workload(object: &Node) -> bool {
    ["Pod", "DaemonSet", "Deployment"].iter().any(|kind| object.get("kind").is(kind))
}

fn may_be_pod(text: &str) -> bool {
    text.contains("kube-vip") && text.contains("containers")
}

pub fn has_balancer(_: &Source, object: &Node) -> bool {
    fn has_file(node: &Node) -> bool {
        let is_file = |text: &str| text.contains('\n') && (may_be_pod(text) || recognise::program(text).is_some());
        node.raw().is_some_and(is_file)
            || node.items().iter().chain(node.entries().iter().map(|entry| &entry.node)).any(has_file)
    }
    match object.get("kind").str() {
        _ if is_workload(object) => !KubeVip::all_in(object).is_empty(),
        Some("ConfigMap") => has_file(object.get("data")),
        _ => is_of_cluster_api(object) && has_file(object.get("spec")),
    }
}

/// Whether a file that is not valid YAML would hold a balancer, once its placeholders are filled in.
pub fn is_unfilled(text: &str) -> bool {
    let has_config = ["vrrp_instance", "default_backend", "proxy_pass"].iter().any(|word| text.contains(word));
    let mut starts = text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with(['#', '{']));
    let is_yaml =
        starts.next().is_some_and(|line| ["---", "apiVersion:", "kind:"].iter().any(|it| line.starts_with(it)));
    is_yaml && (may_be_pod(text) || has_config) && (text.contains("${") || placeholders::in_manifest(text).is_some())
}

pub fn read_unfilled<'a>(source: &Source<'a>, budget: &mut Budget, found: &mut Found<'a>) -> Result<(), SyntaxError> {
    if let Some(mark) = placeholders::in_manifest(source.text).filter(|_| !is_cluster_api(source.text)) {
        found.templates.push((*source, source.span.slice(mark.start, mark.end)));
        return Ok(());
    }
    let masked = placeholders::masked(source.text);
    let objects = syntax::parse(&masked, source.span, budget)?;
    objects.iter().filter(|object| has_balancer(source, object)).for_each(|object| read(source, object, found));
    Ok(())
}

pub fn read<'a>(source: &Source<'a>, object: &Node, found: &mut Found<'a>) {
    let machines = is_of_cluster_api(object).then(|| Machines {
        version: object.at("spec.version").parsed(),
        is_single: object.at("spec.replicas").is("1"),
    });
    // A script that comes from a Secret cannot be seen, and may be the one that switches the kubeconfig.
    let files = object.first_of(&["spec.kubeadmConfigSpec", "spec.template.spec.kubeadmConfigSpec"]).get("files");
    let is_script = |file: &Node| file.get("path").str().is_some_and(|path| path.ends_with(".sh"));
    let has_hidden_script = files.items().iter().any(|file| is_script(file) && file.get("contentFrom").is_map());
    let start = found.kube_vips.len();
    Search { source, machines, found }.node(object, "", 0);
    found.kube_vips[start..].iter_mut().for_each(|pod| pod.is_kubeconfig_switched = has_hidden_script);
}

struct Search<'s, 'a> {
    source: &'s Source<'a>,
    /// Present in an object of Cluster API.
    machines: Option<Machines>,
    found: &'s mut Found<'a>,
}

impl Search<'_, '_> {
    /// `name` is what a file here would be called.
    fn node(&mut self, node: &Node, name: &str, depth: usize) {
        if is_workload(node) {
            return self.workload(node);
        }
        if let Some(text) = node.raw().filter(|text| text.contains('\n') && depth < DEEPEST_TEXT) {
            return self.text(text, node.span, name, depth);
        }
        node.items().iter().for_each(|item| self.node(item, name, depth));
        for entry in node.entries() {
            self.node(&entry.node, node.get("path").str().unwrap_or(&entry.key), depth);
        }
    }

    fn workload(&mut self, object: &Node) {
        for pod in KubeVip::all_in(object) {
            let quoted =
                pod.variables.values().chain([&pod.image]).find(|value| value.text.contains("{{")).map(|it| it.span);
            match quoted.or(bare_expression(object)) {
                Some(span) => self.found.templates.push((*self.source, span)),
                None => self.found.kube_vips.push(KubeVip { machines: self.machines.clone(), ..pod }),
            }
        }
    }

    fn text(&mut self, text: &str, span: Span, name: &str, depth: usize) {
        let is_filled_later = self.machines.is_some();
        let text = if is_filled_later || may_be_pod(text) { placeholders::masked(text) } else { text.into() };
        let place = Embedded::scalar(self.source, span, &text);
        if !may_be_pod(&text) || recognise::program(&text).is_some() {
            let name = format!("{}/{}", self.source.name, name.trim_start_matches('/'));
            let text = Text::new(&name, text.into_owned().into(), place, span);
            return self.found.add_config(self.source, text, !is_filled_later);
        }
        // A shell script may mention both words too, so what does not parse is no fault.
        for mut document in syntax::parse(&text, ORIGIN, &mut Budget::default()).unwrap_or_default() {
            place.relocate(&mut document, ORIGIN);
            self.node(&document, name, depth + 1);
        }
    }
}

/// Without quotes, YAML reads `{{ address }}` as a mapping.
fn bare_expression(object: &Node) -> Option<Span> {
    let containers = pod::spec(object).get("containers").items().iter();
    let mut values =
        containers.flat_map(|container| container.get("env").items()).map(|variable| variable.get("value"));
    values.find(|value| value.is_map()).map(|value| value.span)
}
