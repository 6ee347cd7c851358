//! The images in a private registry that KubeKey filled. It holds KubeKey's own tags and no others.

use super::field;
use crate::syntax::Node;

pub fn haproxy<'a>(cluster: &Node<'a>) -> Node<'a> {
    let is_first_version = cluster.get("apiVersion").str().is_some_and(|version| version.ends_with("v1alpha1"));
    image(cluster, "library", if is_first_version { "haproxy:2.3" } else { "haproxy:2.9.6-alpine" })
}

pub fn kube_vip<'a>(cluster: &Node<'a>) -> Node<'a> {
    image(cluster, "plndr", "kube-vip:v0.7.2")
}

fn image<'a>(cluster: &Node<'a>, namespace: &str, name: &str) -> Node<'a> {
    let settings = field(cluster, "spec.registry");
    let registry = field(settings, "privateRegistry");
    let Some(host) = registry.str() else { return Node::default() };
    let namespace = match field(settings, "namespaceOverride").str() {
        Some(namespace) => namespace.to_owned(),
        None => rewritten(namespace, field(settings, "namespaceRewrite")),
    };
    Node::text(format!("{}/{namespace}/{name}", host.trim_end_matches('/')), registry.span)
}

fn rewritten(namespace: &str, rewrite: &Node) -> String {
    let Some(prefix) = field(rewrite, "dest").str().filter(|_| field(rewrite, "policy").is("changePrefix")) else {
        return namespace.to_owned();
    };
    match field(rewrite, "src").one_or_more().iter().filter_map(Node::str).find(|old| namespace.contains(old)) {
        Some(old) => namespace.replace(old, prefix),
        None => format!("{prefix}/{namespace}"),
    }
}
