//! The files that these rules' examples start from.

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
