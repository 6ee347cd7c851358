//! `fn`: a KRM function. Its config is a `ControlPlaneBalancer`; hosts may also come from the list's items.
//! If those have a control plane of Cluster API, the balancer goes into that.

use super::render;
use crate::findings::Findings;
use crate::findings::input::{invalid_syntax, unknown_format};
use crate::model::Distribution;
use crate::read::cluster_api::is_control_plane;
use crate::read::{describes_hosts, is_of_cluster_api};
use crate::report::{self, Outcome, krm};
use crate::request::{File, Format, Input, Op, Options};
use crate::response::{Output, Response};
use crate::syntax::{self, Budget, Node, Source, Sources};
use crate::yaml_text;

pub fn run(input: Input, options: &Options) -> Response {
    let options = Options { op: Some(Op::Render), format: Some(Format::Text), ..options.clone() };
    let mut sources = Sources::default();
    let stdin = input.files.first().map_or(("stdin", ""), |file| (file.name, file.text));
    let source = sources.add(stdin.0, stdin.1, false);
    let mut findings = Findings::default();
    let Some(list) = resource_list(&source, &mut findings) else {
        return report::respond(Outcome::of(findings), &sources, &options);
    };

    let (config, items) = (list.get("functionConfig"), list.get("items").items());
    let hosts_are_listed = !config.at("spec.hosts").is_blank();
    let describing = items.iter().filter(|item| !hosts_are_listed && describes_hosts(item));
    let describing: String =
        describing.map(|item| format!("{}\n---\n", yaml_text::document(&item.to_json()))).collect();
    let is_for_machines = items.iter().any(is_control_plane) && belongs_in_control_plane(config.get("spec"), items);
    let objects = if is_for_machines { cluster_api_objects(&source, &list) } else { String::new() };
    let config = yaml_text::document(&config.to_json());
    // The Nodes and BareMetalHosts of a kustomization come and go with the control plane's machines.
    let others = if is_for_machines { &objects } else { &describing };
    let files = vec![File { from_folder: true, ..File::new("items", others) }, File::new("functionConfig", &config)];

    let mut inner_sources = Sources::default();
    let inner_options = match is_for_machines {
        true => Options { format: Some(Format::Capi), ..options.clone() },
        false => Options { op: Some(Op::Function), ..options.clone() },
    };
    let outcome = render::run(Input { files, ..input }, &inner_options, &mut inner_sources);
    let mut response = report::respond(outcome, &inner_sources, &options);
    let Output { stdout: printed, stderr } = response.output.take().unwrap_or_default();
    let stdout = match is_for_machines && response.ok {
        true => krm::with_control_plane(&source, &list, &objects, &printed, &response),
        false => krm::resource_list(&source, &list, &response),
    };
    response.output = Some(Output { stdout, stderr });
    response
}

/// Any other balancer has objects of its own, or hosts that the control plane does not make.
fn belongs_in_control_plane(document: &Node, items: &[Node]) -> bool {
    let (kind, hosts) = (document.at("cluster.balancer.type"), document.get("hosts").items());
    let has_own_hosts = hosts.iter().any(|host| host.get("roles").one_or_more().iter().any(|role| role.is("balancer")));
    let is_kubeadm =
        document.at("cluster.distribution").parsed().is_none_or(|it: Distribution| it == Distribution::Kubeadm);
    let is_vip = kind.is("kube-vip") || (kind.is("keepalived") && !has_own_hosts);
    let lists = |kinds: &[&str]| items.iter().any(|item| kinds.iter().any(|kind| item.get("kind").is(kind)));
    let is_default = kind.is_blank() && !lists(&["SIPCluster"]);
    let needs_only_names = kind.is("external") && !lists(&["SIPCluster", "BareMetalHost", "Node"]);
    is_kubeadm && (is_vip || (hosts.is_empty() && (is_default || needs_only_names)))
}

/// As one file, in which each keeps its own text.
fn cluster_api_objects(source: &Source, list: &Node) -> String {
    let items = list.get("items").items().iter().zip(krm::items_as_written(source, list));
    let wanted = items.filter(|(item, _)| is_of_cluster_api(item) || item.get("kind").is("Secret"));
    wanted.map(|(_, text)| format!("---\n{}", krm::as_document(&text))).collect()
}

fn resource_list<'a>(source: &Source<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    let documents = syntax::parse(source.text, source.span, &mut Budget::default());
    let documents = documents.map_err(|error| {
        findings.add(invalid_syntax::from_parser(&error, "", source.span.slice(error.offset, error.offset)))
    });
    let list = documents
        .ok()?
        .into_iter()
        .find(|document| document.get("kind").is("ResourceList") && document.get("functionConfig").is_map());
    if list.is_none() {
        let hint = "Let kustomize run this, with a `ControlPlaneBalancer` under `generators` or `transformers`.";
        findings.add(unknown_format::RULE.finding("", "the input is not a ResourceList with a `functionConfig`", hint));
    }
    list
}
