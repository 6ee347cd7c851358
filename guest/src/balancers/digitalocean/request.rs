//! The bodies of requests, and what calls for one.

use serde_json::{Map, Value as Json, json};

use super::listing::Listed;
use super::settings::DigitalOcean;
use super::wanted::{Forward, NAMED_SIZES, Probe};
use crate::model::Cluster;
use crate::order::IntoOrdered;
use crate::values::{HostAddress, Scalar};

/// What the API returns but does not take back. `droplet_ids` only shows what the tag selects.
const NOT_SENT: [&str; 7] = ["id", "ip", "ipv6", "status", "created_at", "algorithm", "droplet_ids"];

pub fn create(wanted: &DigitalOcean, cluster: &Cluster) -> Json {
    let fixed = [
        ("vpc_uuid", wanted.vpc_id.as_ref().map(ToString::to_string)),
        ("network", wanted.network.map(|network| network.word().to_uppercase())),
        ("network_stack", wanted.network_stack.map(|stack| stack.word().to_uppercase())),
    ];
    let mut body = with_managed_fields(Map::new(), wanted, cluster, wanted.needs_named_size().then_some(1));
    body.extend(fixed.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))));
    body.into()
}

/// A PUT resets whatever it leaves out, so it starts from all that the balancer has.
pub fn update(wanted: &DigitalOcean, cluster: &Cluster, ours: Listed) -> Json {
    let kept = ours.0.entries().iter().filter(|entry| !entry.node.is_blank() && !NOT_SENT.contains(&&*entry.key));
    let body = kept.map(|entry| (entry.key.to_string(), entry.node.to_json())).collect();
    with_managed_fields(body, wanted, cluster, nodes_of(ours)).into()
}

/// The document's fields that the balancer does not match.
pub fn drift(wanted: &DigitalOcean, cluster: &Cluster, ours: Listed) -> Vec<&'static str> {
    let has_its_rules = match wanted.forwarding_rules {
        Some(_) => wanted.forwards(cluster).into_iter().map(Some).into_set() == Forward::all_of(ours).into_set(),
        None => wanted.missing_forwards(cluster).is_empty(),
    };
    let is_probed_so = |(key, value): (&String, &Json)| {
        ours.0.get("health_check").get(key).str() == Some(&value.as_str().map_or_else(|| value.to_string(), Into::into))
    };
    let allowed = ours.allowed_clients().map(subnet_of).into_set();
    let fields = [
        ("forwardingRules", has_its_rules),
        ("healthCheck", wanted.health_check.is_none() || health_check(&wanted.probe(cluster)).iter().all(is_probed_so)),
        ("sizeUnit", wanted.size_unit.is_none_or(|nodes| nodes.0 == nodes_of(ours).unwrap_or(1))),
        ("allowedClients", wanted.allow_list().is_none_or(|list| list.into_iter().map(Some).eq(allowed))),
    ];
    fields.into_iter().filter(|(_, matches)| !matches).map(|(field, _)| field).collect()
}

fn with_managed_fields(
    mut body: Map<String, Json>,
    wanted: &DigitalOcean,
    cluster: &Cluster,
    default_nodes: Option<u32>,
) -> Map<String, Json> {
    let rules = match (&wanted.forwarding_rules, body.get("forwarding_rules").and_then(Json::as_array)) {
        (None, Some(live)) => {
            live.iter().cloned().chain(wanted.missing_forwards(cluster).iter().map(forwarding_rule)).collect()
        }
        _ => wanted.forwards(cluster).iter().map(forwarding_rule).collect(),
    };
    let mut set = |key: &str, value| body.insert(key.into(), value);
    set("name", json!(wanted.name));
    set("region", json!(wanted.region));
    set("tag", json!(wanted.droplet_tag));
    set("forwarding_rules", rules);

    edit_part(&mut body, "health_check", |check| {
        check.shift_remove("path");
        check.extend(health_check(&wanted.probe(cluster)));
    });
    if let Some(list) = wanted.allow_list().filter(|list| !list.is_empty() || body.contains_key("firewall")) {
        let allow = list.iter().map(|subnet| format!("cidr:{subnet}")).collect();
        edit_part(&mut body, "firewall", |firewall| _ = firewall.insert("allow".into(), allow));
    }

    // The API returns both size fields, and takes only one.
    body.retain(|key, _| key != "size" && key != "size_unit");
    if let Some(nodes) = wanted.size_unit.map(|nodes| nodes.0).or(default_nodes) {
        match NAMED_SIZES.iter().find(|(size, _)| *size == nodes && wanted.needs_named_size()) {
            Some((_, name)) => body.insert("size".into(), json!(name)),
            None => body.insert("size_unit".into(), nodes.into()),
        };
    }
    body
}

fn edit_part(body: &mut Map<String, Json>, key: &str, edit: impl FnOnce(&mut Map<String, Json>)) {
    let mut part = body.get(key).and_then(Json::as_object).cloned().unwrap_or_default();
    edit(&mut part);
    body.insert(key.into(), part.into());
}

fn forwarding_rule(forward: &Forward) -> Json {
    let mut rule = json!({
        "entry_protocol": forward.entry_protocol,
        "entry_port": forward.entry_port,
        "target_protocol": forward.target_protocol,
        "target_port": forward.target_port,
    });
    if forward.passes_tls {
        rule["tls_passthrough"] = true.into();
    }
    if let Some(certificate) = forward.certificate {
        rule["certificate_id"] = certificate.into();
    }
    rule
}

/// Always with both thresholds: the API and its clients disagree on their defaults.
fn health_check(probe: &Probe) -> Map<String, Json> {
    let fields = [
        ("protocol", json!(probe.protocol)),
        ("port", json!(probe.port)),
        ("path", json!(probe.path)),
        ("check_interval_seconds", probe.interval.into()),
        ("response_timeout_seconds", probe.timeout.into()),
        ("unhealthy_threshold", probe.fall.into()),
        ("healthy_threshold", probe.rise.into()),
    ];
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)).collect()
}

fn nodes_of(balancer: Listed) -> Option<u32> {
    let named = NAMED_SIZES.iter().find(|(_, name)| *name == balancer.text("size")).map(|(nodes, _)| *nodes);
    balancer.text("size_unit").parse().ok().filter(|nodes| *nodes > 0).or(named)
}

/// Reads a firewall's `ip:ADDRESS` or `cidr:SUBNET`.
fn subnet_of(source: &str) -> Option<ipnet::IpNet> {
    let address = HostAddress::parse(source.split_once(':')?.1)?;
    Some(address.subnet().unwrap_or(address.ip.into()))
}
