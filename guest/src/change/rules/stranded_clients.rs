use crate::findings::examples::{Example, KUBEKEY};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::state::Interruption;
use crate::state::installed::Client;
use crate::values::HostSet;

pub static RULE: Rule = Rule {
    code: "stranded-clients",
    severity: RuleSeverity::LowerableError,
    finds: "A removal that cannot repoint the nodes first, because no control-plane host with a usable address \
        stays.",
    breaks: "Their kubelets lose the API when the balancer goes. That is harmless only if the cluster is being \
        taken down.",
    example: Example::breaking(KUBEKEY, &[(", address: 192.0.2.11, internalAddress: 192.0.2.11", "")]).in_op("remove"),
};

pub fn finding() -> Finding {
    let message =
        "the nodes are not repointed before their balancer goes: no remaining control-plane host has a usable address";
    RULE.finding(
        "hosts",
        message,
        "Give an active control-plane host its `address`. If the cluster is being taken down, add `--teardown`.",
    )
}

pub fn interruption(hosts: HostSet, step: &str) -> Interruption {
    let clients = vec![Client::Kubelet, Client::KubeProxy, Client::NetworkPlugin, Client::Admin];
    let why = "The balancer goes, and no server has an address that they could dial instead.";
    Interruption { clients, hosts, step: step.into(), why: why.into() }
}
