//! What in Cluster API's objects works against the new balancer.

use std::net::IpAddr;

use super::additions::Additions;
use super::leftovers::{COMMAND_LISTS, Leftovers};
use crate::findings::input::invalid_value;
use crate::findings::{Findings, Severity};
use crate::model::{API_PORT, Cluster};
use crate::observe::KEEPALIVED_CONFIG;
use crate::read::cluster_api::template::has_variable;
use crate::read::cluster_api::{ControlPlane, Variables};
use crate::read::rules::conflicting_bootstrap::RULE;
use crate::syntax::Node;
use crate::values::{Domain, Scalar};
use crate::words::quoted;

pub fn of_files(plane: &ControlPlane, new: &Additions, leftovers: &Leftovers, findings: &mut Findings) {
    for (file, _) in plane.files.iter().zip(&leftovers.files).filter(|(_, goes)| !**goes) {
        let (path, text) = (quoted(&file.path), file.text.as_deref().unwrap_or_default());
        let mut words = text.split(|letter: char| letter.is_whitespace() || letter == '/');
        if new.paths().any(|own| own == file.path) {
            let hint = "Take it out. What it sets belongs in `cluster.balancer`, or in `templates`.";
            let message = format!("the control plane has its own {path}, which the balancer needs too");
            findings.add(invalid_value::RULE.finding("", message, hint).span(file.span));
        } else if text.contains("vrrp_instance") && !new.files.is_empty() {
            let holds_vip = words.any(|word| new.names.iter().any(|name| name == word));
            if holds_vip || has_variable(text) || text.contains("{{") {
                let message = format!(
                    "{path} has keepalived hold {}",
                    if holds_vip { "the VIP too" } else { "an address that may be the VIP" }
                );
                let finding = RULE.finding("", message, "Take it out, with the commands that start that keepalived.");
                findings.add(finding.span(file.span));
            }
        }
    }
    let format = plane.config().get("format");
    if let Some(path) = new.paths().find(|path| format.is("ignition") && path.starts_with("/usr/")) {
        let message =
            format!("the balancer needs {path}, and `/usr` is read-only on the systems that boot by Ignition");
        findings.add(RULE.finding("cluster.balancer.type", message, "Use `kube-vip`.").span(format.span));
    }
}

/// Cluster API replaces the machines one at a time, so old and new ones run side by side.
pub fn of_elections(plane: &ControlPlane, new: &Additions, findings: &mut Findings) {
    let old_keepalived = plane.files.iter().find(|file| file.is_own && file.path == KEEPALIVED_CONFIG);
    let has_keepalived = new.paths().any(|path| path == KEEPALIVED_CONFIG);
    let (old, next, span) = match (plane.kube_vip(), old_keepalived) {
        (Some((_, pod)), _) if has_keepalived => ("kube-vip", "keepalived", pod.image.span),
        (_, Some(file)) if new.pod.is_some() => ("keepalived", "kube-vip", file.span),
        _ => return,
    };
    let message =
        format!("if machines with {old} run already, one of them and one with {next} would both hold the VIP");
    let hint = "Use this only for a cluster that is yet to be made.";
    findings.add(RULE.finding("cluster.balancer.type", message, hint).severity(Severity::Warning).span(span));
}

