use super::examples::KUBESPRAY;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    code: "refused-probes",
    severity: RuleSeverity::Warning,
    finds: "An installer's setting that starts kubeadm's API servers with `--anonymous-auth=false`.",
    breaks: "kubelet probes them without credentials, gets 401, and restarts them every few minutes.",
    example: Example::breaking(KUBESPRAY, &[("  vars:\n", "  vars:\n    kube_api_anonymous_auth: false\n")])
        .in_op("check"),
};

pub fn check(anonymous_auth: &Node, findings: &mut Findings) {
    if anonymous_auth.parsed() == Some(false) {
        let message = "without anonymous requests, kubelet's own probes of the API servers get 401";
        let hint =
            "Remove this. From Kubernetes 1.32, an AuthenticationConfiguration can limit them to the health paths.";
        findings.add(RULE.finding("cluster.anonymousAuth", message, hint).span(anonymous_auth.span));
    }
}
