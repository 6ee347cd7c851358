//! The templates that come with the engine.

macro_rules! templates {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!($name, ".j2")))),*] };
}

const ALL: &[(&str, &str)] = templates![
    "haproxy.cfg",
    "haproxy.yaml",
    "hosted-budget.yaml",
    "hosted-config.yaml",
    "hosted-metadata.yaml",
    "hosted-service.yaml",
    "hosted-workload.yaml",
    "keepalived-check.sh",
    "keepalived.conf",
    "kube-vip-daemonset.yaml",
    "kube-vip-rbac.yaml",
    "kube-vip.yaml",
    "kubeadm.yaml",
    "nginx.conf",
    "nginx.yaml",
    "proxy-pod.yaml",
    "tls-san.yaml",
    "user-data.yaml",
];

/// Before a name, reaches the built-in template even if the user has replaced it.
pub const PREFIX: &str = "builtin/";

pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    ALL.iter().map(|(name, _)| *name)
}

pub fn text(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix(PREFIX).unwrap_or(name);
    ALL.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// The templates that a built-in one extends or includes. Those use no others.
pub fn used_by(name: &str) -> impl Iterator<Item = &'static str> {
    let tags = text(name).unwrap_or_default().split("{% ").skip(1);
    tags.filter_map(|tag| tag.strip_prefix("extends \"").or(tag.strip_prefix("include \""))?.split('"').next())
}
