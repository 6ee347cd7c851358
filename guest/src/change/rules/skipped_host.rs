use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "skipped-host",
    severity: RuleSeverity::Warning,
    finds: "A host that `apply` goes on without.",
    breaks: "It keeps whatever it has. The plan relies on nothing that it does, and does not keep its clients working. If \
        it comes back with the old balancer, it may claim the VIP beside the new holder.",
    example: Example::breaking(HAPROXY, &[("hosts:\n", "observed: {skipped: [cp-2]}\nhosts:\n")]).in_op("plan"),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let hosts = cluster.document.skipped_hosts();
    if !hosts.is_empty() {
        let hint = "Keep it off the network until it is wiped, or apply again without `--skip-host` once it answers.";
        let path = cluster.host(&hosts[0]).map_or_else(|| "observed.skipped".into(), |host| host.path("name"));
        findings
            .add(RULE.finding(path, format!("nothing is done on {}", names(hosts.iter())), hint).hosts(hosts.iter()));
    }
}
