//! The files that these rules' examples start from.

use crate::findings::examples::Edit;

pub const NODE: &str = "\
kind: Node
metadata:
  name: cp-1
  labels: {node-role.kubernetes.io/control-plane: \"\"}
status:
  addresses: [{type: InternalIP, address: 192.0.2.11}]
  conditions: [{type: Ready, status: \"True\"}]
";

pub const OBSERVED_NODE: &str = "\
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
observed:
  nodes:
    items:
      - metadata: {name: cp-1, labels: {node-role.kubernetes.io/control-plane: \"\"}}
        status: {addresses: [{type: InternalIP, address: 192.0.2.11}]}
";

pub const KUBESPRAY: &str = "\
all:
  vars:
    loadbalancer_apiserver_type: haproxy
    loadbalancer_apiserver_port: 6443
  children:
    kube_control_plane:
      hosts:
        cp-1:
          ip: 192.0.2.11
    kube_node:
      hosts:
        worker-1:
";

pub const SIP: &str = "\
apiVersion: airship.airshipit.org/v1
kind: SIPCluster
metadata: {name: tenant-a}
spec:
  nodes:
    ControlPlane: {labelSelector: {matchLabels: {flavor: small}}, topologyKey: rack, count: {active: 1}}
  services:
    loadBalancerControlPlane: [{nodePort: 30001, nodeInterfaceId: oam, clusterIP: 198.51.100.10}]
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata: {name: cp-1, labels: {flavor: small, rack: r1}}
spec: {networkData: {name: cp-1-network}}
---
apiVersion: v1
kind: Secret
metadata: {name: cp-1-network}
stringData:
  networkData: '{version: 2, ethernets: {oam: {addresses: [192.0.2.11/24]}}}'
";

pub const CLAIMED_HERE: Edit = ("rack: r1", "rack: r1, sip.airshipit.org/cluster-name: tenant-a");

pub const KOPS: &str = "\
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: prod.example.org}
spec:
  cloudProvider: digitalocean
  api: {loadBalancer: {type: Public}}
  kubernetesApiAccess: [0.0.0.0/0]
  subnets: [{name: fra1, region: fra1}]
";

pub const CLUSTER_API: &str = "\
cluster:
  endpoint: {address: 192.0.2.10}
  interface: eth0
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: prod}
spec:
  kubeadmConfigSpec:
    preKubeadmCommands:
      - swapoff -a
";
