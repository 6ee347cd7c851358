use crate::findings::examples::{Example, KUBEKEY};
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::model::{Cluster, State};
use crate::spelling::nearest;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "undefined-host",
    severity: RuleSeverity::Error,
    finds: "A name that should be one of the hosts, and is not.",
    breaks: "The host that was meant would be left out, or the cluster would be created on a machine that is not \
        control plane.",
    example: Example::breaking(KUBEKEY, &[("[node2]", "[node3]")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(name) = &cluster.stated.init_host else { return };
    match cluster.host(name) {
        None => findings.add(finding(
            "cluster.initHost",
            "`initHost`",
            &[&**name],
            cluster.control_planes().map(|host| &**host.name),
        )),
        Some(host)
            if (!host.is_control_plane() || host.state != State::Active)
                && !findings.is_invalid(&host.path("roles")) =>
        {
            let message = format!("`initHost` names {name}, which is not an active control-plane host");
            findings.add(RULE.finding(
                "cluster.initHost",
                message,
                "Name the host that will create the cluster, or remove the field if it exists.",
            ));
        }
        Some(_) => {}
    }
}

pub fn finding<'d>(
    path: &str,
    named_by: &str,
    undefined: &[impl AsRef<str>],
    defined: impl Iterator<Item = &'d str>,
) -> Finding {
    /// Searching more names than this for each fault would take too long.
    const MOST_TO_SEARCH: usize = 200;
    let which = if undefined.len() == 1 { "which is not" } else { "which are not" };
    let message = format!(
        "{named_by} names {}, {which} among the hosts",
        names(undefined.iter().map(|name| quoted(name.as_ref())))
    );
    let defined: Vec<_> = defined.take(MOST_TO_SEARCH + 1).collect();
    let hint = match undefined {
        [name] if defined.len() <= MOST_TO_SEARCH => {
            nearest(name.as_ref(), defined).map(|near| format!("Did you mean {}?", quoted(near)))
        }
        _ => None,
    };
    RULE.finding(path, message, hint.unwrap_or("Add each to the hosts, or take it out here.".into()))
        .named(undefined.iter().map(AsRef::as_ref))
}
