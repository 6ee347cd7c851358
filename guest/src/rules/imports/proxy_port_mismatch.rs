use super::examples::KUBESPRAY;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;
use crate::values::Port;

pub static RULE: Rule = Rule {
    code: "proxy-port-mismatch",
    severity: Severity::Warning,
    finds: "A kubespray inventory whose local proxy has another port than the API servers.",
    breaks: "kubespray points kube-proxy at the API servers' port on loopback, where a worker then has nothing \
        listening. fairlead's plan uses the proxy's port throughout, but the next kubespray run undoes that.",
    example: Example::breaking(KUBESPRAY, &[("port: 6443", "port: 8443")]).in_op("check"),
    check: None,
};

pub fn finding(proxy: Port, api: Port) -> Finding {
    let message = format!("the proxy listens on {proxy}, but kubespray points kube-proxy at port {api} of loopback");
    RULE.finding("cluster.balancer", message, "Give `loadbalancer_apiserver_port` the value of `kube_apiserver_port`.")
}
