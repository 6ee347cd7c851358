//! The netplan file in user data. cloud-init ignores a `network` key there.

use ipnet::IpNet;
use serde_json::{Map, json};

use crate::document::CloudInit;
use crate::yaml_text;

pub fn netplan(settings: &CloudInit, has_elastic_ip: bool) -> Option<String> {
    let by_dhcp = settings.dhcp_interfaces.iter().flatten();
    let mut ethernets: Map<_, _> = by_dhcp.map(|name| (name.to_string(), json!({"dhcp4": true}))).collect();
    if let Some(address) = settings.elastic_ip.filter(|_| has_elastic_ip) {
        // networkd applies one file to a link, so all of the loopback's addresses go under one id.
        let addresses = ["127.0.0.1/8", "::1/128", &IpNet::from(address).to_string()];
        ethernets.insert("lo".into(), json!({"addresses": addresses}));
    }
    (!ethernets.is_empty()).then(|| yaml_text::document(&json!({"network": {"version": 2, "ethernets": ethernets}})))
}
