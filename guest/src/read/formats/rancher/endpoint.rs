//! The address or name through which a playbook has its nodes join.

use std::net::IpAddr;

use super::rules::no_fixed_endpoint;
use crate::findings::Findings;
use crate::read::fields::section;
use crate::read::inventory::Variables;
use crate::syntax::Node;

/// The first of `names` that is set, as an endpoint. Nothing if nodes join through one of the `servers`.
pub fn fixed<'a>(
    variables: &mut Variables<'_, 'a>,
    names: &[&str],
    servers: &[Node],
    findings: &mut Findings,
) -> Node<'a> {
    let stated = names.iter().find_map(|name| Some((*name, variables.written(name).filter(|it| !it.is_blank())?)));
    // The samples look the first server up in `groups`.
    let is_lookup = stated.is_some_and(|(_, written)| written.str().is_some_and(|text| text.contains("groups[")));
    let value = stated.filter(|_| !is_lookup).map(|(name, _)| variables.get(name)).unwrap_or_default();
    let is_server =
        |text| servers.iter().any(|host| ["name", "address", "address6"].iter().any(|key| host.get(key).is(text)));
    if value.str().is_none_or(is_server) {
        let span = stated.map(|(_, written)| written.span).unwrap_or_default();
        no_fixed_endpoint::check(servers, names[0], span, findings);
        return Node::default();
    }
    let (key, span) = (if value.parsed::<IpAddr>().is_some() { "address" } else { "domain" }, value.span);
    section([(key, value)], span)
}

/// A balancer that something else has set up at an endpoint.
pub fn external<'a>(endpoint: &Node) -> Node<'a> {
    let kind = endpoint.is_map().then(|| Node::text("external", endpoint.span));
    section([("type", kind.unwrap_or_default())], endpoint.span)
}
