use crate::findings::examples::Example;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::read::rules::examples::KUBESPRAY;

const PORT: &str = "loadbalancer_apiserver_port: 6443";

pub static RULE: Rule = Rule {
    code: "older-default-domain",
    severity: RuleSeverity::Note,
    finds: "A kubespray inventory with `loadbalancer_apiserver` and no `apiserver_loadbalancer_domain_name`.",
    breaks: "kubespray dials the address from 2.30 on, and so does fairlead. A cluster that an earlier release set up \
        dials `lb-apiserver.kubernetes.local`.",
    example: Example::both(
        KUBESPRAY,
        &[(PORT, "loadbalancer_apiserver: {address: 192.0.2.10}")],
        &[(
            PORT,
            "loadbalancer_apiserver: {address: 192.0.2.10}\n    apiserver_loadbalancer_domain_name: api.example.org",
        )],
    )
    .in_op("check"),
};

pub fn finding() -> Finding {
    let message = "clients are taken to dial the address; before 2.30, kubespray gave them a name of its own";
    let hint = "If an earlier release set the cluster up, set `apiserver_loadbalancer_domain_name: lb-apiserver.kubernetes.local`.";
    RULE.finding("", message, hint)
}
