use crate::cloud_init::booted;
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "unused-disk",
    severity: Severity::Warning,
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
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster.stated.cloud_init.is_some() || findings.is_spoiled("cluster.cloudInit") {
        return;
    }
    let divided: Vec<_> = booted(cluster)
        .filter(|host| host.stated.disk.as_ref().is_some_and(|disk| disk.extra_gib() != [0, 0]))
        .collect();
    if let Some(first) = divided.first() {
        let message = format!("nothing makes the partitions of {}", names(divided.iter().map(|host| host.name)));
        findings.add(
            RULE.finding(first.path("disk"), message, "Add `cloudInit: {}` to `cluster`, or remove `disk`.")
                .host(first.name),
        );
    }
}
