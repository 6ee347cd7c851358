use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::syntax::{Node, Span};

const INVENTORY: &str = "\
k3s_cluster:
  children:
    server:
      hosts: {192.0.2.11: null, 192.0.2.12: null, 192.0.2.13: null}
  vars:
    api_endpoint: 192.0.2.10
";

pub static RULE: Rule = Rule {
    code: "no-fixed-endpoint",
    severity: RuleSeverity::Warning,
    finds: "A k3s or RKE2 inventory with several servers, whose nodes join through one of them.",
    breaks: "While that server is down, no node can join, and the kubeconfig that the playbook hands out is of no use.",
    example: Example::breaking(INVENTORY, &[("192.0.2.10", "192.0.2.11")]).in_op("check"),
};

pub fn check(servers: &[Node], variable: &str, span: Span, findings: &mut Findings) {
    if let [first, _, ..] = servers {
        let message = "nodes join through one server, and not through an address that outlives it";
        let hint = format!("Set `{variable}` to a VIP, or to a balancer's address.");
        findings.add(RULE.finding("cluster.balancer.type", message, hint).span(span.or(first.span)));
    }
}
