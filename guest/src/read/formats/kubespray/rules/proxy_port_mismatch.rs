use crate::findings::examples::Example;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::read::rules::examples::KUBESPRAY;
use crate::syntax::Node;
use crate::values::Port;

pub static RULE: Rule = Rule {
    code: "proxy-port-mismatch",
    severity: RuleSeverity::Warning,
    finds: "A kubespray inventory whose local proxy has another port than the API servers.",
    breaks: "kubespray points kube-proxy at the API servers' port on loopback, where a worker then has nothing \
        listening. fairlead's plan uses the proxy's port throughout, but the next kubespray run undoes that.",
    example: Example::breaking(KUBESPRAY, &[("port: 6443", "port: 8443")]).in_op("check"),
};

pub fn of_ports(proxy_port: &Node, api_port: &Node) -> Option<Finding> {
    let (proxy, api) = proxy_port.parsed::<Port>().zip(api_port.parsed()).filter(|(proxy, api)| proxy != api)?;
    let message = format!("the proxy listens on {proxy}, but kubespray points kube-proxy at port {api} of loopback");
    let hint = "Give `loadbalancer_apiserver_port` the value of `kube_apiserver_port`.";
    Some(RULE.finding("cluster.balancer", message, hint).span(proxy_port.span))
}
