use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::state::Artifact;
use crate::syntax::{self, Budget, Span};

pub static RULE: Rule = Rule {
    code: "exposed-secret",
    severity: RuleSeverity::Warning,
    finds: "A template of yours that writes a password into a Kubernetes object other than a Secret.",
    breaks: "Whoever may read that kind of object can read the password.",
    example: Example::breaking(
        HOSTED,
        &[(
            "",
            "templates:\n  hosted-workload.yaml: |\n    {% extends \"hosted-workload.yaml\" %}\n    {% block container %}\n              env: [{name: API_TOKEN, value: not-for-everybody}]\n    {% endblock %}\n",
        )],
    ),
};

pub fn check(artifacts: &[Artifact], findings: &mut Findings) {
    for artifact in artifacts.iter().filter(|artifact| artifact.secret && artifact.purpose.holds_objects()) {
        let objects = syntax::parse(&artifact.content, Span::NONE, &mut Budget::default()).unwrap_or_default();
        if objects.iter().all(|object| !object.get("kind").is("Secret")) {
            let message = format!("`{}` holds a password, and is not a Secret", artifact.id);
            let hint = "Put the password in a Secret, and refer to that in the template.";
            findings.add(RULE.finding("templates", message, hint));
        }
    }
}
