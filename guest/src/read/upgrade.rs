//! Makes a document of revision 1 mean today what it meant then, by writing out each default that has changed.

use super::fields::word;
use crate::balancers::digitalocean::KOPS_TAG_PREFIX;
use crate::model::{Distribution, Tuning};
use crate::syntax::{Node, Span, Value};
use crate::values::{Bounded, Version};

pub fn from_revision_1(tree: &mut Node) {
    let host_count = tree.get("hosts").items().len();
    if let Value::List(hosts) = &mut tree.field_mut("hosts").value {
        hosts
            .iter_mut()
            .filter(|host| is_partitioned(host))
            .for_each(|host| host.fill("disk.device", word("/dev/vda")));
    }
    let cluster = tree.field_mut("cluster");
    if cluster.get("kubernetesVersion").parsed().is_some_and(|version: Version| Distribution::of(&version).is_some()) {
        cluster.fill("distribution", word("kubeadm"));
    }
    let [is_kube_vip, is_keepalived, is_hosted, is_digitalocean] =
        ["kube-vip", "keepalived", "hosted", "digitalocean"].map(|kind| cluster.at("balancer.type").is(kind));
    if is_kube_vip {
        cluster.fill("balancer.lease.retryPeriod", word("2"));
        if cluster.at("balancer.env.prometheus_server").is_blank() {
            cluster.fill("balancer.metricsPort", word("2112"));
        }
    }
    if is_keepalived {
        cluster.fill("balancer.routerId", word("51"));
        cluster.fill("balancer.vrrpVersion", word("2"));
    }
    if is_keepalived || is_hosted || cluster.at("balancer.type").is("haproxy") {
        cluster.fill("balancer.healthCheck.interval", word("2s"));
    }
    if is_hosted {
        cluster.fill("name", word("kubernetes"));
        cluster.fill("balancer.namespace", word("default"));
    }
    if (is_keepalived || is_hosted) && Tuning::shared_connections(host_count) > 8_000 {
        cluster.fill("balancer.maxConnections", word("8000"));
    }
    if is_digitalocean {
        digitalocean(cluster);
    }
}

pub fn is_revision_1(tree: &Node) -> bool {
    tree.at("cluster.revision").parsed() == Some(Bounded::<1, 1>(1))
}

fn is_partitioned(host: &Node) -> bool {
    ["disk.nodeLocalGiB", "disk.cephGiB"].iter().any(|size| host.at(size).str().is_some_and(|gib| gib != "0"))
}

fn digitalocean(cluster: &mut Node) {
    cluster.fill("apiServerPort", word("443"));
    cluster.fill("endpoint.port", word("443"));
    let (entry, target) = (cluster.at("endpoint.port").clone(), cluster.get("apiServerPort").clone());
    let is_for_kops = cluster.at("balancer.dropletTag").str().is_some_and(|tag| tag.starts_with(KOPS_TAG_PREFIX));
    let others = [Some(("http", "80")), is_for_kops.then_some(("https", "3988"))];
    let others = others.into_iter().flatten().filter(|(_, port)| !entry.is(port));
    let rule = |protocol, entry, target| {
        Node::map([("entryProtocol", word(protocol)), ("entryPort", entry), ("targetPort", target)], Span::NONE)
    };
    let mut rules = vec![rule("https", entry.clone(), target.clone())];
    rules.extend(others.map(|(protocol, port)| rule(protocol, word(port), word(port))));
    cluster.fill("balancer.forwardingRules", Node::list(rules, Span::NONE));

    cluster.fill("balancer.healthCheck.port", target);
    for (field, value) in [("protocol", "tcp"), ("interval", "60s"), ("timeout", "5s"), ("fall", "3"), ("rise", "5")] {
        cluster.fill(&format!("balancer.healthCheck.{field}"), word(value));
    }
}
