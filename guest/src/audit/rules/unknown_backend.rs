use super::examples::{DESCRIBED, manifest};
use super::not_audited;
use crate::audit::backends;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unknown-backend",
    severity: RuleSeverity::Warning,
    finds: "A server in a running proxy that is no control-plane host in the cluster's description.",
    breaks: "If it is gone, connections may wait for it. If another machine gets its address, that one gets the API's \
        requests.",
    example: manifest(DESCRIBED, &[("", "      server cp-3 192.0.2.13:6443 check\n")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    let Some(cluster) = subject.cluster else { return };
    for api in &subject.apis {
        let comparison = backends::compare(api, cluster);
        for backend in comparison.gone {
            let message = format!("{} is none of the cluster's control-plane hosts", quoted(&backend.host));
            let hint = "Remove this line, or add the host to the cluster's description.";
            found.push(RULE.finding("", message, hint).span(backend.span));
        }
        for backend in comparison.unclear {
            let message = format!(
                "{} could not be matched with a host, so the backends were not all compared",
                quoted(&backend.host)
            );
            let hint = "Give each host its address, or name it as the proxy does.";
            found.push(not_audited::note(message, hint, backend.span));
        }
    }
}
