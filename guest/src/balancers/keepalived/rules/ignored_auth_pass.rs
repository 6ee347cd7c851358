use crate::balancers::keepalived::settings::Keepalived;
use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::input::invalid_value;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::observe::keepalived::AUTH_PASS_LENGTH;
use crate::spelling::spelled_with;

pub static RULE: Rule = Rule {
    code: "ignored-auth-pass",
    severity: RuleSeverity::Warning,
    finds: "A VRRP password of more than 8 characters, or one with version 3 or an IPv6 VIP.",
    breaks: "keepalived uses only the first 8, and VRRP version 3, which IPv6 needs, has no passwords.",
    example: Example::both(
        KEEPALIVED,
        &[("routerId: 77", "routerId: 77, authPass: much-too-long")],
        &[("routerId: 77", "routerId: 77, authPass: eight-ok")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    const PATH: &str = "cluster.balancer.authPass";
    let Some(settings) = cluster.settings::<Keepalived>() else { return };
    let Some(password) = &settings.auth_pass else { return };
    // keepalived's parser gives the other characters meanings of their own, and has no sure way to quote them.
    if !spelled_with(password.reveal(), "-_.:,+=/%^&*", usize::MAX) {
        let hint = "Use only letters, digits and `-_.:,+=/%^&*`.";
        findings.add(invalid_value::RULE.finding(
            PATH,
            "`authPass` holds a character that keepalived would not read as text",
            hint,
        ));
    } else if cluster.vip().is_some_and(|vip| vip.is_ipv6()) {
        findings.add(RULE.finding(
            PATH,
            "VRRP for an IPv6 address has no passwords, so `authPass` is left out",
            "Remove it.",
        ));
    } else if cluster.vip().is_some_and(|vip| settings.vrrp_version(vip) == 3) {
        let hint = "Remove it, or set `vrrpVersion: 2`.";
        findings.add(RULE.finding(PATH, "VRRP version 3 has no passwords, so `authPass` is left out", hint));
    } else if password.reveal().len() > AUTH_PASS_LENGTH {
        findings.add(RULE.finding(
            PATH,
            format!("only the first {AUTH_PASS_LENGTH} characters of `authPass` are used"),
            "Shorten it.",
        ));
    }
}
