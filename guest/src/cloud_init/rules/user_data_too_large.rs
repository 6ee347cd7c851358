use super::USER_DATA;
use crate::document::{CloudInit, Platform};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::state::Artifact;
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "user-data-too-large",
    severity: RuleSeverity::Error,
    finds: "User data that is longer than its platform takes.",
    breaks: "The instance is refused.",
    example: Example::breaking(
        USER_DATA,
        &[("", "templates:\n  user-data.yaml: |\n    #cloud-config\n    final_message: {{ 'x' * 30000 }}\n")],
    ),
};

/// The most bytes that fit, before any encoding.
pub fn room(settings: &CloudInit) -> Option<usize> {
    let in_base64 = |characters: usize| characters / 4 * 3;
    match settings.platform? {
        // The API takes 32768 characters, and its Terraform provider one fewer.
        Platform::Exoscale => Some(in_base64(32_767)),
        Platform::DigitalOcean => Some(64 << 10),
        Platform::Ec2 => Some(16 << 10),
        Platform::OpenStack => Some(in_base64(65_535)),
        Platform::Generic => None,
    }
}

pub fn check(settings: &CloudInit, user_data: &[Artifact], findings: &mut Findings) {
    let Some((platform, limit)) = settings.platform.zip(room(settings)) else { return };
    for Artifact { hosts, content, .. } in user_data.iter().filter(|artifact| artifact.content.len() > limit) {
        let message = format!(
            "the user data of {} has {} bytes, and {platform} takes {limit}",
            names(hosts.iter()),
            content.len()
        );
        let hint = "Shorten the keys or your templates. Or set `platform: generic`, and compress the whole user data with gzip, as Terraform's `base64gzip` does.";
        findings.add(RULE.finding("cluster.cloudInit", message, hint).hosts(hosts.iter()));
    }
}
