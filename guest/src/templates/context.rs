//! `cluster` and `hosts`, as the user's rules and templates see them. They hold no secrets.

use std::fmt::Display;

use minijinja::Value;

use super::sandbox::Record;
use crate::model::{Cluster, Host};
use crate::secrets;
use crate::values::Scalar;

pub fn cluster(cluster: &Cluster) -> Value {
    let (stated, endpoint) = (cluster.stated, &cluster.endpoint);
    let endpoint = Record::of([
        ("domain", optional(endpoint.domain)),
        ("address", optional(endpoint.address)),
        ("port", endpoint.port.0.into()),
    ]);
    Record::of([
        ("name", cluster.name.into()),
        ("distribution", cluster.distribution.word().into()),
        ("kubernetesVersion", cluster.version().map(Scalar::to_json).as_ref().and_then(|json| json.as_str()).into()),
        ("initHost", optional(stated.init_host.as_ref())),
        ("endpoint", endpoint),
        ("apiServerPort", cluster.api_port.0.into()),
        ("interface", optional(stated.interface.as_ref())),
        ("kubeProxy", cluster.kube_proxy.word().into()),
        ("podSubnets", list(stated.pod_subnets.iter().flatten())),
        ("serviceSubnets", list(stated.service_subnets.iter().flatten())),
        ("certSANs", list(stated.cert_sans.iter().flatten())),
        ("imageRegistry", optional(stated.image_registry.as_ref())),
        ("balancer", Record::of([("type", cluster.balancer_type.into())])),
    ])
}

/// One value for each of [`Cluster::present`], in its order.
pub fn hosts(cluster: &Cluster) -> Vec<Value> {
    cluster.present().map(|present| host(cluster, present)).collect()
}

fn host(cluster: &Cluster, host: &Host) -> Value {
    let mut seen = std::collections::HashSet::new();
    let labels = host.stated.labels.iter().flatten().map(|(key, text)| {
        let is_secret = secrets::is_secret_key(key) || secrets::is_private_key(text);
        (key.as_str(), if is_secret { secrets::MASK } else { text })
    });
    Record::of([
        ("name", (**host.name).into()),
        ("roles", host.roles.iter().map(|role| role.word()).collect()),
        ("state", host.state.word().into()),
        ("address", optional(host.ip())),
        ("subnet", optional(host.address.and_then(|address| address.subnet()))),
        ("addresses", list(host.addresses().filter(|address| seen.insert(address.ip)))),
        ("interface", host.device().into()),
        ("labels", Value::from_pairs(labels)),
        ("runsBalancer", cluster.runs_balancer(host).into()),
    ])
}

fn optional(value: Option<impl Display>) -> Value {
    value.map(|value| value.to_string()).into()
}

fn list(values: impl Iterator<Item = impl Display>) -> Value {
    values.map(|value| value.to_string()).collect()
}
