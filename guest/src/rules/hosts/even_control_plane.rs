use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Role, State, names_of};

pub static RULE: Rule = Rule {
    code: "even-control-plane",
    severity: RuleSeverity::Warning,
    finds: "An even number of etcd members: the hosts with the role `etcd`, or else the control-plane hosts. \
        `cluster.externalEtcd` says that it is neither.",
    breaks: "etcd needs a majority, so the last member adds a machine that can fail and no tolerance for failure.",
    example: Example::breaking(HAPROXY, &[("  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}\n", "")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if super::may_be_miscounted(findings) {
        return;
    }
    let etcd_hosts =
        names_of(cluster.present().filter(|host| host.roles.has(Role::Etcd) && host.state == State::Active));
    let servers = || names_of(cluster.active_control_planes().filter(|host| host.stated.standby != Some(true)));
    let (members, role) = if etcd_hosts.is_empty() { (servers(), "control-plane") } else { (etcd_hosts, "etcd") };
    let number = members.len();
    if number > 0 && number.is_multiple_of(2) && cluster.stated.external_etcd != Some(true) {
        let message = format!("etcd needs a majority, so {number} {role} hosts are no safer than {}", number - 1);
        findings.add(
            RULE.finding(
                "hosts",
                message,
                format!("Use {} of them, unless this is a step in replacing one.", number + 1),
            )
            .hosts(members.iter()),
        );
    }
}
