use crate::findings::examples::{Example, KUBEKEY};
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::syntax::Node;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "ambiguous-address",
    severity: RuleSeverity::Warning,
    finds: "An imported control-plane host whose SSH address differs from its internal one, or is all that is \
        known.",
    breaks: "API traffic could go over the wrong network, such as a public one behind NAT.",
    example: Example::breaking(KUBEKEY, &[("address: 192.0.2.11", "address: 203.0.113.11")]),
};

/// For KubeKey's control-plane hosts, each with its name, its `address` and its `internalAddress`.
pub fn check_pairs(hosts: &[[&Node; 3]], findings: &mut Findings) {
    let differs = |[_, ssh, internal]: &&[&Node; 3]| match (ssh.str(), internal.str()) {
        (Some(ssh), Some(internal)) => ssh != internal && !internal.split(',').any(|address| address.trim() == ssh),
        _ => false,
    };
    let Some([_, _, internal]) = hosts.iter().find(differs) else { return };
    let differing = hosts.iter().filter(differs).filter_map(|[name, ..]| name.str());
    let hosts = names(differing.clone().map(quoted));
    let message = format!(
        "`address` and `internalAddress` differ on {hosts}: KubeKey balances over the first, fairlead over the second"
    );
    let hint = "Nothing to change if the nodes reach each other at `internalAddress`; otherwise correct it.";
    findings.add(RULE.finding("hosts", message, hint).span(internal.span).named(differing));
}

/// For control-plane hosts that lack `variable`. `remark` ends the message.
pub fn only_ssh<'n>(hosts: impl Iterator<Item = &'n str>, variable: &str, remark: &str) -> Finding {
    let hosts: Vec<_> = hosts.collect();
    let message = format!("only the SSH address is known for {}{remark}", names(hosts.iter().copied().map(quoted)));
    RULE.finding("", message, format!("Add `{variable}`, with the address at which the other nodes reach the host."))
        .named(hosts)
}
