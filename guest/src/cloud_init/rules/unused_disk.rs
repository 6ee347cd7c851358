use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "unused-disk",
    severity: RuleSeverity::Warning,
    finds: "A `disk` that asks for partitions, in a cluster without `cloudInit`.",
    breaks: "Only user data makes partitions, so the host gets none.",
    example: Example::both(
        HAPROXY,
        &[("roles: [worker]", "roles: [worker], disk: {rootGiB: 50, cephGiB: 100}")],
        &[
            ("roles: [worker]", "roles: [worker], disk: {rootGiB: 50, cephGiB: 100}"),
            ("hosts:", "  cloudInit: {}\nhosts:"),
        ],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster.stated.cloud_init.is_some() || findings.is_invalid("cluster.cloudInit") {
        return;
    }
    let divided: Vec<_> = cluster
        .members()
        .filter(|host| host.stated.disk.as_ref().is_some_and(|disk| disk.extra_gib() != [0, 0]))
        .collect();
    if let Some(first) = divided.first() {
        let message = format!("nothing makes the partitions of {}", names(divided.iter().map(|host| host.name)));
        findings.add(
            RULE.finding(first.path("disk"), message, "Add `cloudInit: {}` to `cluster`, or remove `disk`.")
                .hosts(divided.iter().map(|host| host.name)),
        );
    }
}
