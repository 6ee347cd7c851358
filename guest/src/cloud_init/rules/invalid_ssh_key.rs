use super::USER_DATA;
use crate::cloud_init::ssh_key::{self, Fault};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "invalid-ssh-key",
    severity: RuleSeverity::Error,
    finds: "An authorised key that is not one whole public key.",
    breaks: "cloud-init checks only the first word, so the host boots and nobody can log in. A private key could be read by anything on the host.",
    example: Example::breaking(
        USER_DATA,
        &[("AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH", "put-your-key-here")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = &cluster.stated.cloud_init else { return };
    for (index, key) in settings.ssh_authorized_keys.iter().flatten().enumerate() {
        let Err(fault) = ssh_key::check(key) else { continue };
        let message = match fault {
            Fault::Private => "this is a private key",
            Fault::SeveralLines => "this key is not on one line",
            Fault::UnknownType => "this key does not start with a type such as `ssh-ed25519`",
            Fault::NotBase64 => "what follows this key's type is not a key in base64",
            Fault::OtherType => "this key's body is of another type than its first word",
            Fault::Damaged => "this key's body is cut short or damaged",
        };
        let hint = match fault {
            Fault::Private => {
                "Paste the `.pub` file's line instead, and replace the key if others have seen this file."
            }
            _ => "Paste the whole line of a `.pub` file, one key to an item.",
        };
        findings.add(RULE.finding(format_args!("cluster.cloudInit.sshAuthorizedKeys[{index}]"), message, hint));
    }
}
