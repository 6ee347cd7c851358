//! Which balancer kubespray would set up, and where clients reach it.

use std::net::IpAddr;

use super::rules::{older_default_domain, proxy_port_mismatch};
use super::{kube_vip, network};
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::read::deferred::is_unresolved;
use crate::read::fields::{section, stated_or, word};
use crate::read::inventory::{Files, Variables};
use crate::read::rules::{ignored_setting, unresolved_expression};
use crate::rules::hosts::single_point_of_failure;
use crate::syntax::{Node, Span};
use crate::words::{quoted, suggest};

#[derive(Default)]
pub struct Frontend<'a> {
    pub balancer: Node<'a>,
    pub endpoint: Node<'a>,
    /// The fields that control-plane hosts take from variables.
    pub host_fields: &'static [(&'static str, &'static str)],
}

/// An inventory without its variables says nothing of a balancer. With them, kubespray's default holds.
pub fn read<'a>(variables: &mut Variables<'_, 'a>, files: &Files, findings: &mut Findings) -> Frontend<'a> {
    let outer = variables.get("loadbalancer_apiserver");
    let has_vip = variables.flag("kube_vip_enabled") == Some(true)
        && variables.flag("kube_vip_controlplane_enabled") == Some(true);
    let is_local = variables.flag("loadbalancer_apiserver_localhost");
    let is_stated = |suffix| variables.is_set(&format!("loadbalancer_apiserver_{suffix}"));
    let has_settings = files.has_variable_files || ["type", "port", "healthcheck_port"].into_iter().any(is_stated);
    let is_decided = has_vip || is_local.is_some() || !outer.is_blank() || is_stated("type");

    let (has_outer, has_proxies) = (!outer.is_blank(), is_local.unwrap_or(outer.is_blank()));
    let mut frontend = match is_local {
        _ if has_vip => kube_vip::read(variables, &outer, findings),
        None if !has_outer && !has_settings => Frontend::default(),
        _ if has_proxies && !has_outer => local(variables, findings),
        _ => external(variables, outer, findings),
    };
    if has_proxies && (has_vip || has_outer) {
        add_proxies(&mut frontend.balancer, variables, findings);
    }
    if has_outer
        && frontend.endpoint.get("domain").is_blank()
        && !variables.is_set("apiserver_loadbalancer_domain_name")
    {
        variables.deferred.guess(frontend.endpoint.get("address"), older_default_domain::finding());
    }
    let guess = files.encrypted.filter(|_| !is_decided).map(|span| {
        let message = "no file that can be read chooses a balancer, and this encrypted one may";
        let hint = "Give what `ansible-inventory --list` prints instead, or add `--set cluster.balancer.type=TYPE`.";
        variables.deferred.unresolved(unresolved_expression::RULE.finding("", message, hint).span(span))
    });
    match variables.undecided.take().or(guess) {
        Some(balancer) => Frontend { balancer, ..frontend },
        None => frontend,
    }
}

/// The name that clients dial. kubespray lets it be the address.
pub fn domain<'a>(variables: &mut Variables<'_, 'a>) -> Node<'a> {
    Some(variables.get("apiserver_loadbalancer_domain_name"))
        .filter(|name| name.parsed::<IpAddr>().is_none())
        .unwrap_or_default()
}

fn external<'a>(variables: &mut Variables<'_, 'a>, outer: Node<'a>, findings: &mut Findings) -> Frontend<'a> {
    let balancer = Node::map([("type", word("external"))], outer.span);
    if outer.is_blank() {
        if variables.control_planes > 1 {
            let message = "the local proxy is off and `loadbalancer_apiserver` is not set, so kubespray sends every client to the first control-plane host";
            let hint =
                "Set `loadbalancer_apiserver_localhost: true`, or name your own balancer in `loadbalancer_apiserver`.";
            let span = variables.get("loadbalancer_apiserver_localhost").span;
            findings.add(single_point_of_failure::RULE.finding("cluster.balancer.type", message, hint).span(span));
        }
        return Frontend { balancer, ..Frontend::default() };
    }
    let (address, mut domain) = (outer.get("address"), domain(variables));
    let is_name = address.str().is_some_and(|text| !text.contains(':') && text.contains(char::is_alphabetic));
    if is_name {
        domain = domain.or(address).clone();
    }
    let fields = [
        ("domain", domain),
        ("address", if is_name { Node::default() } else { address.clone() }),
        ("port", outer.get("port").clone()),
    ];
    let endpoint = if outer.is_map() { Node::map(fields, outer.span) } else { outer };
    Frontend { balancer, endpoint, ..Frontend::default() }
}

