//! The variables of a `Config`.

use std::net::IpAddr;

use super::hosts::Hosts;
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::read::deferred::{DeferredFindings, is_unresolved};
use crate::read::fields::{cert_sans, comma_list, section, stated_or, word};
use crate::read::formats::kubekey::defaults::{CONFIG_DIR, kube_vip_switches};
use crate::read::merge::overlay;
use crate::read::rules::{ignored_setting, refused_probes, unresolved_expression};
use crate::rules::hosts::single_point_of_failure;
use crate::syntax::{Entry, Node, Span, Value};
use crate::words::{quoted, suggest};

const ENDPOINT: &str = "kubernetes.control_plane_endpoint";

/// The value, or an unresolved one if it is a template.
pub fn plain<'a>(name: &str, mut value: Node<'a>, deferred: &mut DeferredFindings) -> Node<'a> {
    match &mut value.value {
        Value::Plain(text) | Value::Quoted(text) if text.contains("{{") => {
            return deferred.unresolved(unresolved_expression::finding(name, "a Go template", value.span));
        }
        Value::List(items) => items.iter_mut().for_each(|item| *item = plain(name, std::mem::take(item), deferred)),
        Value::Map(entries) => {
            entries.iter_mut().for_each(|Entry { node, .. }| *node = plain(name, std::mem::take(node), deferred))
        }
        _ => {}
    }
    value
}

pub struct Config<'c, 'a> {
    pub variables: &'c Node<'a>,
    pub deferred: &'c mut DeferredFindings,
}

