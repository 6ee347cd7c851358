//! `render -o capi`: the balancer for machines that Cluster API makes.

use crate::balancers::keepalived::Keepalived;
use crate::balancers::kube_vip::KubeVip;
use crate::balancers::kube_vip::rules::{no_init_host, unknown_version, untranslated_port};
use crate::findings::input::{invalid_value, missing_field, unknown_field};
use crate::findings::{Finding, Findings, Rule};
use crate::model::{Cluster, Entry, VipProtocol};
use crate::ops::cluster::settle;
use crate::policy::{self, severity};
use crate::read::cluster_api::{ClusterApi, Variables};
use crate::read::rules::unchecked_variable;
use crate::request::Options;
use crate::rules::endpoint::{missing_cert_san, port_conflict};
use crate::rules::hosts::has_no_machines_yet;
use crate::rules::vip::{unknown_vip_subnet, vip_outside_subnet};

/// Runs the rules, but for what they would say of the stand-ins for machines and variables. Tells whether the cluster
/// may be rendered.
pub fn check(cluster: &Cluster, input: &ClusterApi, options: &Options, findings: &mut Findings) -> bool {
    if let Some(refusal) = refusal(cluster).or_else(|| lacks_without_machines(cluster, &input.variables)) {
        findings.add(refusal);
        return false;
    }
    policy::check(cluster, findings);
    findings.retain(|finding| !is_beside_the_point(finding, input));
    settle(severity::levels(cluster), options, findings);
    !findings.has_errors()
}

/// A stand-in's files and scripts would suit no machine.
pub fn refuse_files(options: &Options, findings: &mut Findings) {
    if options.bundle == Some(true) {
        let message = "without hosts, or with variables, there are no files for `--out`";
        findings.add(invalid_value::RULE.finding("bundle", message, "Leave it out, and send the output to a file."));
    }
}

fn is_beside_the_point(finding: &Finding, input: &ClusterApi) -> bool {
    let is_of = |rules: &[&Rule]| rules.iter().any(|rule| rule.code == finding.code);
    // Each machine finds out for itself whether it is the first, and the output adds the names that are missing.
    let is_taken_care_of =
        is_of(&[&no_init_host::RULE]) || (is_of(&[&missing_cert_san::RULE]) && finding.path == "cluster.certSANs");
    let is_of_machine =
        finding.path.starts_with("hosts") || is_of(&[&unknown_vip_subnet::RULE, &vip_outside_subnet::RULE]);
    let holds_for_any_value =
        is_of(&[&unchecked_variable::RULE, &unknown_field::RULE, &unknown_version::RULE, &port_conflict::RULE]);
    is_taken_care_of
        || (is_of(&[&untranslated_port::RULE]) && input.variables.is_in("cluster.apiServerPort"))
        || (input.has_no_machines && is_of_machine)
        || (input.variables.is_in(&finding.path) && !holds_for_any_value)
}

fn refusal(cluster: &Cluster) -> Option<Finding> {
    let (path, message, hint) = if !cluster.is_kubeadm() {
        let message = format!("a KubeadmControlPlane does not install {}", cluster.distribution);
        ("cluster.distribution", message, "Use `kubeadm`, or `--out DIR`.")
    } else if cluster.balancer.entry() == Entry::LocalProxy || cluster.placement().any(|host| !host.is_control_plane())
    {
        let message = "this balancer runs on hosts that a KubeadmControlPlane does not make".into();
        ("cluster.balancer.type", message, "Use `kube-vip`, or `keepalived` on the control-plane hosts.")
    } else if cluster.has_proxy_beside {
        let message = "the nodes' own proxies are on machines that a KubeadmControlPlane does not make".into();
        ("cluster.balancer.localProxy", message, "Leave it out here, and `apply` it once the machines run.")
    } else {
        return None;
    };
    Some(invalid_value::RULE.finding(path, message, hint))
}

/// What fairlead would otherwise work out from the hosts, or from the VIP.
fn lacks_without_machines(cluster: &Cluster, variables: &Variables) -> Option<Finding> {
    let has_no_id = cluster.settings::<Keepalived>().is_some_and(|settings| settings.router_id.is_none());
    if has_no_id && variables.is_in(cluster.endpoint.address_path) {
        let message = "the router id is the VIP's last byte unless it is stated, and the VIP is a variable";
        let hint =
            "Set `cluster.balancer.routerId` to a number from 1 to 255 that no other cluster on the segment has.";
        return Some(missing_field::RULE.finding("cluster.balancer.routerId", message, hint));
    }
    let looks_id_up = cluster.settings::<KubeVip>().is_some_and(|it| it.variable("bgp_routerinterface").is_some());
    match cluster.balancer.vip_protocol().filter(|_| has_no_machines_yet(cluster))? {
        VipProtocol::Vrrp { is_unicast: true } => {
            let message = "unicast needs the machines' addresses, which Cluster API has yet to give them";
            Some(invalid_value::RULE.finding("cluster.balancer.unicast", message, "Leave it out, or use `kube-vip`."))
        }
        VipProtocol::Bgp if !looks_id_up => {
            let message = "each machine takes its BGP router id from an interface, and none is named";
            Some(missing_field::RULE.finding(
                "cluster.interface",
                message,
                "Set `cluster.interface` to one with an IPv4 address.",
            ))
        }
        _ => None,
    }
}
