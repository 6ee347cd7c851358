//! What the kube-vip in a control plane has, and the new balancer would not.

use std::net::IpAddr;

use super::additions::Additions;
use super::leftovers::{hosts_file, is_replaced_pod};
use crate::audit::KubeVip;
use crate::change::rules::lost_on_takeover::RULE;
use crate::change::rules::lost_on_takeover::losses::{Loss, of_pod, way_to_keep};
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::observe::kube_vip::{FLAGS, METRICS_ADDRESS, NAME};
use crate::observe::pod::{ORIGIN, Pod};
use crate::read::cluster_api::template::{self, has_variable};
use crate::read::cluster_api::{ControlPlane, MachineFile};
use crate::state::installed::Place;
use crate::syntax::{Budget, Node, Span};
use crate::values::{Port, Scalar};
use crate::words::quoted;

const IN_TEMPLATE: &str = "To keep it, add it to the template `kube-vip.yaml` in `templates`.";

pub fn check(cluster: &Cluster, plane: &ControlPlane, new: &Additions, findings: &mut Findings) {
    let text = new.pod.as_ref().map(|(_, text)| &**text);
    let documents = template::parse(text.unwrap_or_default(), ORIGIN, &mut Budget::default()).unwrap_or_default();
    for file in plane.files.iter().filter(|file| is_replaced_pod(file, new)) {
        let Some((manifest, pod)) = &file.pod else {
            if !file.is_own {
                let message = format!("{} is replaced, and its settings cannot be read from here", quoted(&file.path));
                let hint = "If it is in a Secret, give that too. Otherwise state its settings in `cluster.balancer`.";
                findings.add(RULE.finding("", message, hint).span(file.span));
            }
            continue;
        };
        let mut losses = of_settings(cluster, file, manifest, pod, documents.first());
        losses.extend(documents.first().map(|new| of_parts(manifest, new)).unwrap_or_default());
        losses.extend(documents.first().and_then(|_| of_hosts_file(plane, manifest)));
        let is_kept = |address: &str| !new.files.is_empty() && new.names.iter().any(|name| name == address);
        let addresses = pod.address().filter(|it| has_variable(&it.text) || pod.vip().is_some());
        if let Some(old) = addresses.filter(|old| !old.text.split(',').all(is_kept)) {
            let hint =
                "That suits only a cluster that is yet to be made: the nodes of a running one dial the old address.";
            losses.push((
                Loss::new("cluster.endpoint.address", format!("the VIP {}", quoted(&old.text)), hint),
                old.span,
            ));
        }
        for (loss, span) in losses.into_iter().filter(|(loss, _)| !loss.is_given_up(cluster)) {
            let may_be_adopted = loss.severity == Severity::Error && new.pod.is_some();
            let hint = loss.hint
                + if may_be_adopted { " With no `cluster.balancer.type`, all its settings stay." } else { "" };
            let message = format!("the control plane's kube-vip has {}; the new balancer would not", loss.what);
            findings.add(RULE.finding(loss.path, message, hint).severity(loss.severity).span(span.or(file.span)));
        }
    }
}

/// The container as kube-vip sees it: with its flags among its variables, and without what has no value.
fn as_read(manifest: &Node) -> Option<Pod> {
    let mut pod = Pod::all_in(manifest, "").into_iter().find(|pod| pod.program == NAME)?;
    for (name, value) in KubeVip::all_in(manifest).into_iter().next()?.variables {
        pod.variables.entry(name).or_insert((value.text, Place::default()));
    }
    pod.variables.retain(|name, (value, _)| name != "port" || Port::parse(value).is_some() || has_variable(value));
    Some(pod)
}