impl<'a> Config<'_, 'a> {
    /// Follows one reference such as `{{ .kubernetes.apiserver.port }}`.
    fn get(&mut self, name: &str) -> Node<'a> {
        let value = self.variables.at(name);
        let reference =
            value.str().and_then(|text| text.strip_prefix("{{")?.strip_suffix("}}")?.trim().strip_prefix('.'));
        let value = match reference {
            Some(port @ "kubernetes.apiserver.port") => stated_or(self.variables.at(port), "6443"),
            Some(other) => self.variables.at(other).or(value).clone(),
            None => value.clone(),
        };
        plain(name, value, self.deferred)
    }

    fn endpoint(&mut self, name: &str) -> Node<'a> {
        self.get(&format!("{ENDPOINT}.{name}"))
    }

    pub fn read(&mut self, states_balancer: bool, hosts: &Hosts<'a>, findings: &mut Findings) -> Node<'a> {
        let (balancer, address) = if states_balancer { self.balancer(hosts, findings) } else { Default::default() };
        let host = stated_or(&self.endpoint("host"), "lb.kubesphere.local");
        let (domain, address) = match host.parsed::<IpAddr>() {
            Some(ip) if ip.is_loopback() => (Node::default(), address),
            Some(_) => (Node::default(), address.or(&host).clone()),
            None => (host, address),
        };
        let names = cert_sans(&self.get("kubernetes.apiserver.certSANs"), [&domain, &address]);
        let endpoint = [("domain", domain), ("address", address), ("port", self.endpoint("port"))];
        let proxy = match self.variables.at("kubernetes.kube_proxy.enabled").parsed() {
            Some(false) => word("none"),
            _ => stated_or(&self.get("kubernetes.kube_proxy.mode"), "ipvs"),
        };
        let ipvs = ["strictARP", "excludeCIDRs"]
            .map(|key| (key, self.get(&format!("kubernetes.kube_proxy.config.ipvs.{key}"))));
        let anonymous_auth = self.get("kubernetes.apiserver.extra_args.anonymous-auth");
        refused_probes::check(&anonymous_auth, findings);
        let fields = [
            ("name", self.get("kubernetes.cluster_name")),
            ("kubernetesVersion", self.get("kubernetes.kube_version")),
            ("endpoint", Node::map(endpoint, self.variables.at(ENDPOINT).span)),
            ("apiServerPort", self.get("kubernetes.apiserver.port")),
            ("anonymousAuth", anonymous_auth),
            ("kubeProxy", proxy),
            ("ipvs", section(ipvs, Span::NONE)),
            ("podSubnets", Node::list(comma_list(&stated_or(&self.get("cni.pod_cidr"), "10.233.64.0/18")), Span::NONE)),
            (
                "serviceSubnets",
                Node::list(comma_list(&stated_or(&self.get("cni.service_cidr"), "10.233.0.0/18")), Span::NONE),
            ),
            ("certSANs", names),
            ("balancer", balancer),
        ];
        Node::map(fields, Span::NONE)
    }

    /// The balancer and the endpoint's address.
    fn balancer(&mut self, hosts: &Hosts<'a>, findings: &mut Findings) -> (Node<'a>, Node<'a>) {
        let kind = stated_or(&self.endpoint("type"), "local");
        let span = kind.span.or(self.variables.span);
        let (name, fields, address) = if kind.is("haproxy") {
            let bound = self.endpoint("haproxy.address");
            if !bound.is_blank() && !bound.is("127.0.0.1") {
                let message = "`haproxy.address` is left out: the proxy listens on 127.0.0.1, and the endpoint's domain is mapped there";
                findings.add(ignored_setting::RULE.finding("cluster.balancer", message, "Remove it.").span(bound.span));
            }
            let fields = vec![
                ("image", self.image("haproxy", "library/haproxy", "2.9.6-alpine", hosts)),
                ("healthPort", self.endpoint("haproxy.health_port")),
                ("configDir", word(CONFIG_DIR)),
            ];
            ("haproxy", fields, Node::default())
        } else if kind.is("kube_vip") || kind.is("kube-vip") {
            let image = self.image("kube_vip", "plndr/kube-vip", "v0.7.2", hosts);
            let mut env = kube_vip_switches();
            overlay(&mut env, self.endpoint("kube_vip.env"));
            let fields = vec![("image", image), ("mode", self.endpoint("kube_vip.mode")), ("env", env)];
            ("kube-vip", fields, self.endpoint("kube_vip.address"))
        } else if kind.is("local") {
            let address = self.endpoint("local.address");
            if address.is_blank() && hosts.control_planes > 1 {
                let message = "the endpoint's type is `local` and it has no address, so KubeKey pins every worker to one control-plane host";
                let hint = "Set `control_plane_endpoint.type` to `haproxy` or `kube-vip`, or `local.address` to your own balancer's.";
                findings.add(single_point_of_failure::RULE.finding("cluster.balancer.type", message, hint).span(span));
            }
            ("external", Vec::new(), address)
        } else {
            let word = kind.str().unwrap_or_default();
            let (message, hint) = (
                format!("KubeKey has no endpoint type {}", quoted(word)),
                suggest(word, &["local", "haproxy", "kube-vip"]),
            );
            let unresolved = if is_unresolved(&kind) {
                kind.clone()
            } else {
                self.deferred.unresolved(invalid_value::RULE.finding("", message, hint).span(span))
            };
            return (unresolved, Node::default());
        };
        (Node::map([("type", Node::text(name, span))].into_iter().chain(fields), span), address)
    }

    /// The image that the variables choose, if they do. A private registry holds only KubeKey's own `tag`.
    fn image(&mut self, balancer: &str, repository: &'a str, tag: &'a str, hosts: &Hosts<'a>) -> Node<'a> {
        let [own, stated_repository, stated_tag] =
            ["registry", "repository", "tag"].map(|key| self.endpoint(&format!("{balancer}.image.{key}")));
        let installed = match self.variables.at("image_registry.type").is_blank() {
            true => Node::default(),
            false => self.get("image_registry.ha_vip").or(&hosts.registry).clone(),
        };
        let shared = ["dockerio_registry", "auth.registry"].map(|key| self.get(&format!("image_registry.{key}")));
        let registry = own.or(&shared[0]).or(&shared[1]).or(&installed);
        let parts =
            [stated_or(registry, "docker.io"), stated_or(&stated_repository, repository), stated_or(&stated_tag, tag)];
        if let Some(unresolved) = parts.iter().find(|part| is_unresolved(part)) {
            return unresolved.clone();
        }
        let [registry, repository, tag] = parts.each_ref().map(|part| part.str().unwrap_or_default());
        let span = parts.iter().map(|part| part.span).find(|span| !span.is_none());
        span.map(|span| Node::text(format!("{}/{repository}:{tag}", registry.trim_end_matches('/')), span))
            .unwrap_or_default()
    }
}
