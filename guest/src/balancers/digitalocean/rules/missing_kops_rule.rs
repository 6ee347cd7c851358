use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field, has_readable_rules};
use crate::balancers::digitalocean::wanted::KOPS_PORT;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "missing-kops-rule",
    severity: RuleSeverity::LowerableError,
    finds: "A balancer with kops's droplet tag and no rule for port 3988.",
    breaks: "kops's nodes bootstrap through kops-controller on that port, so new ones cannot join.",
    example: Example::both(
        EMPTY_ACCOUNT,
        &[
            ("prod-control-plane\n", "KubernetesCluster-Master:prod\n"),
            ("fra1\n", "fra1\n    forwardingRules: [{entryProtocol: https, entryPort: 443}]\n"),
        ],
        &[
            ("prod-control-plane\n", "KubernetesCluster-Master:prod\n"),
            (
                "fra1\n",
                "fra1\n    forwardingRules:\n      - {entryProtocol: https, entryPort: 443}\n      - {entryProtocol: https, entryPort: 3988}\n",
            ),
        ],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let has_rule = balancer.forwards(cluster).iter().any(|rule| rule.entry_port == KOPS_PORT);
    if balancer.is_for_kops() && !has_rule && has_readable_rules(balancer, findings) {
        let message = format!("the tag is kops's, but no rule forwards kops-controller's port {KOPS_PORT}");
        let hint = format!(
            "If kops runs this cluster, list `{{entryProtocol: https, entryPort: {KOPS_PORT}}}` in `forwardingRules`, beside the API's rule."
        );
        findings.add(RULE.finding(field("forwardingRules"), message, hint));
    }
}
