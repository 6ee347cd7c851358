//! Where each distribution keeps things.

use crate::document::Distribution;
use crate::values::{Port, Version, Whole};

/// Where RKE2 nodes register. k3s serves that on its API port.
pub const SUPERVISOR_PORT: Port = Whole(9345);
/// RKE2's API servers have no other, and its agents dial it whatever their URL says.
pub const RKE2_API_PORT: Port = Whole(6443);

impl Distribution {
    /// The one that a version such as `v1.34.3+rke2r1` belongs to, if it tells.
    pub fn of(version: &Version) -> Option<Self> {
        [Self::K3s, Self::Rke2].into_iter().find(|distribution| version.suffix().contains(distribution.word()))
    }

    /// The systemd unit that runs a node.
    pub fn service(self, is_server: bool) -> &'static str {
        match (self, is_server) {
            (Self::Kubeadm, _) => "kubelet",
            (Self::K3s, true) => "k3s",
            (Self::K3s, false) => "k3s-agent",
            (Self::Rke2, true) => "rke2-server",
            (Self::Rke2, false) => "rke2-agent",
        }
    }

    pub fn static_pod_dir(self) -> String {
        match self {
            Self::Kubeadm => "/etc/kubernetes/manifests".into(),
            rancher => format!("/var/lib/rancher/{rancher}/agent/pod-manifests"),
        }
    }

    /// Exists once the node has joined.
    pub fn kubelet_kubeconfig(self) -> String {
        match self {
            Self::Kubeadm => "/etc/kubernetes/kubelet.conf".into(),
            rancher => format!("/var/lib/rancher/{rancher}/agent/kubelet.kubeconfig"),
        }
    }

    pub fn admin_kubeconfig(self) -> String {
        match self {
            Self::Kubeadm => "/etc/kubernetes/admin.conf".into(),
            rancher => format!("/etc/rancher/{rancher}/{rancher}.yaml"),
        }
    }

    /// On k3s and RKE2, the folder whose objects a server applies.
    pub fn auto_apply_dir(self) -> String {
        format!("/var/lib/rancher/{self}/server/manifests")
    }

    /// On k3s and RKE2. Drop-ins go in this path with `.d` added.
    pub fn config_file(self) -> String {
        format!("/etc/rancher/{self}/config.yaml")
    }
}
