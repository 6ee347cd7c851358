use crate::change::planner::Refusal;
use crate::change::proof::{Fault, Invariant};
use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::state::Installed;

pub static RULE: Rule = Rule {
    code: "unsafe-change",
    severity: RuleSeverity::Error,
    finds: "A change for which there is no plan that is proved to keep the API up.",
    breaks: "A client would lose the API, two hosts would hold the VIP, a step could never pass, or the old balancer \
        would be left behind. The message says which, and the hint gives smaller changes that lead to the same end.",
    example: Example::both(
        HAPROXY,
        &[("cluster:\n", "cluster:\n  distribution: k3s\n")],
        &[("type: haproxy", "type: nginx")],
    )
    .in_op("diff"),
};

const REACH: &str = "every client reaches an API server";

pub fn of_other_distribution() -> Finding {
    of_refusal(&Refusal::OtherDistribution)
}

pub fn of_refusal(refusal: &Refusal) -> Finding {
    let moved;
    let (path, what, hint) = match refusal {
        Refusal::OtherPodFolder(folder) => {
            moved = format!("the balancer's pods are in {folder}, and kubelet looks in only one folder");
            let hint = "State the folder that kubelet uses now. To change that, move the balancer's manifests with \
                kubelet's others, and then plan from the hosts as they are.";
            ("cluster.staticPodDir", &*moved, hint)
        }
        Refusal::NoAnchor => (
            "hosts",
            "the clients must dial an API server while the balancer changes, and no old server has a usable address",
            "First give the control-plane hosts their `address`, in the old input too. Then make this change.",
        ),
        Refusal::OnlyServerMoves => (
            "hosts",
            "the only API server would be gone while it moves",
            "First add a second control-plane host. Then make this change, and then retire that host if you wish.",
        ),
        Refusal::OtherDistribution => (
            "cluster.distribution",
            "a running cluster cannot change its distribution",
            "Run `remove --teardown` on the old input, and `render` on the new one.",
        ),
        Refusal::NoEndpoint => (
            "cluster.endpoint",
            "the new balancer has neither an address nor a domain for the clients to move to",
            "State `endpoint.address` or `endpoint.domain`. To leave the nodes with no balancer, use `remove`.",
        ),
    };
    RULE.finding(path, format!("no plan can keep it true that {REACH}: {what}"), hint)
}

pub fn of_fault(fault: &Fault, from: &Installed, to: &Installed) -> Finding {
    RULE.finding(
        "cluster",
        format!("no plan was found that keeps it true {}", broken(fault)),
        smaller_changes(from, to),
    )
    .hosts(fault.hosts.iter())
}

pub fn of_first_boot(fault: &Fault) -> Finding {
    let message = format!("with machines that boot in any order, it does not stay true {}", broken(fault));
    let hint = "Leave `cloudInit` out, and set the hosts up with `apply`, which takes them in order.";
    RULE.finding("cluster.cloudInit", message, hint).hosts(fault.hosts.iter())
}

fn broken(fault: &Fault) -> String {
    let invariant = match fault.invariant {
        Invariant::Reach => REACH,
        Invariant::OneHolder => "the VIP has exactly one holder",
        Invariant::Progress => "every guard and every wait can pass",
        Invariant::End => "the end is what a fresh install gives",
    };
    let when = if fault.step.is_empty() { "at the end".into() } else { format!("at `{}`", fault.step) };
    format!("that {invariant}: {when}, {}", fault.what)
}

fn smaller_changes(from: &Installed, to: &Installed) -> String {
    let (old, new) = (&from.cluster, &to.cluster);
    let keeps_holder =
        new.vip().is_none() || to.programs().any(|program| !program.is_doubtful && !program.claims.is_empty());
    let parts = [
        (!old.hosts().covers(&new.hosts()), "add the new hosts"),
        (!keeps_holder, "make another host able to hold the VIP"),
        (
            new.servers
                .iter()
                .any(|new| old.server(&new.host).is_none_or(|old| !old.is_same_as(new)) && old.nodes.has(&new.host)),
            "change one server at a time",
        ),
        (old.entrance != new.entrance, "change the balancer and the endpoint"),
        (!new.hosts().covers(&old.hosts()), "take the old hosts out"),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|(applies, _)| *applies).map(|(_, part)| part).collect();
    match parts[..] {
        [_, _, ..] => format!("Make it as smaller changes, in this order: {}.", parts.join("; ")),
        _ => {
            "Run `remove` on the old input, which points the nodes at an API server. Then `render` the new one.".into()
        }
    }
}
