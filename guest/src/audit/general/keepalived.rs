//! keepalived's own rules. What they find works, as long as no neighbour has copied the same guide.

use crate::audit::subject::Subject;
use crate::balancers::keepalived::COMMON_ROUTER_ID;
use crate::balancers::keepalived::rules::{default_router_id, ignored_auth_pass};
use crate::findings::{Finding, Rule, Severity};
use crate::observe::keepalived::AUTH_PASS_LENGTH;
use crate::rules::vip::missing_vip;
use crate::syntax::configs::Directive;
use crate::words::quoted;

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    let note = |rule: &Rule, message: String, hint: &str, line: &Directive| {
        rule.finding("", message, hint).span(line.words[0].span()).severity(Severity::Note)
    };
    for instance in &subject.instances {
        let is_common = instance.number("virtual_router_id") == Some(COMMON_ROUTER_ID.into());
        if let Some(line) = instance.block.last("virtual_router_id").filter(|_| is_common && !instance.is_unicast()) {
            let message = format!("the router id is {COMMON_ROUTER_ID}, which a neighbour may well use too");
            let hint = "Nothing to change if no other keepalived on the segment has it.";
            found.push(note(&default_router_id::RULE, message, hint, line));
        }
        if let Some(line) = instance.auth_pass().filter(|line| line.words[1].text.len() > AUTH_PASS_LENGTH) {
            let message = format!("only the first {AUTH_PASS_LENGTH} characters of the password are used");
            found.push(note(
                &ignored_auth_pass::RULE,
                message,
                "Nothing to change, but do not rely on the rest.",
                line,
            ));
        }
        let lists = ["virtual_ipaddress", "virtual_ipaddress_excluded", "virtual_routes", "no_virtual_ipaddress"];
        if lists.iter().all(|name| instance.block.last(name).is_none()) && !instance.config.is_incomplete() {
            let message = format!("{} holds no address", quoted(instance.name()));
            let finding = missing_vip::RULE.finding("", message, "Add a block `virtual_ipaddress` with the VIP in it.");
            // Its `notify` scripts may move a provider's address instead.
            found.push(finding.span(instance.block.span()).severity(Severity::Warning));
        }
    }
}
