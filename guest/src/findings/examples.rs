//! The documents that rules' examples start from.

/// Replaces the first occurrence of a text. An empty one adds to the end.
pub type Edit = (&'static str, &'static str);

/// Two inputs, as edits to one text: the first breaks the rule, and the second has no error at all.
pub struct Example {
    pub base: &'static str,
    pub bad: &'static [Edit],
    pub good: &'static [Edit],
    /// The operation that shows it. For `diff`, `base` is the old input.
    pub op: &'static str,
    /// For its code block.
    pub language: &'static str,
}

impl Example {
    /// `base` is the good input.
    pub const fn breaking(base: &'static str, bad: &'static [Edit]) -> Self {
        Self::both(base, bad, &[])
    }

    pub const fn both(base: &'static str, bad: &'static [Edit], good: &'static [Edit]) -> Self {
        Self { base, bad, good, op: "render", language: "yaml" }
    }

    pub const fn in_op(self, op: &'static str) -> Self {
        Self { op, ..self }
    }

    pub fn text(&self, edits: &[Edit]) -> String {
        let apply =
            |text: String, &(old, new): &Edit| if old.is_empty() { text + new } else { text.replacen(old, new, 1) };
        edits.iter().fold(self.base.into(), apply)
    }
}

macro_rules! with_hosts {
    ($cluster:literal $(, $more_hosts:literal)?) => {
        concat!(
            "cluster:\n",
            $cluster,
            "hosts:\n",
            "  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}\n",
            "  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}\n",
            "  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}\n",
            $($more_hosts)?
        )
    };
}

pub const HAPROXY: &str = with_hosts!(
    "  endpoint: {domain: api.example.org}
  balancer: {type: haproxy}
",
    "  - {name: worker-1, roles: [worker]}\n"
);

pub const KUBE_VIP: &str = with_hosts!(
    "  kubernetesVersion: v1.33.4
  endpoint: {address: 192.0.2.10}
  initHost: cp-1
  interface: eth0
  balancer: {type: kube-vip}
"
);

pub const BGP: &str = with_hosts!(
    "  endpoint: {address: 198.51.100.10}
  balancer:
    type: kube-vip
    mode: bgp
    bgp: {as: 65001, peers: [{address: 192.0.2.1, as: 65000}]}
"
);

pub const KEEPALIVED: &str = with_hosts!(
    "  endpoint: {address: 192.0.2.10, port: 8443}
  interface: eth0
  balancer: {type: keepalived, routerId: 77}
"
);

pub const HOSTED: &str = "\
cluster:
  name: tenant-a
  endpoint: {address: 198.51.100.10}
  interface: oam
  balancer: {type: hosted, nodePort: 30001}
hosts:
  - name: cp-1
    roles: [control-plane]
    networkData:
      links: [{id: nic0, type: phy, name: eno1}]
      networks:
        - {id: oam, link: nic0, type: ipv4, ip_address: 192.0.2.11, netmask: 255.255.255.0}
";

pub const KUBEKEY: &str = "\
apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
spec:
  hosts:
    - {name: node1, address: 192.0.2.11, internalAddress: 192.0.2.11}
    - {name: node2, address: 192.0.2.12, internalAddress: 192.0.2.12}
  roleGroups:
    control-plane: [node1]
    worker: [node2]
  controlPlaneEndpoint: {internalLoadbalancer: haproxy}
";
