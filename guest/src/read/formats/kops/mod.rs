//! A kops `Cluster` on DigitalOcean, at v1alpha2 or v1alpha3, with its `InstanceGroup`s.

mod rules;

use std::net::IpAddr;

use crate::balancers::digitalocean::KOPS_TAG_PREFIX;
use crate::document::Role;
use crate::findings::input::{invalid_value, limit_exceeded, missing_field, unknown_format};
use crate::findings::{Finding, Findings};
use crate::limits;
use crate::read::deferred::{DeferredFindings, is_unresolved};
use crate::read::fields::{cert_sans, field, role_list, section, word};
use crate::read::format::{Advice, Format, ObjectKind};
use crate::read::inputs::Inputs;
use crate::read::rules::{ignored_setting, unfiltered_api};
use crate::syntax::Node;
use crate::values::{Bounded, Subnet};
use crate::words::quoted;
use rules::no_balancer_requested;

const API_GROUPS: &[&str] = &["kops.k8s.io/", "kops/"];
const CLUSTER: ObjectKind = ObjectKind { groups: API_GROUPS, name: "Cluster" };
const INSTANCE_GROUP: ObjectKind = ObjectKind { groups: API_GROUPS, name: "InstanceGroup" };

const ADVICE: &[Advice] = &[
    ("no-control-plane", "hosts", "Add an InstanceGroup with `role: ControlPlane` and a `minSize` of 1 or more."),
    ("single-point-of-failure", "hosts", "Have three InstanceGroups with `role: ControlPlane`."),
    ("even-control-plane", "hosts", "Have an odd number of InstanceGroups with `role: ControlPlane`."),
    ("missing-cert-san", "certSANs", "Add what is missing to `api.additionalSANs`."),
];

pub const FORMAT: Format = Format {
    name: "kops",
    kinds: &[CLUSTER, INSTANCE_GROUP],
    lists_hosts: false,
    rules: Some(&rules::RULES),
    advice: ADVICE,
    read,
};

fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let clusters = inputs.take_documents(|_, node| CLUSTER.matches(node));
    let Some((_, cluster)) = clusters.first() else { return Vec::new() };
    let groups = inputs.take_documents(|_, node| INSTANCE_GROUP.matches(node));
    inputs.refuse_several(&clusters, "kops Cluster");
    let provider = cluster.at("spec.cloudProvider");
    if !provider.is("digitalocean") && !provider.is("do") && provider.entry("do").is_none() {
        let hint = "Of kops's providers, only DigitalOcean is read. For another, give what `kubectl get nodes -o json` prints.";
        let finding = unknown_format::RULE.finding("", "this kops Cluster is not on DigitalOcean", hint);
        inputs.refuse(finding.span(provider.span.or(cluster.span)));
        return Vec::new();
    }
    let mut hosts = Vec::new();
    for (_, group) in &groups {
        if let Err(refusal) = add_droplets(group, &mut hosts) {
            inputs.refuse(*refusal);
        }
    }
    let hosts = groups.first().map(|(_, first)| Node::list(hosts, first.span)).unwrap_or_default();
    vec![Node::map([("cluster", settings(cluster, &mut inputs.deferred, findings)), ("hosts", hosts)], cluster.span)]
}

/// Droplets get their names when they are made, so these hosts are only numbered.
fn add_droplets<'a>(group: &Node<'a>, hosts: &mut Vec<Node<'a>>) -> Result<(), Box<Finding>> {
    let (name, role, size) = (group.at("metadata.name"), group.at("spec.role"), group.at("spec.minSize"));
    let invalid = |node: &Node, field: &str, hint: &str| {
        let message = format!("the InstanceGroup {} has no valid `{field}`", quoted(name.str().unwrap_or_default()));
        Box::new(invalid_value::RULE.finding("hosts", message, hint).span(node.span.or(group.span)))
    };
    let (role, default_size) = match role.str().map(str::to_lowercase).as_deref() {
        Some("master" | "controlplane" | "control-plane") => (Some(Role::ControlPlane), 1),
        Some("node") => (Some(Role::Worker), 2),
        Some("etcd") => (Some(Role::Etcd), 1),
        Some("bastion" | "apiserver" | "scheduler" | "kubecontrollermanager") => (None, 1),
        _ => {
            return Err(invalid(role, "role", "Write one of kops's roles, such as `ControlPlane` or `Node`."));
        }
    };
    let count = if size.is_blank() { Some(Bounded(default_size)) } else { size.parsed::<Bounded<0, { u32::MAX }>>() };
    let count = count.ok_or_else(|| invalid(size, "minSize", "Write a whole number."))?.0 as usize;
    if count > limits::HOSTS - hosts.len() {
        let message = format!("the instance groups have more than {} hosts", limits::HOSTS);
        return Err(limit_exceeded::RULE.finding("hosts", message, "Correct `minSize`.").span(size.span).into());
    }
    let stem = name.str().filter(|text| text.len() < 256).ok_or_else(|| invalid(name, "name", "Write a DNS name."))?;
    let host = |number| {
        Node::map([("name", Node::text(format!("{stem}-{number}"), name.span)), ("roles", role_list(role))], name.span)
    };
    hosts.extend((1..=count).map(host));
    Ok(())
}

