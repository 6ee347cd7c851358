//! A VIP in each address family.

use serde_json::{Value, json};

use crate::*;

fn dual(balancer: &str, address6: &str) -> Value {
    let mut set = json!({"cluster.endpoint.address6": address6});
    for number in 1..=3 {
        set[format!("hosts[cp-{number}].address6")] = format!("2001:db8::1{number}/64").into();
    }
    render(&smallest(balancer), set)
}

#[test]
fn both_vips_are_checked_named_in_the_certificates_and_held_under_one_election() {
    for balancer in ["kube-vip", "keepalived"] {
        let response = dual(balancer, "2001:db8::10");
        assert_eq!(response["endpoint"]["certSANs"], json!(["192.0.2.10", "2001:db8::10"]), "{balancer}");
        assert!(steps(&response, "check-address-free").iter().any(|step| step["address"] == "2001:db8::10"));
        let programs = list(&response["installed"]["hosts"][0]["programs"]);
        let mut claims = programs.iter().flat_map(|program| list(&program["claims"])).cloned();
        let (mut first, second) = (claims.next().unwrap(), claims.next().unwrap());
        first["address"] = "2001:db8::10".into();
        assert_eq!(first, second, "{balancer}");
    }
}

#[test]
fn the_rules_of_a_vip_hold_for_the_second() {
    for (address, code) in [
        ("2001:db8:9::10", "vip-outside-subnet"),
        ("2001:db8::12", "vip-is-host-address"),
        ("192.0.2.9", "invalid-value"),
    ] {
        let response = dual("keepalived", address);
        let found = list(&response["diagnostics"]).iter().find(|found| found["code"] == code);
        assert_eq!(found.map(|found| text(&found["path"])), Some("cluster.endpoint.address6"), "{address}");
    }
    let old = json!({"cluster.endpoint.address6": "2001:db8::10", "cluster.balancer.image": "kube-vip:v0.9.2"});
    assert_eq!(errors(&render(&smallest("kube-vip"), old)), ["broken-version"]);
}

#[test]
fn the_help_for_two_addresses_in_a_variable_leads_to_the_field() {
    let response = render(&smallest("kube-vip"), json!({"cluster.balancer.env.address": "192.0.2.10,2001:db8::10"}));
    assert_eq!(errors(&response), ["conflicting-variable"]);
    assert!(response["diagnostics"].to_string().contains("`.address6`"));
}

#[test]
fn a_removal_takes_both_off_the_links() {
    let more = json!({"set": {"cluster.endpoint.address6": "2001:db8::10"}});
    let removals = steps(&run("remove", &[("cluster.yaml", &smallest("kube-vip"))], more), "remove-address");
    assert_eq!(removals.iter().map(|step| text(&step["address"])).collect::<Vec<_>>(), ["192.0.2.10", "2001:db8::10"]);
}

#[test]
fn another_version_of_vrrp_never_runs_beside_the_old() {
    let document = smallest("keepalived");
    let old = side(&document, json!({"cluster.balancer.vrrpVersion": 2}));
    let response = call(&json!({"op": "diff", "old": old, "new": side(&document, json!({}))}));
    assert_eq!(steps(&response, "stop-service")[0]["phase"], "prepare");
}