/// Cluster API tells kubeadm the endpoint and the port, whatever the document says.
pub fn of_endpoint(cluster: &Cluster, plane: &ControlPlane, variables: &Variables, findings: &mut Findings) {
    let mut compare = |stated: &Node, what: &str, field: &str, own: Vec<String>| {
        let own: Vec<_> = own.iter().map(|value| variables.restore(value)).collect();
        let is_same = |it: &String| stated.is(it) || IpAddr::parse(it).is_some_and(|ip| stated.parsed() == Some(ip));
        let Some((text, first)) = stated.str().zip(own.first()).filter(|_| !own.iter().any(is_same)) else { return };
        let message = format!("Cluster API has {} as {what}, but the balancer has {}", quoted(text), quoted(first));
        // A name may lead to the address, and a variable may come out as it.
        let is_name = field.ends_with("address") && IpAddr::parse(text).is_none();
        let is_certain = !is_name && !has_variable(text) && !has_variable(first);
        let finding = RULE.finding(field, message, format!("Write the same here and in `{field}`.")).span(stated.span);
        findings.add(finding.severity(if is_certain { Severity::Error } else { Severity::Warning }));
    };
    if let Some(endpoint) = plane.endpoint() {
        let host = endpoint.get("host");
        let is_left_to_dns = cluster.endpoint.domain.is_none() && host.parsed::<Domain>().is_some();
        if !is_left_to_dns {
            let addresses = cluster.endpoint.addresses().map(|(address, _)| address.to_string());
            let own = addresses.chain(cluster.endpoint.domain.map(ToString::to_string)).collect();
            compare(host, "the endpoint", "cluster.endpoint.address", own);
        }
        compare(
            endpoint.get("port"),
            "the endpoint's port",
            "cluster.endpoint.port",
            vec![cluster.endpoint.port.to_string()],
        );
    }
    let [first, later] = plane.api_ports();
    let own = || vec![cluster.api_port.to_string()];
    compare(first, "the API server's port", "cluster.apiServerPort", own());
    if later.span != first.span {
        compare(later, "the API server's port on joining machines", "cluster.apiServerPort", own());
    }
    let is_unusual = cluster.api_port != API_PORT && !variables.is_in("cluster.apiServerPort");
    if is_unusual && (first.is_blank() || later.is_blank()) && cluster.is_on_hosts() {
        let message = format!(
            "the API servers are to listen on port {}, which the control plane does not tell every machine",
            cluster.api_port
        );
        let hint = "Set `localAPIEndpoint.bindPort` in both `initConfiguration` and `joinConfiguration.controlPlane`.";
        findings.add(RULE.finding("cluster.apiServerPort", message, hint).severity(Severity::Warning));
    }
}

/// A ClusterClass's patches come after the template, and may undo what is put into it.
pub fn of_patches(plane: &ControlPlane, findings: &mut Findings) {
    let uses_it = |class: &&Node| {
        let name = class.first_of(&["spec.controlPlane.templateRef.name", "spec.controlPlane.ref.name"]);
        plane.is_template() && class.get("kind").is("ClusterClass") && name.is(plane.name())
    };
    let classes = plane.others.iter().map(|(_, object)| object).filter(uses_it);
    for patch in classes.flat_map(|class| class.at("spec.patches").items()) {
        let definitions = patch.get("definitions").items().iter();
        let own = definitions.filter(|it| it.at("selector.kind").is("KubeadmControlPlaneTemplate"));
        let found = own.flat_map(|it| it.get("jsonPatches").items()).find_map(|edit| {
            let path = edit.get("path").str()?.strip_prefix("/spec/template/spec/kubeadmConfigSpec/")?;
            let (list, rest) = path.split_once('/').unwrap_or((path, ""));
            let is_whole = rest.is_empty() && (list == "files" || COMMAND_LISTS.contains(&list));
            let is_by_index =
                list == "files" && rest.contains('/') && edit.to_json().to_string().contains("containers");
            let what = match edit.to_json().to_string().contains("kube-vip") || is_by_index {
                true => "sets up a kube-vip of its own".into(),
                false if is_whole => format!("replaces all of `{list}`, and so the balancer's too"),
                false => return None,
            };
            Some((what, edit.get("path").span))
        });
        if let Some((what, span)) = found {
            let message =
                format!("the ClusterClass's patch {} {what}", quoted(patch.get("name").str().unwrap_or_default()));
            let hint = "Take that out of the patch. It may add other items, with a path that ends in `/-`.";
            findings.add(RULE.finding("", message, hint).span(span));
        }
    }
}