fn local<'a>(variables: &mut Variables<'_, 'a>, findings: &mut Findings) -> Frontend<'a> {
    let endpoint = section([("port", proxy_port(variables, findings))], Span::NONE);
    let mut balancer = proxy(variables);
    if balancer.is_map() {
        balancer.fill("dial", word("loopback"));
    }
    Frontend { balancer, endpoint, ..Frontend::default() }
}

/// kubespray's nodes stay on their own proxies, beside kube-vip or an outer balancer.
fn add_proxies<'a>(balancer: &mut Node<'a>, variables: &mut Variables<'_, 'a>, findings: &mut Findings) {
    let port = proxy_port(variables, findings);
    if !port.is_blank() && port.str() != stated_or(&variables.get("kube_apiserver_port"), "6443").str() {
        let message = "`loadbalancer_apiserver_port` is left out: beside a shared address, the proxies have the API servers' port";
        findings.add(ignored_setting::RULE.finding("cluster.balancer", message, "Remove it.").span(port.span));
    }
    let span = variables.get("loadbalancer_apiserver_localhost").span.or(balancer.span);
    balancer.fill("localProxy", Node::text("true", span));
    balancer.fill("localProxySettings", proxy(variables));
}

fn proxy_port<'a>(variables: &mut Variables<'_, 'a>, findings: &mut Findings) -> Node<'a> {
    let port = variables.get("loadbalancer_apiserver_port");
    let api_port = stated_or(&variables.get("kube_apiserver_port"), "6443");
    if let Some(finding) =
        proxy_port_mismatch::of_ports(&port, &api_port).filter(|_| network::has_kube_proxy(variables))
    {
        findings.add(finding);
    }
    port
}

/// The settings of the nodes' proxies.
fn proxy<'a>(variables: &mut Variables<'_, 'a>) -> Node<'a> {
    let kind = stated_or(&variables.get("loadbalancer_apiserver_type"), "nginx");
    let (program, folder, tag) = match kind.str().unwrap_or_default() {
        _ if kind.is("nginx") => ("nginx", "/etc/nginx", "1.30.1-alpine"),
        _ if kind.is("haproxy") => ("haproxy", "/etc/haproxy", "3.2.19-alpine"),
        _ if is_unresolved(&kind) => return kind,
        other => {
            let message = format!("kubespray has no proxy {}, and would silently install none", quoted(other));
            let finding = invalid_value::RULE.finding("", message, suggest(other, &["nginx", "haproxy"]));
            return variables.deferred.unresolved(finding.span(kind.span));
        }
    };
    // For nginx, this variable times only the health endpoint.
    let idle =
        if program == "haproxy" { variables.get("loadbalancer_apiserver_keepalive_timeout") } else { Node::default() };
    let span = kind.span.or(variables.get("loadbalancer_apiserver_localhost").span);
    let fields = [
        ("type", kind),
        (
            "image",
            image(variables, program, ("docker_image_repo", "docker.io"), &format!("library/{program}"), word(tag)),
        ),
        ("healthPort", variables.get("loadbalancer_apiserver_healthcheck_port")),
        ("configDir", stated_or(&variables.get(&format!("{program}_config_dir")), folder)),
        ("timeouts", section([("idle", idle)], Span::NONE)),
    ];
    Node::map(fields, span)
}

/// The image that the variables choose, if they do. A private registry holds only kubespray's own `tag`.
pub fn image<'a>(
    variables: &mut Variables<'_, 'a>,
    prefix: &str,
    (registry_variable, public_registry): (&str, &str),
    name: &str,
    tag: Node<'a>,
) -> Node<'a> {
    let [repository, stated_tag] = ["repo", "tag"].map(|part| variables.get(&format!("{prefix}_image_{part}")));
    let registry = if repository.is_blank() { variables.get(registry_variable) } else { Node::default() };
    let tag = stated_tag.or(&tag);
    let parts = [&repository, &registry, tag];
    if let Some(unresolved) = parts.into_iter().find(|part| is_unresolved(part)) {
        return unresolved.clone();
    }
    let Some(span) = parts.iter().map(|part| part.span).find(|span| !span.is_none()) else { return Node::default() };
    let in_registry = || format!("{}/{name}", registry.str().unwrap_or(public_registry).trim_end_matches('/'));
    Node::text(
        format!("{}:{}", repository.str().map_or_else(in_registry, str::to_owned), tag.str().unwrap_or_default()),
        span,
    )
}
