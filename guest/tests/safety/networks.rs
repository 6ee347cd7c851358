//! A VIP is refused where the network would not move it.

use serde_json::json;

use crate::*;

#[test]
fn a_cloud_moves_no_vip_by_itself() {
    for (balancer, platform, floating, unicast, is_refused) in [
        ("kube-vip", "ec2", false, None, true),
        ("kube-vip", "exoscale", false, None, true),
        ("kube-vip", "openstack", true, None, false),
        ("kube-vip", "generic", false, None, false),
        ("keepalived", "openstack", false, None, true),
        ("keepalived", "openstack", true, None, false),
        ("keepalived", "digitalocean", true, None, true),
        ("keepalived", "digitalocean", true, Some(true), false),
        ("keepalived", "ec2", false, Some(true), false),
    ] {
        let set = json!({
            "cluster.cloudInit.platform": platform,
            "cluster.endpoint.floating": floating,
            "cluster.balancer.unicast": unicast,
        });
        let response = render(&smallest(balancer), set);
        assert_eq!(errors(&response).contains(&"immovable-vip"), is_refused, "{balancer} on {platform}");
    }
}

#[test]
fn only_etcds_own_members_must_be_odd() {
    let two_servers = edited(&smallest("haproxy"), "cp-3, roles: [control-plane]", "cp-3, roles: [worker]");
    let is_even = |document: &str, set| codes(&render(document, set)).contains(&"even-control-plane");
    assert!(is_even(&two_servers, json!({})));
    assert!(!is_even(&two_servers, json!({"cluster.externalEtcd": true})));
    assert!(!is_even(&two_servers, json!({"hosts[cp-3].roles": ["etcd"]})));
}

#[test]
fn a_floating_address_suits_hosts_that_have_no_subnet() {
    let document = smallest("keepalived").replace("/24", "/32").replace("192.0.2.10", "203.0.113.9");
    let mut set = json!({});
    assert_eq!(errors(&render(&document, set.clone())), ["vip-outside-subnet"]);
    set["cluster.endpoint.floating"] = true.into();
    assert_eq!(errors(&render(&document, set.clone())), ["immovable-vip"]);
    set["cluster.balancer.unicast"] = true.into();
    let response = render(&document, set);
    assert_eq!(codes(&response), [""; 0]);
    assert!(steps(&response, "check-address-free").is_empty());
}
