use super::examples::{KUBE_VIP, manifest};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "always-pulled-image",
    severity: RuleSeverity::Warning,
    finds: "A kube-vip whose image is pulled at every start: by `imagePullPolicy: Always`, or by having no tag or \
        `latest`.",
    breaks: "kube-vip restarts whenever it loses the election. While the registry cannot be reached, it then stays \
        down.",
    example: manifest(KUBE_VIP, &[("      env:", "      imagePullPolicy: Always\n      env:")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for pod in subject.kube_vips() {
        let floats =
            !pod.image.is_unknown() && !pod.image.text.contains('@') && pod.tag().is_none_or(|tag| tag == "latest");
        let span = match &pod.pull_policy {
            Some(policy) if policy.text == "Always" => policy.span,
            None if floats => pod.image.span,
            _ => continue,
        };
        let message = "the image is pulled at every start, so a restart needs the registry";
        found.push(RULE.finding("", message, "Write `imagePullPolicy: IfNotPresent` in this container.").span(span));
    }
}
