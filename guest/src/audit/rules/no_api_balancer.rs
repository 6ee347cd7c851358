use super::examples::{HAPROXY, config};
use crate::audit::running::{Config, Program};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};

pub static RULE: Rule = Rule {
    code: "no-api-balancer",
    severity: RuleSeverity::Warning,
    finds: "A config that has nothing in it for the Kubernetes API. A kube-vip for Services alone gets a note.",
    breaks: "Nothing in it was judged, so the lack of other findings says nothing about the API.",
    example: config(
        HAPROXY,
        &[("api\n    bind :8443", "ingress\n    bind :443"), (":6443", ":30443"), (":6443", ":30443")],
        &[],
    ),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for config in &subject.running.configs {
        // Beside one that has the API, another config of the same program is plainly for something else.
        let is_its = |other: &Config| other.program == config.program;
        let listeners = subject.apis.iter().chain(subject.ambiguous.iter().flatten());
        let mut parts = listeners.map(|it| it.config).chain(subject.instances.iter().map(|it| it.config));
        if parts.any(is_its) || subject.too_large.iter().copied().any(is_its) {
            continue;
        }
        let (what, hint) = match config.program {
            Program::Keepalived => ("no `vrrp_instance`", "Give the file that has it too."),
            _ => (
                "no TCP listener that leads to API servers",
                "If it has one, name its port, as in `--set cluster.endpoint.port=443`.",
            ),
        };
        let message = format!("this config of {} has {what}, so nothing in it was judged", config.program);
        found.push(RULE.finding("", message, hint).span(config.span));
    }
    for pod in subject.running.kube_vips.iter().filter(|pod| !pod.serves_api()) {
        let (message, severity) = match pod.may_be_on("svc_enable") {
            true => ("this kube-vip serves Services only: it is no balancer for the API", Severity::Note),
            false => {
                ("this kube-vip has neither `cp_enable` nor `svc_enable`, so it holds no address", Severity::Warning)
            }
        };
        let hint = "If it is meant to hold the API's address, add `{name: cp_enable, value: \"true\"}` to its `env`.";
        found.push(RULE.finding("", message, hint).span(pod.image.span).severity(severity));
    }
}