fn of_settings(
    cluster: &Cluster,
    file: &MachineFile,
    manifest: &Node,
    pod: &KubeVip,
    new: Option<&Node>,
) -> Vec<(Loss, Span)> {
    let (Some(old), new) = (as_read(manifest), new.and_then(as_read)) else { return Vec::new() };
    let repository = |image: &str| image.rsplit_once(':').map_or(image, |(name, _)| name).to_owned();
    // A machine that could pull the old image can pull another tag of it.
    let is_at_hand = file.is_own || new.as_ref().is_some_and(|new| repository(&new.image) == repository(&old.image));
    let mut losses = of_pod(cluster, &old, new.as_ref());
    let metrics = new.as_ref().and_then(|new| of_metrics(pod, new));
    for loss in losses.iter_mut().filter(|loss| is_at_hand && loss.path == "cluster.balancer.image") {
        loss.severity = Severity::Warning;
        loss.hint = way_to_keep(&loss.path, Some(&old.image));
    }
    let placed = |loss: Loss| {
        let start = loss.place.0.as_ref().map(|place| place.offset as u32 + ORIGIN.start);
        let fallback = if loss.path == "cluster.balancer.image" { pod.image.span } else { Span::NONE };
        (loss, start.map_or(fallback, |start| Span { start, end: start }))
    };
    losses.into_iter().map(placed).chain(metrics).collect()
}

/// Its exporter is on unless a flag turns it off.
fn of_metrics(old: &KubeVip, new: &Pod) -> Option<(Loss, Span)> {
    const VARIABLE: &str = "prometheus_server";
    let (address, span) = old.get(VARIABLE).map_or((METRICS_ADDRESS, old.image.span), |it| (&it.text, it.span));
    let is_lost = !address.is_empty() && new.variables.get(VARIABLE).is_some_and(|(kept, _)| kept != address);
    let hint = "To keep them, set `cluster.balancer.metricsPort`.";
    is_lost.then(|| (Loss::new("cluster.balancer.metricsPort", format!("metrics at {}", quoted(address)), hint), span))
}

/// Its line for loopback is not needed any more, but another may be.
fn of_hosts_file(plane: &ControlPlane, manifest: &Node) -> Option<(Loss, Span)> {
    let path = hosts_file(manifest)?;
    let file = plane.files.iter().find(|file| file.path == path)?;
    let mut addresses = file.text.as_ref()?.lines().filter_map(|line| IpAddr::parse(line.split_whitespace().next()?));
    let what = format!("a name for {} in its hosts file", addresses.find(|address| !address.is_loopback())?);
    Some((Loss::new("templates", what, IN_TEMPLATE), file.span))
}

/// What no field of a document stands for.
fn of_parts(old: &Node, new: &Node) -> Vec<(Loss, Span)> {
    let new_parts = parts(new);
    let lost = parts(old).into_iter().filter(|(what, _)| new_parts.iter().all(|(kept, _)| kept != what));
    lost.map(|(what, span)| (Loss::new("templates", what, IN_TEMPLATE), span)).collect()
}

fn parts(manifest: &Node) -> Vec<(String, Span)> {
    let (spec, mut parts) = (manifest.get("spec"), Vec::new());
    let mut add =
        |what: &str, node: &Node| parts.extend(node.str().map(|it| (format!("{what} {}", quoted(it)), node.span)));
    let aliases = spec.get("hostAliases").items().iter().flat_map(|alias| alias.get("hostnames").items());
    aliases.filter(|name| !name.is("localhost")).for_each(|name| add("the host alias", name));
    for container in ["initContainers", "containers"].iter().flat_map(|key| spec.get(key).items()) {
        if Pod::read(spec, container, "").is_none_or(|pod| pod.program != NAME) {
            add("the container", container.get("name"));
            continue;
        }
        let is_known = |word: &str| FLAGS.iter().any(|(_, flag)| word.split('=').next() == Some(flag));
        let words = ["command", "args"].iter().flat_map(|key| container.get(key).items());
        for word in words.filter_map(|it| Some((it.str()?.split('=').next()?, it.span))) {
            if word.0.starts_with('-') && !is_known(word.0) {
                add("the flag", &Node::text(word.0, word.1));
            }
        }
        let probes = container.entries().iter().filter(|entry| entry.key.ends_with("Probe"));
        probes.for_each(|probe| add("a", &Node::text(&*probe.key, probe.key_span)));
        let mounts = container.get("volumeMounts").items().iter().map(|mount| mount.get("mountPath"));
        mounts.filter(|path| !path.is("/etc/hosts")).for_each(|path| add("a volume at", path));
        for source in container.get("envFrom").items().iter().flat_map(Node::entries) {
            add("variables from", source.node.get("name"));
        }
        container
            .at("resources.limits")
            .entries()
            .iter()
            .for_each(|it| add("a limit on", &Node::text(&*it.key, it.key_span)));
    }
    parts
}
