use crate::document::LATEST_REVISION;
use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "retired-revision",
    severity: RuleSeverity::Error,
    finds: "A document that pins a revision of the output that this release does not render. For `check`, this is a \
        note.",
    breaks: "Rendering it would give other files than those that were reviewed, and restart pods by surprise.",
    example: Example::both(
        HAPROXY,
        &[("cluster:\n", "cluster:\n  revision: 1\n")],
        &[("cluster:\n", "cluster:\n  revision: 2\n")],
    ),
};

pub fn finding(cluster: &Cluster) -> Option<Finding> {
    let pinned = cluster.stated.revision.filter(|pinned| pinned.0 != LATEST_REVISION)?;
    let message = format!("the document pins revision {pinned}, and this release renders only {LATEST_REVISION}");
    let hint = "Do not just change the number: convert it with `kubectl fairlead import OLD > NEW`, which keeps the old \
        defaults. CHANGELOG.md has the steps of an upgrade.";
    Some(RULE.finding("cluster.revision", message, hint))
}
