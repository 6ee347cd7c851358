use super::examples::CLUSTER_API;
use crate::findings::examples::Example;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::Span;
use crate::words::{count, quoted, some_of};

pub static RULE: Rule = Rule {
    code: "replaced-bootstrap",
    severity: RuleSeverity::Note,
    finds: "The files and commands that `-o capi` or `fn` takes out of a control plane, because they serve only the \
        kube-vip that was there.",
    breaks: "Nothing: fairlead's own take their place.",
    example: Example::breaking(
        CLUSTER_API,
        &[("swapoff -a", "sed -i s/admin.conf/super-admin.conf/ /etc/kubernetes/manifests/kube-vip.yaml")],
    )
    .in_op("render -o capi"),
};

/// Each thing that is taken out has a path, unless it is a command.
pub fn finding<'p>(taken: impl Iterator<Item = (Option<&'p str>, Span)>) -> Option<Finding> {
    let taken: Vec<_> = taken.collect();
    let mut parts: Vec<_> = taken.iter().filter_map(|(path, _)| path.map(quoted)).collect();
    let commands = taken.len() - parts.len();
    parts.extend((commands > 0).then(|| count(commands, "command")));
    let message = format!("the old kube-vip is taken out: {}", some_of(parts, 8));
    Some(RULE.finding("", message, "Compare the output with the input to see them.").span(taken.first()?.1))
}
