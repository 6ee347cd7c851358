use super::examples::USER_DATA;
use crate::cloud_init::Platform;
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "missing-ssh-key",
    severity: Severity::Error,
    finds: "User data for Exoscale with no SSH key.",
    breaks: "Nobody can log in to the hosts.",
    example: Example::breaking(
        USER_DATA,
        &[("\n      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH", " []")],
    ),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = &cluster.stated.cloud_init else { return };
    const PATH: &str = "cluster.cloudInit.sshAuthorizedKeys";
    let has_none = settings.ssh_authorized_keys.as_ref().is_none_or(Vec::is_empty);
    if settings.platform == Some(Platform::Exoscale) && has_none && !findings.any_spoiled(|path| path.starts_with(PATH))
    {
        findings.add(RULE.finding(
            PATH,
            "the hosts would have no SSH key",
            "Add the line of a `.pub` file to `sshAuthorizedKeys`.",
        ));
    }
}
