use crate::document::Role;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::formats::sip::machine::{Machine, Tenant, role};
use crate::read::rules::examples::SIP;
use crate::syntax::{Entry, Node};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "overwritten-network-data",
    severity: RuleSeverity::LowerableError,
    finds: "A `Metal3DataTemplate` with network data, for machines that may be made of the backends.",
    breaks: "Cluster API replaces a BareMetalHost's own network data when it claims the host. The balancer would dial \
        addresses that the host never gets.",
    example: Example::breaking(
        SIP,
        &[(
            "",
            "---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: Metal3DataTemplate
metadata: {name: control-plane}
spec:
  networkData: {networks: {ipv4: [{id: oam, link: eno1, ipAddressFromIPPool: pool}]}}
",
        )],
    ),
};

pub struct Templates<'t, 'a> {
    pub data: Vec<&'t Node<'a>>,
    pub machines: Vec<&'t Node<'a>>,
}

/// A backend is a machine, and whether it is for the control plane.
pub fn check(templates: &Templates, tenant: Tenant, backends: &[(&Machine, bool)], findings: &mut Findings) {
    let is_here = |object: &Node| object.at("metadata.namespace").str().is_none_or(|name| name == tenant.namespace);
    for data in templates.data.iter().filter(|data| is_here(data)) {
        let (name, network) = (data.at("metadata.name").str(), data.get("spec").entry("networkData"));
        let is_ours = data.at("spec.clusterName").str().is_none_or(|cluster| cluster == tenant.name);
        let Some(network) = network.filter(|network| is_ours && network.node.is_map()) else { continue };
        let specs = templates.machines.iter().filter(|it| is_here(it)).map(|it| it.at("spec.template.spec"));
        let mut users = specs.filter(|spec| spec.at("dataTemplate.name").str() == name).peekable();
        let may_take_backend = |spec: &Node| backends.iter().any(|backend| may_select(spec, *backend));
        if users.peek().is_none() || users.any(may_take_backend) {
            let message =
                format!("the data template {} replaces the backends' network data", quoted(name.unwrap_or_default()));
            let hint = "Remove its `networkData`, so that each host keeps the addresses in its own Secret.";
            findings.add(RULE.finding("hosts", message, hint).span(network.key_span));
        }
    }
}

/// SIP's own labels may be yet to come.
fn may_select(spec: &Node, (machine, is_server): (&Machine, bool)) -> bool {
    spec.at("hostSelector.matchLabels").entries().iter().all(|Entry { key, node, .. }| match &**key {
        "sip.airshipit.org/node-type" => {
            node.str().and_then(role).is_none_or(|role| (role == Role::ControlPlane) == is_server)
        }
        key => key.starts_with("sip.airshipit.org/") || machine.label(key) == node.str(),
    })
}
