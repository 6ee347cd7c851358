//! kubespray: an Ansible inventory, with its `group_vars` and `host_vars`.

mod advice;
mod balancer;
mod hosts;
mod kube_vip;
mod network;
mod rules;

use crate::findings::Findings;
use crate::read::fields::{cert_sans, comma_list, section, stated_or, word};
use crate::read::format::Format;
use crate::read::inputs::Inputs;
use crate::read::inventory::hosts::add_logins;
use crate::read::inventory::{Playbook, Refusal, Variables};
use crate::read::rules::refused_probes;
use crate::syntax::{Node, Span};

const CONTROL_PLANE: &str = "kube_control_plane";
const WORKERS: &str = "kube_node";
const ETCD: &str = "etcd";
/// Calico's route reflectors, which are nodes too.
const REFLECTORS: &str = "calico_rr";
const BIND_ADDRESS: &str = "kube_apiserver_bind_address";
const NODES: &str = "k8s_cluster";

const DEFAULTS: &[(&str, &str)] =
    &[("kube_apiserver_port", "6443"), ("docker_image_repo", "docker.io"), ("github_image_repo", "ghcr.io")];

const PLAYBOOK: Playbook = Playbook {
    name: "kubespray",
    servers: CONTROL_PLANE,
    others: &[WORKERS, ETCD],
    implied: &[
        (CONTROL_PLANE, &["kube-master", "kube_master", "kube-control-plane"]),
        (WORKERS, &["kube-node"]),
        (REFLECTORS, &["calico-rr"]),
        (NODES, &["k8s-cluster", CONTROL_PLANE, WORKERS, REFLECTORS]),
    ],
    alias: Some(["k8s-cluster", NODES]),
    variables: &["kube_", "loadbalancer_apiserver", "apiserver_loadbalancer"],
};

pub const FORMAT: Format = Format {
    name: "kubespray",
    kinds: &[],
    lists_hosts: false,
    rules: Some(&rules::RULES),
    advice: advice::ADVICE,
    read,
};

fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let document = document(inputs, findings).map_err(|refusal| inputs.refuse(*refusal));
    document.into_iter().flatten().collect()
}

fn document<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Result<Option<Node<'a>>, Refusal> {
    let Some(files) = PLAYBOOK.read(inputs, findings)? else { return Ok(None) };
    let scopes = files.inventory.scopes()?;
    let nodes: (Vec<_>, _) =
        scopes.iter().filter(|scope| scope.is_in(NODES)).partition(|scope| scope.is_in(CONTROL_PLANE));
    let mut variables = Variables::new(&files.inventory, nodes.into(), DEFAULTS, &mut inputs.deferred);
    let ipv6_stack = variables.flag("ipv6_stack").or_else(|| variables.flag("enable_dual_stack_networks"));
    let stacks = [variables.flag("ipv4_stack").unwrap_or(true), ipv6_stack.unwrap_or(false)];

    let frontend = balancer::read(&mut variables, &files, findings);
    let mut hosts = hosts::read(&files.inventory, &scopes, &mut variables, stacks, &frontend, findings);
    if inputs.with_logins {
        add_logins(&mut hosts, &files.inventory, &scopes, &mut variables);
    }
    let mut subnets = |name: &str, defaults: [&'a str; 2]| {
        let families = [name.to_owned(), format!("{name}_ipv6")].into_iter().zip(defaults).zip(stacks);
        let used = families.filter(|(_, is_used)| *is_used);
        Node::list(
            used.flat_map(|((name, default), _)| comma_list(&stated_or(&variables.get(&name), default))),
            Span::NONE,
        )
    };
    let pod_subnets = subnets("kube_pods_subnet", ["10.233.64.0/18", "fd85:ee78:d8a6:8607::1:0000/112"]);
    let service_subnets = subnets("kube_service_addresses", ["10.233.0.0/18", "fd85:ee78:d8a6:8607::1000/116"]);
    let has_proxy = network::has_kube_proxy(&mut variables);
    let proxy = if has_proxy { stated_or(&variables.get("kube_proxy_mode"), "ipvs") } else { word("none") };
    // With that file, kubespray does not pass the flag.
    let anonymous_auth = variables.get("kube_api_anonymous_auth");
    if !variables.if_plain("kube_apiserver_use_authentication_config_file").is_true() {
        refused_probes::check(&anonymous_auth, findings);
    }
    let ipvs = [
        ("strictARP", variables.get("kube_proxy_strict_arp")),
        ("excludeCIDRs", variables.get("kube_proxy_exclude_cidrs")),
    ];
    let extra_names = variables.if_plain("supplementary_addresses_in_ssl_keys");
    let cluster = [
        ("name", variables.if_plain("cluster_name")),
        ("kubernetesVersion", variables.get("kube_version")),
        ("certSANs", cert_sans(&extra_names, ["domain", "address"].map(|key| frontend.endpoint.get(key)))),
        ("endpoint", frontend.endpoint),
        ("apiServerPort", variables.get("kube_apiserver_port")),
        ("anonymousAuth", anonymous_auth),
        ("kubeProxy", proxy),
        ("ipvs", section(ipvs, Span::NONE)),
        ("podSubnets", pod_subnets),
        ("serviceSubnets", service_subnets),
        ("servicePools", network::metallb_pools(&mut variables)),
        ("balancer", frontend.balancer),
    ];
    let servers = files.inventory.find_group(CONTROL_PLANE).map(|group| files.inventory.groups[group].span);
    let hosts = Node::list(hosts, servers.unwrap_or_default().or(files.span));
    Ok(Some(Node::map([("cluster", Node::map(cluster, Span::NONE)), ("hosts", hosts)], files.span)))
}
