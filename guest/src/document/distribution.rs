//! The distributions of Kubernetes, one row each. No other file tells one from another by its name.

use crate::values::{Bounded, Port, Version, choice};

/// What fairlead must know of a distribution.
pub struct Facts {
    /// What messages call it.
    pub title: &'static str,
    /// What its version numbers have in their suffix, as `v1.34.3+rke2r1` has `rke2`.
    version_mark: Option<&'static str>,
    pub static_pod_dir: &'static str,
    /// This file exists once the node has joined.
    pub kubelet_kubeconfig: &'static str,
    pub admin_kubeconfig: &'static str,
    /// The API server's own.
    pub server_certificate: &'static str,
    /// The systemd unit that runs a control-plane node.
    pub server_service: &'static str,
    /// The units that may run a worker, the usual one first.
    pub worker_services: &'static [&'static str],
    /// Whether its API servers answer `/readyz` without credentials by default.
    pub answers_anonymously: bool,
    /// The paths that answer without credentials even if they do not.
    pub open_paths: &'static [&'static str],
    pub fallback_probe: FallbackProbe,
    /// Takes Kubernetes off a host.
    pub reset_command: &'static str,
    /// Absent where kubelet is a service of its own, with a kubeconfig that fairlead can edit.
    pub agent: Option<Agent>,
    /// Absent where nodes register on the API's own port.
    pub supervisor: Option<Supervisor>,
}

/// One program that runs a whole node, and has a balancer of its own once the node has joined.
pub struct Agent {
    /// Drop-ins go in this path with `.d` added.
    pub config_file: &'static str,
    /// A server applies the objects in this folder.
    pub auto_apply_dir: &'static str,
    /// The variable that may name an agent's server.
    pub url_variable: &'static str,
    /// The setting that the first server needs.
    pub first_server_setting: Option<&'static str>,
    /// It takes this port on every node's loopback.
    pub loopback_port: Port,
}

/// A separate port on which nodes register.
#[derive(Clone, Copy)]
pub struct Supervisor {
    pub port: Port,
    /// The API servers can have no other port, and agents dial it whatever their URL says.
    pub api_port: Port,
}

/// How a proxy tells that an API server is alive when `/readyz` needs credentials.
#[derive(Clone, Copy)]
pub enum FallbackProbe {
    /// Any HTTP answer, 401 included.
    AnyAnswer,
    /// 200 from `/ping`.
    Ping,
    /// A TLS handshake.
    Handshake,
}

macro_rules! distributions {
    ($($variant:ident = $word:literal => $facts:expr,)+) => {
        choice! {
            /// How Kubernetes is installed. Default: the one that `kubernetesVersion` names, else `kubeadm`.
            pub enum Distribution {
                $($variant = $word,)+
            }
        }

        impl Distribution {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn facts(self) -> &'static Facts {
                match self { $(Self::$variant => &$facts,)+ }
            }
        }
    };
}

distributions! {
    Kubeadm = "kubeadm" => Facts {
        title: "kubeadm",
        version_mark: None,
        static_pod_dir: "/etc/kubernetes/manifests",
        kubelet_kubeconfig: "/etc/kubernetes/kubelet.conf",
        admin_kubeconfig: "/etc/kubernetes/admin.conf",
        server_certificate: "/etc/kubernetes/pki/apiserver.crt",
        server_service: "kubelet",
        worker_services: &["kubelet"],
        answers_anonymously: true,
        open_paths: &[],
        fallback_probe: FallbackProbe::AnyAnswer,
        reset_command: "kubeadm reset --force",
        agent: None,
        supervisor: None,
    },
    K3s = "k3s" => Facts {
        title: "k3s",
        version_mark: Some("k3s"),
        static_pod_dir: "/var/lib/rancher/k3s/agent/pod-manifests",
        kubelet_kubeconfig: "/var/lib/rancher/k3s/agent/kubelet.kubeconfig",
        admin_kubeconfig: "/etc/rancher/k3s/k3s.yaml",
        server_certificate: "/var/lib/rancher/k3s/server/tls/serving-kube-apiserver.crt",
        server_service: "k3s",
        // KubeKey calls the unit `k3s` on agents too.
        worker_services: &["k3s-agent", "k3s"],
        answers_anonymously: false,
        open_paths: &["/ping", "/cacerts"],
        fallback_probe: FallbackProbe::Ping,
        reset_command: "$(command -v k3s-uninstall.sh || command -v k3s-agent-uninstall.sh)",
        agent: Some(Agent {
            config_file: "/etc/rancher/k3s/config.yaml",
            auto_apply_dir: "/var/lib/rancher/k3s/server/manifests",
            url_variable: "K3S_URL",
            first_server_setting: Some("cluster-init: true"),
            loopback_port: Bounded(6444),
        }),
        supervisor: None,
    },
    Rke2 = "rke2" => Facts {
        title: "RKE2",
        version_mark: Some("rke2"),
        static_pod_dir: "/var/lib/rancher/rke2/agent/pod-manifests",
        kubelet_kubeconfig: "/var/lib/rancher/rke2/agent/kubelet.kubeconfig",
        admin_kubeconfig: "/etc/rancher/rke2/rke2.yaml",
        server_certificate: "/var/lib/rancher/rke2/server/tls/serving-kube-apiserver.crt",
        server_service: "rke2-server",
        worker_services: &["rke2-agent"],
        answers_anonymously: false,
        open_paths: &[],
        fallback_probe: FallbackProbe::Handshake,
        reset_command: "rke2-uninstall.sh",
        agent: Some(Agent {
            config_file: "/etc/rancher/rke2/config.yaml",
            auto_apply_dir: "/var/lib/rancher/rke2/server/manifests",
            url_variable: "RKE2_URL",
            first_server_setting: None,
            loopback_port: Bounded(6444),
        }),
        supervisor: Some(Supervisor { port: Bounded(9345), api_port: Bounded(6443) }),
    },
}

impl Distribution {
    /// Where fairlead puts the names that the API servers' certificates need.
    pub fn certificate_names_file(self) -> String {
        // A drop-in must sort last: a later file's `tls-san`, such as that of Rancher's 50-rancher.yaml, replaces the list.
        let drop_in = |agent: &Agent| format!("{}.d/zz-fairlead.yaml", agent.config_file);
        self.agent.as_ref().map_or("/etc/fairlead/kubeadm.yaml".into(), drop_in)
    }

    /// The one that a version such as `v1.34.3+rke2r1` belongs to, if it tells.
    pub fn of(version: &Version) -> Option<Self> {
        let is_marked = |row: &Self| row.version_mark.is_some_and(|mark| version.suffix().contains(mark));
        Self::ALL.iter().copied().find(is_marked)
    }
}

impl std::ops::Deref for Distribution {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        self.facts()
    }
}
