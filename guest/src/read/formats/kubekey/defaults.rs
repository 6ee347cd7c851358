//! What all versions of KubeKey have in common.

use crate::read::fields::word;
use crate::syntax::{Node, Span};

pub const API_GROUP: &str = "kubekey.";
pub const CONFIG_DIR: &str = "/etc/kubekey/haproxy";

/// KubeKey turns these on unasked, and Services would lose their addresses without the first.
pub fn kube_vip_switches<'a>() -> Node<'a> {
    Node::map([("svc_enable", word("true")), ("lb_enable", word("true"))], Span::NONE)
}
