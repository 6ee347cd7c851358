use super::USER_DATA;
use crate::document::Platform;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "missing-ssh-key",
    severity: RuleSeverity::Error,
    finds: "User data for Exoscale with no SSH key.",
    breaks: "Nobody can log in to the hosts.",
    example: Example::breaking(
        USER_DATA,
        &[("\n      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH", " []")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = &cluster.stated.cloud_init else { return };
    const PATH: &str = "cluster.cloudInit.sshAuthorizedKeys";
    let has_none = settings.ssh_authorized_keys.as_ref().is_none_or(Vec::is_empty);
    if settings.platform == Some(Platform::Exoscale) && has_none && !findings.any_invalid(|path| path.starts_with(PATH))
    {
        findings.add(RULE.finding(
            PATH,
            "the hosts would have no SSH key",
            "Add the line of a `.pub` file to `sshAuthorizedKeys`.",
        ));
    }
}
