use super::USER_DATA;
use crate::document::Platform;
use crate::findings::examples::Example;
use crate::findings::input::missing_field;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "disk-size-out-of-range",
    severity: RuleSeverity::Error,
    finds: "Partitions that add up to a disk that Exoscale does not offer.",
    breaks: "The instance is refused.",
    example: Example::breaking(USER_DATA, &[("rootGiB: 50", "rootGiB: 8")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = &cluster.stated.cloud_init else { return };
    const SMALLEST: u32 = 10;
    const LARGEST: u32 = 51_200;
    for (host, disk) in cluster.members().filter_map(|host| Some((host, host.stated.disk.as_ref()?))) {
        let extra: u32 = disk.extra_gib().iter().sum();
        let is_readable =
            || ["disk.nodeLocalGiB", "disk.cephGiB"].iter().all(|size| !findings.is_invalid(&host.path(size)));
        let finding = match disk.root_gib.map(|root| root.0 + extra) {
            None if extra > 0 => {
                let message = format!("{} has partitions after the root, but no `rootGiB`", host.name);
                missing_field::RULE.finding(
                    host.path("disk.rootGiB"),
                    message,
                    "Say where the root ends, such as `rootGiB: 50`.",
                )
            }
            Some(total)
                if settings.platform == Some(Platform::Exoscale)
                    && !(SMALLEST..=LARGEST).contains(&total)
                    && is_readable() =>
            {
                let message = format!("{}'s partitions add up to {total} GiB", host.name);
                RULE.finding(host.path("disk"), message, format!("Make the sum {SMALLEST} to {LARGEST} GiB."))
            }
            _ => continue,
        };
        findings.add(finding.host(host.name));
    }
}
