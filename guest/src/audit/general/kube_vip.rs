//! kube-vip's own rules, in the terms of its variables.

use crate::audit::kube_vip::KubeVip;
use crate::audit::subject::Subject;
use crate::balancers::kube_vip::defects::{self, Usage};
use crate::balancers::kube_vip::rules::{
    conflicting_variable, ineffective_bgp, invalid_lease, invalid_variable, missing_bgp_peer, short_lease,
    unknown_version,
};
use crate::findings::{Finding, Severity};
use crate::rules::endpoint::broken_version;
use crate::rules::vip::missing_vip;

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for pod in &subject.running.kube_vips {
        if !pod.image.is_unknown() && pod.version().is_none() && !pod.image.text.contains('@') {
            let message = "the image's tag is not a version, so hosts may come to run different releases";
            let finding = unknown_version::RULE.finding("", message, "End the image with a tag such as `:v1.2.3`.");
            found.push(finding.span(pod.image.span));
        }
        // A word such as `control_plane_endpoint_port` is replaced from outside the file.
        for (name, value) in pod.variables.iter().filter(|(_, it)| !it.is_unknown() && !it.text.contains('_')) {
            let finding = invalid_variable::finding(name, &value.text);
            found.extend(finding.map(|finding| Finding { path: String::new(), span: value.span, ..finding }));
        }
    }
    for pod in subject.kube_vips() {
        found.extend(address(pod).into_iter().chain(prefix(pod)).chain(lease(pod)).chain(mode(pod)));
        let usage = Usage {
            is_bgp: pod.is_on("bgp_enable") && pod.is_on("vip_leaderelection"),
            is_ipv6: pod.vips().any(|vip| vip.is_ipv6()),
            has_two_vips: pod.vips().count() > 1,
            balances: pod.is_on("lb_enable"),
            dials_by_kubeconfig: pod.kubeconfig.is_some() && pod.get("kubernetes_addr").is_none(),
        };
        let defects = pod.version().map(|version| defects::of(&version, usage)).unwrap_or_default();
        let placed = |finding| Finding { path: String::new(), span: pod.image.span, ..finding };
        found.extend(defects.into_iter().map(broken_version::finding).map(placed));
    }
}

fn address(pod: &KubeVip) -> Option<Finding> {
    let Some(address) = pod.address() else {
        let hint = "Add `{name: address, value: VIP}` to its `env`.";
        let finding = missing_vip::RULE.finding("", "this kube-vip has no address to hold", hint).span(pod.image.span);
        // The old command can read a file instead.
        return (pod.more_variables.is_none() && pod.is_on("cp_enable")).then_some(finding);
    };
    let hint = "Write the address alone, with no prefix length and no port.";
    let finding = invalid_variable::RULE.finding("", "kube-vip cannot read this address", hint).span(address.span);
    (pod.vip().is_none() && address.is_numeric()).then_some(finding)
}

fn prefix(pod: &KubeVip) -> Option<Finding> {
    let (subnet, version) = (pod.get("vip_subnet").filter(|it| !it.is_unknown())?, pod.version()?);
    let (message, hint) = match (version.is_at_least(0, 9), subnet.text.starts_with('/')) {
        (true, true) => ("from v0.9, `vip_subnet` is a bare number", "Remove the slash."),
        (false, false) if version.numbers() >= [0, 5, 6] => {
            ("before v0.9, `vip_subnet` is put straight after the address", "Name the variable `vip_cidr` instead.")
        }
        _ => return None,
    };
    Some(conflicting_variable::RULE.finding("", message, hint).span(subnet.span))
}

fn lease(pod: &KubeVip) -> Option<Finding> {
    let lease = pod.lease().filter(|_| !pod.is_on("bgp_enable") || pod.is_on("vip_leaderelection"))?;
    let times = format!("{}/{}/{}", lease.duration, lease.renew_deadline, lease.retry_period);
    let hint = "Set `vip_leaseduration`, `vip_renewdeadline` and `vip_retryperiod` to \"15\", \"10\" and \"2\".";
    let finding = if !lease.is_valid() {
        invalid_lease::RULE.finding("", format!("client-go starts no election with a lease of {times}"), hint)
    } else if lease.duration < short_lease::SHORTEST {
        let message =
            format!("with a lease of {times}, the VIP drops whenever etcd stalls for {} seconds", lease.renew_deadline);
        // 5/3/1 was kube-vip's default until v1.1.
        let severity = if lease.duration < 5 { Severity::Warning } else { Severity::Note };
        short_lease::RULE.finding("", message, hint).severity(severity)
    } else {
        return None;
    };
    Some(finding.span(pod.stated_lease().unwrap_or(&pod.image).span))
}

fn mode(pod: &KubeVip) -> Option<Finding> {
    const MODES: [&str; 4] = ["vip_arp", "bgp_enable", "vip_routingtable", "vip_wireguard"];
    let is_current = pod.version().is_some_and(|version| version.is_at_least(1, 0));
    let severity = if is_current { Severity::Error } else { Severity::Warning };
    let conflict = |message, span| {
        let hint = "Set exactly one of `vip_arp` and `bgp_enable` to \"true\".";
        Some(conflicting_variable::RULE.finding("", message, hint).span(span).severity(severity))
    };
    if let Some(second) = MODES.iter().filter(|mode| pod.is_on(mode)).nth(1) {
        return conflict("this turns on a second mode, which current releases refuse", pod.get(second)?.span);
    }
    if !MODES.iter().any(|mode| pod.may_be_on(mode)) {
        return conflict("this kube-vip has no mode, so nothing announces the VIP", pod.image.span);
    }
    let bgp = pod.get("bgp_enable").filter(|_| pod.is_on("bgp_enable") && pod.more_variables.is_none())?;
    let has = |names: &[&str]| names.iter().any(|name| pod.get(name).is_some());
    if !has(&["bgp_peers", "bgp_peeraddress", "annotation"]) {
        let hint = "Add `{name: bgp_peers, value: \"ADDRESS:AS::false\"}` to its `env`.";
        return Some(
            missing_bgp_peer::RULE.finding("", "BGP has no router to announce the VIP to", hint).span(bgp.span),
        );
    }
    let message = "with no election, a host whose API server is dead goes on announcing the VIP";
    let hint = "Add `{name: vip_leaderelection, value: \"true\"}` to its `env`.";
    let is_blind = !pod.may_be_on("vip_leaderelection") && !has(&["control_plane_health_check_address"]);
    is_blind.then(|| ineffective_bgp::RULE.finding("", message, hint).span(bgp.span))
}
