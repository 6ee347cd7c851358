use std::collections::HashSet;
use std::net::IpAddr;

use super::examples::manifest;
use crate::audit::listener::Detail;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::values::Scalar;

pub static RULE: Rule = Rule {
    code: "bound-to-vip",
    severity: RuleSeverity::Note,
    finds: "A proxy that binds keepalived's VIP itself.",
    breaks: "On a host that does not hold the VIP, the proxy starts only if `ip_nonlocal_bind` is set, which its \
        config does not show.",
    example: manifest(
        "kind: ConfigMap\ndata:\n  keepalived.conf: |\n    vrrp_instance api {\n      virtual_router_id 77\n      virtual_ipaddress {\n        192.0.2.10\n      }\n    }\n  haproxy.cfg: |\n    listen api\n      bind :8443\n      server cp-1 192.0.2.11:6443\n",
        &[("bind :8443", "bind 192.0.2.10:8443")],
        &[],
    ),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    let vips: HashSet<_> = subject.vips().iter().map(|vip| vip.address.ip).collect();
    for api in &subject.apis {
        let is_transparent = matches!(&api.detail, Detail::Haproxy(route) if route.front.binds().any(|it| it.line.has_argument("transparent")));
        for socket in api.sockets.iter().filter(|_| !is_transparent) {
            let Some(vip) = IpAddr::parse(&socket.address).filter(|address| vips.contains(address)) else { continue };
            let setting = if vip.is_ipv4() { "net.ipv4.ip_nonlocal_bind" } else { "net.ipv6.ip_nonlocal_bind" };
            let message =
                format!("{} binds the VIP, so on a standby host it starts only with `{setting}=1`", api.config.program);
            found.push(
                RULE.finding("", message, "Set that on each host, or leave the address out and keep the port.")
                    .span(socket.span),
            );
        }
    }
}
