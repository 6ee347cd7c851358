use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::state::{Action, Artifact, Step};
use crate::values::HostSet;
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "dropped-step",
    severity: RuleSeverity::Warning,
    finds: "A step that the balancer needs, and that `-o manifests` or `fn` cannot carry, since they give only objects.",
    breaks: "With the objects alone, BareMetalHosts are not released to Cluster API, a provider gets no request, and \
        hosts lack their files.",
    example: Example::both(HOSTED, &[], &[("type: hosted", "type: hosted, labelHosts: false")])
        .in_op("render -o manifests"),
};

/// `wraps_files` tells that the output has the hosts' files too, in ConfigMaps, which says that they are to be delivered.
pub fn check(steps: &[Step], artifacts: &[Artifact], wraps_files: bool, findings: &mut Findings) {
    let is_carried = |id: &str| artifacts.iter().any(|it| it.id == id && it.purpose.holds_objects());
    if !wraps_files && !artifacts.iter().any(|it| it.purpose.holds_objects()) {
        return;
    }
    let is_dropped = |step: &&Step| match &step.action {
        Action::Label { kubeconfig: None, .. } | Action::HttpRequest { .. } => true,
        _ if wraps_files => false,
        Action::WriteFile { artifact, .. } => !is_carried(artifact),
        Action::Label { labels, .. } => labels.values().any(Option::is_some),
        _ => false,
    };
    let dropped: Vec<_> = steps.iter().filter(is_dropped).collect();
    if dropped.is_empty() {
        return;
    }
    let hint = match dropped.iter().all(|step| matches!(step.action, Action::Label { kubeconfig: None, .. })) {
        true => "Use `apply`, or label the BareMetalHosts yourself. If they need no labels, set `labelHosts: false`.",
        false => "Use `apply`, or follow the RUN.md that `--out DIR` writes.",
    };
    let ids = names(dropped.iter().map(|step| format!("`{}`", step.id)));
    let hosts = HostSet::union_of(&dropped.iter().map(|step| step.hosts.clone()).collect::<Vec<_>>());
    let message = format!("this output has only objects, and leaves out what the plan does in {ids}");
    findings.add(RULE.finding("cluster.balancer", message, hint).hosts(hosts.iter()));
}
