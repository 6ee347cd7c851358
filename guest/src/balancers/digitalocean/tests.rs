//! The decision for each state of the account, when rendering and when removing.

use serde_json::{Value as Json, json};

/// A balancer as kops once made them, with `changes`.
fn listed(changes: Json) -> Json {
    let mut balancer = json!({
        "id": "id-1", "name": "api", "tag": "prod", "region": {"slug": "fra1"}, "status": "active", "ip": "203.0.113.9",
        "forwarding_rules": [
            {"entry_protocol": "http", "entry_port": 80, "target_protocol": "http", "target_port": 80, "certificate_id": "", "tls_passthrough": false},
            {"entry_protocol": "https", "entry_port": 443, "target_protocol": "https", "target_port": 443, "tls_passthrough": true},
        ],
        "health_check": {
            "protocol": "tcp", "port": 443, "path": "", "check_interval_seconds": 60, "response_timeout_seconds": 5,
            "unhealthy_threshold": 3, "healthy_threshold": 5,
        },
    });
    balancer.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    balancer
}

fn account(balancers: &[Json]) -> Json {
    json!({"load_balancers": balancers, "links": {}, "meta": {"total": balancers.len()}})
}

fn only(changes: Json) -> Json {
    account(&[listed(changes)])
}

fn call(mut request: Json, settings: &Json, listing: &Json) -> Json {
    let mut balancer = json!({"type": "digitalocean", "name": "api", "region": "fra1", "dropletTag": "prod"});
    balancer.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    request["cluster"] = json!({"balancer": balancer});
    request["hosts"] = json!([{"name": "cp-1", "roles": ["control-plane"]}]);
    request["observed"] = json!({"digitalocean": listing});
    json!(crate::call(request.to_string().as_bytes()))
}

