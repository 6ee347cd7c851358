use crate::document::Role;
use crate::findings::examples::Example;
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::read::formats::sip::pool::Pool;
use crate::read::rules::examples::SIP;
use crate::syntax::Span;
use crate::words::{count, names, quoted};

pub static RULE: Rule = Rule {
    code: "not-enough-hosts",
    severity: RuleSeverity::Error,
    finds: "A role of a SIPCluster with too few free hosts that match its selector and differ in its topology key.",
    breaks: "Only part of the cluster would be built, or two members would share a rack.",
    example: Example::breaking(SIP, &[("active: 1", "active: 3")]).in_op("check"),
};

/// `found` is how many hosts the pool got, and `crowded_out` how many more its topology kept out.
pub fn check(pool: &Pool, found: usize, crowded_out: usize, findings: &mut Findings) {
    if found >= pool.size {
        return;
    }
    let message =
        format!("the role `{}` needs {}, but only {found} can be chosen", pool.role, count(pool.size, "host"));
    let hint = match crowded_out {
        0 => "Add hosts that the selector matches, or lower `count`.".into(),
        more => {
            let keys = names(pool.topology_keys.iter().map(|key| quoted(key)));
            format!(
                "Another {more} match, but share a value of {keys} with a chosen one. Add hosts elsewhere, or lower `count`."
            )
        }
    };
    let finding = RULE.finding("hosts", message, hint).span(pool.span);
    findings.add(if found == 0 && pool.role == Role::ControlPlane { finding.invalidates("hosts") } else { finding });
}

pub fn no_hosts(span: Span) -> Finding {
    let hint = "Give the BareMetalHosts and their network-data Secrets beside it.";
    RULE.finding("", "the SIPCluster has no hosts to choose from", hint).span(span)
}
