//! KubeKey 1 to 3: a `Cluster` at v1alpha1 or v1alpha2.

mod advice;
mod defaults;
mod hosts;
mod images;
pub mod v4;

use crate::findings::Findings;
use crate::findings::input::{invalid_value, missing_field};
use crate::read::fields::{cert_sans, comma_list, field, stated_or, word};
use crate::read::format::{Format, ObjectKind};
use crate::read::inputs::Inputs;
use crate::read::rules::refused_probes;
use crate::rules::hosts::single_point_of_failure;
use crate::syntax::{Node, Span};
use crate::words::{quoted, suggest};
use defaults::{API_GROUP, CONFIG_DIR, kube_vip_switches};

const CLUSTER: ObjectKind = ObjectKind { groups: &[API_GROUP], name: "Cluster" };

pub const FORMAT: Format =
    Format { name: "KubeKey", kinds: &[CLUSTER], lists_hosts: false, rules: None, advice: advice::VERSION_3, read };

fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let clusters = inputs.take_documents(|_, node| CLUSTER.matches(node) || node.at("spec.roleGroups").is_map());
    clusters.iter().map(|(_, cluster)| document(cluster, inputs.with_logins, findings)).collect()
}

fn document<'a>(cluster: &Node<'a>, with_logins: bool, findings: &mut Findings) -> Node<'a> {
    if !CLUSTER.is_kind_of(cluster) {
        let message = "this looks like part of a KubeKey file, but it has no `kind: Cluster`, so KubeKey would skip it";
        let hint = "Start it with `apiVersion: kubekey.kubesphere.io/v1alpha2` and `kind: Cluster`.";
        findings.add(missing_field::RULE.finding("kind", message, hint).span(cluster.span));
    }
    let spec = cluster.get("spec");
    let (kubernetes, endpoint) = (field(spec, "kubernetes"), field(spec, "controlPlaneEndpoint"));
    let balancer = balancer(cluster, findings);
    let is_external = balancer.get("type").is("external");
    let hosts = hosts::read(spec, !is_external, with_logins, findings);

    let domain = stated_or(field(endpoint, "domain"), "lb.kubesphere.local");
    // KubeKey takes the loopback address to mean none.
    let address =
        Some(field(endpoint, "address")).filter(|address| !address.is("127.0.0.1")).cloned().unwrap_or_default();
    if is_external && address.is_blank() && !field(endpoint, "externalDNS").is_true() && hosts.control_planes > 1 {
        let message = "no balancer and no endpoint address are set, so KubeKey sends every client to the first control-plane host";
        let hint = "Set `controlPlaneEndpoint.internalLoadbalancer: haproxy`, or set `address` to your own balancer's.";
        findings.add(single_point_of_failure::RULE.finding("cluster.balancer.type", message, hint).span(endpoint.span));
    }

    let (version, distribution) = version_and_distribution(kubernetes);
    let subnets = |key, default| Node::list(comma_list(&stated_or(field(spec, key), default)), Span::NONE);
    let proxy_is_off = field(kubernetes, "disableKubeProxy").is_true();
    let proxy = if proxy_is_off { word("none") } else { stated_or(field(kubernetes, "proxyMode"), "ipvs") };
    let ipvs = field(kubernetes, "kubeProxyConfiguration.ipvs");
    let ipvs = Node::map(["strictARP", "excludeCIDRs"].map(|key| (key, field(ipvs, key).clone())), ipvs.span);
    let anonymous_auth = field(kubernetes, "apiserverArgs").items().iter().find_map(|argument| {
        let value = argument.str()?.trim_start_matches('-').strip_prefix("anonymous-auth=")?;
        Some(Node::text(value.to_owned(), argument.span))
    });
    let anonymous_auth = anonymous_auth.unwrap_or_default();
    if distribution.is("kubeadm") {
        refused_probes::check(&anonymous_auth, findings);
    }
    let etcd = field(spec, "etcd.type");
    let fields = [
        ("name", cluster.at("metadata.name").clone()),
        ("distribution", distribution),
        ("kubernetesVersion", version),
        ("certSANs", cert_sans(field(kubernetes, "apiserverCertExtraSans"), [&domain, &address])),
        (
            "endpoint",
            Node::map(
                [("domain", domain), ("address", address), ("port", field(endpoint, "port").clone())],
                endpoint.span,
            ),
        ),
        ("anonymousAuth", anonymous_auth),
        ("externalEtcd", if etcd.is("external") { Node::text("true", etcd.span) } else { Node::default() }),
        ("kubeProxy", proxy),
        ("ipvs", if ipvs.entries().is_empty() { Node::default() } else { ipvs }),
        ("podSubnets", subnets("network.kubePodsCIDR", "10.233.64.0/18")),
        ("serviceSubnets", subnets("network.kubeServiceCIDR", "10.233.0.0/18")),
        ("imageRegistry", field(spec, "registry.privateRegistry").clone()),
        ("balancer", balancer),
    ];
    Node::map([("cluster", Node::map(fields, Span::NONE)), ("hosts", hosts.list)], cluster.span)
}

fn balancer<'a>(cluster: &Node<'a>, findings: &mut Findings) -> Node<'a> {
    let endpoint = field(cluster, "spec.controlPlaneEndpoint");
    let kind = field(endpoint, "internalLoadbalancer");
    let fields = if kind.is("haproxy") {
        vec![
            ("type", kind.clone()),
            ("image", images::haproxy(cluster)),
            ("dial", word("loopback")),
            ("configDir", word(CONFIG_DIR)),
        ]
    } else if kind.is("kube-vip") {
        vec![
            ("type", kind.clone()),
            ("image", images::kube_vip(cluster)),
            ("mode", field(endpoint, "kubevip.mode").clone()),
            ("env", kube_vip_switches()),
        ]
    } else {
        if !kind.is_blank() {
            let word = kind.str().unwrap_or_default();
            let message = format!("KubeKey has no balancer {}, and would silently install none", quoted(word));
            let (path, hint) = ("cluster.balancer.type", suggest(word, &["haproxy", "kube-vip"]));
            findings.add(invalid_value::RULE.finding(path, message, hint).span(kind.span).invalidates(path));
        }
        vec![("type", word("external"))]
    };
    Node::map(fields, kind.span.or(endpoint.span))
}

/// A suffix, as in `v1.21.4-k3s`, overrides the type.
fn version_and_distribution<'a>(kubernetes: &Node<'a>) -> (Node<'a>, Node<'a>) {
    let version = stated_or(field(kubernetes, "version"), "v1.23.17");
    let kind = field(kubernetes, "type");
    match version.str().and_then(|text| text.split_once('-')) {
        Some((number, suffix @ ("k3s" | "k8e"))) => {
            (Node::text(number.to_owned(), version.span), Node::text(suffix.to_owned(), version.span))
        }
        _ if kind.is_blank() || kind.is("kubernetes") => (version, Node::text("kubeadm", kind.span)),
        _ => (version, kind.clone()),
    }
}