/// The errors' codes, each step's method or test, and the endpoint's address.
fn outcome(response: &Json) -> String {
    let list = |key| response[key].as_array().unwrap().iter();
    let errors = list("diagnostics").filter(|diagnostic| diagnostic["severity"] == "error").map(|error| &error["code"]);
    let steps = list("plan").map(|step| step.get("method").unwrap_or(&step["for"]));
    let address = (response["ok"] == true).then_some(&response["endpoint"]["address"]);
    errors.chain(steps).chain(address).filter_map(Json::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_state_of_the_account_has_its_decision() {
    const CREATE: &str = "POST render-again";
    const UPDATE: &str = "PUT render-again 203.0.113.9";
    const SETTLED: &str = "203.0.113.9";
    const WAIT: &str = "render-again";
    const UNSURE: &str = "incomplete-listing";
    const FOREIGN: &str = "foreign-balancer";
    const FIXED: &str = "immutable-field";
    let (plain, with_id) = (json!({}), json!({"id": "id-1"}));
    let other = listed(json!({"id": "id-2", "name": "api-2", "tag": "prod-2"}));
    let twins = account(&[listed(json!({})), listed(json!({"id": "id-2"}))]);
    let page = |balancers: &[&Json], link: &str| json!({"load_balancers": balancers, "links": {"pages": {link: "x"}}});
    let counted = json!({"load_balancers": [other], "meta": {"total": 2}});
    let clients = json!({"allowedClients": ["192.0.2.1/32", "198.51.100.0/24"]});
    let table = [
        (&plain, Json::Null, WAIT, WAIT),
        (&with_id, Json::Null, WAIT, WAIT),
        (&plain, account(&[]), CREATE, ""),
        (&plain, json!({"load_balancers": null}), CREATE, ""),
        (&plain, json!([page(&[&other], "next"), page(&[], "prev")]), CREATE, ""),
        (&with_id, account(&[]), "balancer-gone", ""),
        (&plain, page(&[&other], "next"), UNSURE, UNSURE),
        (&with_id, page(&[&other], "prev"), UNSURE, UNSURE),
        (&plain, json!([counted, counted]), UNSURE, UNSURE),
        (&plain, json!([{}]), UNSURE, UNSURE),
        (&plain, json!({}), UNSURE, UNSURE),
        (&plain, json!({"id": "unauthorized", "message": "Unable to authenticate you"}), UNSURE, UNSURE),
        (&plain, only(json!({"id": "../droplets/7"})), UNSURE, UNSURE),
        (&plain, only(json!({})), SETTLED, "DELETE"),
        (&plain, page(&[&listed(json!({}))], "next"), SETTLED, "DELETE"),
        (&plain, json!({"load_balancer": listed(json!({}))}), SETTLED, "DELETE"),
        (&plain, only(json!({"tag": "prod-2"})), FOREIGN, FOREIGN),
        (&plain, only(json!({"tag": "Prod"})), FOREIGN, FOREIGN),
        (&with_id, only(json!({"tag": "", "droplet_ids": [7]})), FOREIGN, FOREIGN),
        (&plain, twins.clone(), FOREIGN, FOREIGN),
        (&with_id, twins, SETTLED, "DELETE"),
        (&plain, only(json!({"name": "renamed"})), FIXED, FIXED),
        (&with_id, only(json!({"name": "renamed"})), FIXED, FIXED),
        (&with_id, only(json!({"id": "id-2"})), FIXED, FIXED),
        (&plain, only(json!({"region": {"slug": "ams3"}})), FIXED, FIXED),
        (&json!({"network": "internal"}), only(json!({})), FIXED, "DELETE"),
        (&json!({"networkStack": "ipv4"}), only(json!({"network_stack": "DUALSTACK"})), FIXED, "DELETE"),
        (&json!({"vpcId": "00000000-0000-4000-8000-000000000000"}), only(json!({})), FIXED, "DELETE"),
        (&plain, only(json!({"type": "REGIONAL_NETWORK"})), FIXED, "DELETE"),
        (&plain, only(json!({"status": "errored"})), "errored-balancer", "DELETE"),
        (&plain, only(json!({"status": "new", "health_check": null})), WAIT, "DELETE"),
        (&plain, only(json!({"ip": ""})), WAIT, "DELETE"),
        (&plain, only(json!({"ip": "2001:db8::9"})), WAIT, "DELETE"),
        (&plain, only(json!({"forwarding_rules": []})), UPDATE, "DELETE"),
        (&json!({"healthCheck": {"rise": 3}}), only(json!({})), UPDATE, "DELETE"),
        (&json!({"sizeUnit": 3}), only(json!({"size": "lb-medium"})), SETTLED, "DELETE"),
        (&json!({"sizeUnit": 3}), only(json!({"size_unit": 2})), UPDATE, "DELETE"),
        (&plain, only(json!({"size_unit": 2, "firewall": {"allow": ["ip:192.0.2.1"]}})), SETTLED, "DELETE"),
        (&clients, only(json!({"firewall": {"allow": ["cidr:198.51.100.0/24", "ip:192.0.2.1"]}})), SETTLED, "DELETE"),
        (&clients, only(json!({})), UPDATE, "DELETE"),
        (&json!({"allowedClients": ["0.0.0.0/0", "::/0"]}), only(json!({})), SETTLED, "DELETE"),
        (&json!({"dropletTag": null}), only(json!({"tag": ""})), "missing-field", "missing-field"),
        (&json!({"id": "a/b"}), only(json!({})), "invalid-value", "invalid-value"),
    ];
    for (settings, listing, rendering, removal) in table {
        for (op, expected) in [("render", rendering), ("remove", removal)] {
            assert_eq!(outcome(&call(json!({"op": op}), settings, &listing)), expected, "{op} {settings} {listing}");
        }
    }
}

#[test]
fn a_departing_host_leaves_the_balancer_alone() {
    assert_eq!(outcome(&call(json!({"op": "remove", "host": "cp-1"}), &json!({}), &only(json!({})))), "");
}

#[test]
fn a_request_has_the_one_size_field_that_its_region_takes() {
    for (region, sizes) in [("fra1", json!([null, 3])), ("nyc2", json!(["lb-medium", null]))] {
        let response = call(json!({"op": "render"}), &json!({"region": region, "sizeUnit": 3}), &account(&[]));
        let body: Json = serde_json::from_str(response["artifacts"][0]["content"].as_str().unwrap()).unwrap();
        assert_eq!(json!([body["size"], body["size_unit"]]), sizes);
    }
}