fn settings<'a>(cluster: &Node<'a>, deferred: &mut DeferredFindings, findings: &mut Findings) -> Node<'a> {
    let spec = cluster.get("spec");
    let domain = spec.first_of(&["api.publicName", "masterPublicName"]);
    let extra_names = field(spec, "api.additionalSANs").or(field(spec, "additionalSANs"));
    let proxy = if spec.at("kubeProxy.enabled").parsed() == Some(false) {
        word("none")
    } else {
        spec.at("kubeProxy.proxyMode").clone()
    };
    // kops also takes the address of a release here.
    let version =
        Some(spec.get("kubernetesVersion")).filter(|version| !version.str().is_some_and(|text| text.contains("://")));
    let fields = [
        ("name", cluster.at("metadata.name").clone()),
        ("kubernetesVersion", version.cloned().unwrap_or_default()),
        ("endpoint", section([("domain", domain.clone())], domain.span)),
        ("apiServerPort", field(spec, "kubeAPIServer.securePort").clone()),
        ("anonymousAuth", spec.at("kubeAPIServer.anonymousAuth").clone()),
        ("kubeProxy", proxy),
        ("podSubnets", spec.first_of(&["networking.podCIDR", "podCIDR"]).clone()),
        ("serviceSubnets", spec.first_of(&["networking.serviceClusterIPRange", "serviceClusterIPRange"]).clone()),
        ("certSANs", cert_sans(extra_names, [domain, &Node::default()])),
        ("balancer", balancer(cluster, deferred, findings)),
    ];
    Node::map(fields, cluster.span)
}

fn balancer<'a>(cluster: &Node<'a>, deferred: &mut DeferredFindings, findings: &mut Findings) -> Node<'a> {
    let (spec, name) = (cluster.get("spec"), cluster.at("metadata.name"));
    let unrequested = no_balancer_requested::check(spec, findings);
    let span = no_balancer_requested::place_of_request(spec);
    let network = spec.at("api.loadBalancer.type");
    unfiltered_api::check_kops_type(network, findings);

    let named = |prefix| {
        name.str().map(|text| Node::text(format!("{prefix}{}", text.replace('.', "-")), name.span)).unwrap_or_default()
    };
    let (vpc, clients) = (vpc(spec, deferred, findings), allowed_clients(spec, deferred));
    // kops's own VPC and its list of clients stay unresolved until the user states them.
    let required =
        [("allowedClients", &clients), ("vpcId", &vpc)].into_iter().filter(|(_, value)| is_unresolved(value));
    let required = required.map(|(field, value)| Node::text(field, value.span));
    let required: Vec<_> = required.chain(unrequested.then(|| Node::text("id", span))).collect();
    let fields = [
        ("type", word("digitalocean")),
        ("name", named("api-")),
        ("region", region(spec, deferred)),
        ("dropletTag", named(KOPS_TAG_PREFIX)),
        ("vpcId", vpc),
        ("network", if network.is("Public") { Node::default() } else { network.clone() }),
        ("allowedClients", clients),
        ("requiredToCreate", if required.is_empty() { Node::default() } else { Node::list(required, span) }),
    ];
    Node::map(fields, span)
}

/// kops's list is not carried over: it need not hold the nodes, and a firewall made from it would cut them off.
fn allowed_clients<'a>(spec: &Node<'a>, deferred: &mut DeferredFindings) -> Node<'a> {
    let clients = spec.first_of(&["api.access", "kubernetesApiAccess"]);
    unfiltered_api::of_kops_clients(clients).map(|finding| deferred.unresolved(finding)).unwrap_or_default()
}

fn region<'a>(spec: &Node<'a>, deferred: &mut DeferredFindings) -> Node<'a> {
    let subnets = spec.first_of(&["networking.subnets", "subnets"]).items();
    let Some(first) = subnets.first() else { return Node::default() };
    let region = first.get("region");
    let finding = match subnets
        .iter()
        .find(|subnet| subnet.get("region").is_blank() || subnet.get("region").str() != region.str())
    {
        None => return region.clone(),
        Some(subnet) if subnet.get("region").is_blank() => {
            let hint = "Add the subnet's `region`, such as `fra1`; its `zone` does not count.";
            missing_field::RULE.finding("", "this subnet has no region to make the balancer in", hint).span(subnet.span)
        }
        Some(subnet) => {
            let hint = "On DigitalOcean, a cluster has one region.";
            invalid_value::RULE
                .finding("", "the subnets are in different regions", hint)
                .span(subnet.get("region").span)
        }
    };
    deferred.unresolved(finding)
}

fn vpc<'a>(spec: &Node<'a>, deferred: &mut DeferredFindings, findings: &mut Findings) -> Node<'a> {
    let [id, range] = [["networking.networkID", "networkID"], ["networking.networkCIDR", "networkCIDR"]]
        .map(|paths| spec.first_of(&paths));
    if range.is_blank() {
        return id.clone();
    }
    let is_private = |Subnet(subnet)| {
        [subnet.network(), subnet.broadcast()].iter().all(|ip| matches!(ip, IpAddr::V4(ip) if ip.is_private()))
    };
    if !range.parsed().is_some_and(is_private) {
        let hint = "Write a range within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16.";
        findings.add(
            invalid_value::RULE
                .finding("cluster.balancer.vpcId", "`networkCIDR` is not a private range", hint)
                .span(range.span),
        );
    }
    if !id.is_blank() {
        let hint = "Keep `networkID` to use a VPC that exists, or `networkCIDR` to have kops make one.";
        return deferred.unresolved(
            invalid_value::RULE.finding("", "`networkID` and `networkCIDR` both name a VPC", hint).span(range.span),
        );
    }
    let message = "kops makes a VPC for this range, but its id is not in the file, so no balancer is made without it";
    let hint = "Set `cluster.balancer.vpcId` to the id of the VPC that kops named `vpc-` and the cluster's name.";
    deferred.unresolved(ignored_setting::RULE.finding("", message, hint).span(range.span))
}
