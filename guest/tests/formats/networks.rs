//! Network data. `tests/readers/` compares its names and addresses with those of cloud-init and netplan.

use serde_json::{Value, json};

use crate::support::*;

fn render(balancer: &str, interface: Option<&str>, data: Value) -> Value {
    let endpoint =
        json!({"domain": "api.example", "address": (balancer != "haproxy").then_some("192.0.2.10"), "port": 8443});
    let cluster = json!({"endpoint": endpoint, "interface": interface, "balancer": {"type": balancer}});
    call(
        &json!({"op": "render", "cluster": cluster, "hosts": [{"name": "a", "roles": "control-plane", "networkData": data}]}),
    )
}

fn openstack(links: Value) -> Value {
    json!({"links": links, "networks": [{"id": "n", "link": "top", "type": "ipv4", "ip_address": "192.0.2.11/24"}]})
}

#[test]
fn a_bond_whose_name_depends_on_cloud_inits_version_must_be_named() {
    let data = openstack(
        json!([{"id": "p", "type": "phy", "name": "eth0"}, {"id": "top", "type": "bond", "name": "uplink", "bond_links": ["p"]}]),
    );
    let unnamed = render("keepalived", None, data.clone());
    assert_eq!(errors(&unnamed), ["invalid-interface"]);
    assert!(unnamed.to_string().contains("`bond0` before 26.1, and `uplink` from then on"));
    for name in ["bond0", "uplink"] {
        assert!(
            render("keepalived", Some(name), data.clone())["artifacts"]
                .to_string()
                .contains(&format!("interface {name}"))
        );
    }
}

#[test]
fn an_interface_that_would_never_come_up_is_an_error_for_every_balancer() {
    let vlan = |parent: &str, mac: Value| {
        let mut vlan = json!({"id": "top", "type": "vlan", "vlan_link": "p", "vlan_id": 4000});
        vlan.as_object_mut().unwrap().extend(mac.as_object().unwrap().clone());
        openstack(json!([{"id": "p", "type": "phy", "name": parent}, vlan]))
    };
    let dead = [
        vlan("enp175s0f1np1", json!({"vlan_mac_address": null})),
        vlan("eth0", json!({})),
        openstack(json!([{"id": "top", "type": "phy"}])),
        json!({"ethernets": {"eth0": {"addresses": ["192.0.2.11/24"], "activation-mode": "off"}}}),
        json!({"config": [{"type": "physical", "name": "eth0", "subnets": [{"type": "static", "address": "192.0.2.11/24", "control": "manual"}]}]}),
    ];
    for balancer in ["haproxy", "keepalived", "external"] {
        assert_eq!(errors(&render(balancer, None, vlan("eth0", json!({"vlan_mac_address": null})))), [""; 0]);
        for data in &dead {
            assert_eq!(errors(&render(balancer, None, data.clone())), ["dead-interface"], "{data}");
        }
    }
}

#[test]
fn a_patch_port_is_a_link() {
    let bridges = json!({"br0": {"interfaces": ["left"], "addresses": ["192.0.2.11/24"]}});
    let data = json!({"openvswitch": {"ports": [["left", "right"]]}, "bridges": bridges});
    assert!(!codes(&render("haproxy", None, data)).contains(&"dangling-link"));
    assert!(codes(&render("haproxy", None, json!({"bridges": bridges}))).contains(&"dangling-link"));
}
