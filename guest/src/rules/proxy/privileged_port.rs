use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Local, OpenPort, Proxy};

pub static RULE: Rule = Rule {
    code: "privileged-port",
    severity: RuleSeverity::Note,
    finds: "A node-local haproxy that must listen on a port below 1024.",
    breaks: "Nothing. Its pod starts as root, with four capabilities, to bind the port; haproxy then serves as user 99.",
    example: Example::breaking(HAPROXY, &[("api.example.org", "api.example.org, port: 443")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let is_in_use =
        |local: &Local| local.tuning.program == Proxy::Haproxy && cluster.local_placement().next().is_some();
    let ports = cluster.local_proxy().filter(is_in_use).into_iter().flat_map(|local| local.open_ports(cluster));
    for OpenPort { what, port, path } in ports.filter(|open| open.port.is_privileged()) {
        let message = format!("haproxy starts as root, so that {what} can have port {port}");
        findings.add(RULE.finding(path, message, "To have no process of it run as root, use a port above 1023."));
    }
}
