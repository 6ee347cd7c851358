use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::document::{HealthCheck, Listener, LocalProxySettings, Timeouts, record};
use crate::model::{Balancer, Cluster, Host, Proxy, Tuning};
use crate::values::{Bounded, DnsLabel, Image, LabelKey, LabelValue, ObjectName, Port, PortRange, Quantity, choice};

/// The longest of the prefixes of its objects' names.
pub const WORKERS_PREFIX: &str = "fairlead-workers-";
pub const API_PREFIX: &str = "fairlead-api-";
/// The API's port in the pod.
pub const API_LISTEN_PORT: Port = Bounded(6443);

record! {
    /// haproxy in a management cluster, behind a Service.
    pub struct Hosted {
        /// Where its objects go in the management cluster. Default: the object's `metadata.namespace`, else `default`.
        "namespace" namespace: DnsLabel,
        "serviceType" service_type: ServiceType,
        /// The node port of the tenant's API. A NodePort Service requires this or `endpoint.port`.
        "nodePort" node_port: Port,
        /// Whether the hosts' BareMetalHosts get Airship's labels. Default: true, except for hosts with a plain `address`.
        "labelHosts" label_hosts: bool,
        /// For its objects and pods, beside fairlead's own.
        "labels" labels: BTreeMap<LabelKey, LabelValue>,
        /// For its objects and pods.
        "annotations" annotations: BTreeMap<LabelKey, String>,
        /// For the API's Service alone, such as one that asks for an address or a DNS name.
        "serviceAnnotations" service_annotations: BTreeMap<LabelKey, String>,
        /// The taints that its pods tolerate, beside those of control-plane nodes.
        "tolerations" tolerations: Vec<Toleration>,
        /// The names of Secrets in its namespace that hold a registry's credentials.
        "imagePullSecrets" image_pull_secrets: Vec<ObjectName>,
        /// The management cluster's nodes that may run it. Default: its control-plane nodes.
        "nodeSelector" node_selector: BTreeMap<LabelKey, LabelValue>,
        /// Ports of the Service, or ranges such as `30002-30011`, that go to the same port on the tenant's workers.
        "workerPorts" worker_ports: Vec<PortRange>,
        /// Replaces the pinned default image.
        "image" image: Image,
        "workload" workload: Workload,
        /// How many pods a Deployment has. Default: 2.
        "replicas" replicas: Bounded<1, 1000>,
        "resources" resources: Resources,
        /// The most connections that one pod holds. Default: 8000, doubled until each node has four.
        "maxConnections" max_connections: Bounded<16, 1_000_000>,
        "timeouts" timeouts: Timeouts,
        "healthCheck" health_check: HealthCheck,
        /// Further TCP ports, such as those of an ingress.
        "listeners" listeners: Vec<Listener>,
        /// The port of haproxy's Prometheus exporter in each pod. It is in no Service. Default: none.
        "metricsPort" metrics_port: Port,
        /// Give each node a proxy of its own, so that this balancer serves only people and joining hosts. Default: whether
        /// there are `localProxySettings`.
        "localProxy" local_proxy: bool,
        "localProxySettings" local_proxy_settings: LocalProxySettings,
    }
}

choice! {
    /// How clients reach the pods. Default: `NodePort`.
    pub enum ServiceType {
        /// At a port of the management cluster's nodes.
        NodePort = "NodePort",
        /// At an address that a cloud, or MetalLB or the like, gives the Service.
        LoadBalancer = "LoadBalancer",
        /// From inside the management cluster alone.
        ClusterIp = "ClusterIP",
    }
}

record! {
    /// As in a pod.
    pub struct Toleration {
        /// With none, it matches every taint, and `operator` must be `Exists`.
        "key" key: LabelKey,
        "operator" operator: TolerationOperator,
        "value" value: LabelValue,
        "effect" effect: TaintEffect,
        /// How long a pod stays after a `NoExecute` taint appears. Default: for ever.
        "tolerationSeconds" seconds: Bounded<0, 2_000_000_000>,
    }
}

choice! {
    /// How a toleration matches a taint's value. Default: `Equal`.
    pub enum TolerationOperator {
        Equal = "Equal",
        Exists = "Exists",
    }
}

choice! {
    /// The effect of the taints that are tolerated. Default: any.
    pub enum TaintEffect {
        NoSchedule = "NoSchedule",
        PreferNoSchedule = "PreferNoSchedule",
        NoExecute = "NoExecute",
    }
}

choice! {
    /// What runs the pods. Default: `DaemonSet`.
    pub enum Workload {
        /// One pod on each selected node.
        DaemonSet = "DaemonSet",
        /// A few pods, spread over nodes, with a disruption budget. Suits many tenants.
        Deployment = "Deployment",
    }
}

record! {
    /// As in a container. Default: requests of 25m and 32Mi.
    pub struct Resources {
        "requests" requests: Amounts,
        "limits" limits: Amounts,
    }
}

record! {
    /// CPU and memory.
    pub struct Amounts {
        /// Such as `100m`.
        "cpu" cpu: Quantity,
        /// Such as `64Mi`.
        "memory" memory: Quantity,
    }
}

impl Hosted {
    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    pub fn service_type(&self) -> ServiceType {
        self.service_type.unwrap_or(ServiceType::NodePort)
    }

    /// Whether clients dial node ports.
    pub fn is_on_node_ports(&self) -> bool {
        self.service_type() == ServiceType::NodePort
    }

    /// A server is one unless it has a plain address. The other hosts are what the servers are.
    pub fn is_bare_metal(&self, cluster: &Cluster, host: &Host) -> bool {
        let is_plain = cluster.has_plain_servers || (host.is_control_plane() && host.is_plain());
        host.names_bare_metal_host() || self.label_hosts.unwrap_or(!is_plain)
    }

    pub fn labels_host(&self, cluster: &Cluster, host: &Host) -> bool {
        self.label_hosts != Some(false) && host.is_node() && self.is_bare_metal(cluster, host)
    }

    /// The values of both kinds of annotation.
    pub fn annotation_texts(&self) -> impl Iterator<Item = &str> {
        self.annotations.iter().chain(&self.service_annotations).flatten().map(|(_, text)| &**text)
    }

    pub(super) fn tolerations(&self) -> Vec<Json> {
        let stated = |Toleration { key, operator, value, effect, seconds }: &Toleration| {
            let fields = [
                ("key", json!(key)),
                ("operator", json!(operator)),
                ("value", json!(value)),
                ("effect", json!(effect)),
                ("tolerationSeconds", json!(seconds)),
            ];
            fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
        };
        self.tolerations.iter().flatten().map(stated).collect()
    }

    pub fn workload(&self) -> Workload {
        self.workload.unwrap_or(Workload::DaemonSet)
    }

    pub fn replicas(&self) -> u32 {
        self.replicas.map_or(2, |replicas| replicas.0)
    }

    pub fn worker_ports(&self) -> impl Iterator<Item = Port> {
        self.worker_ports.iter().flatten().flat_map(|range| range.ports())
    }

    pub(super) fn haproxy(&self, cluster: &Cluster) -> Tuning<'_> {
        let connections =
            self.max_connections.map_or_else(|| Tuning::shared_connections(cluster.node_names().len()), |most| most.0);
        Tuning {
            image: self.image.as_ref(),
            metrics_port: self.metrics_port,
            listeners: self.listeners(),
            ..Tuning::new(Proxy::Haproxy, &self.timeouts, &self.health_check, connections)
        }
    }

    pub(super) fn node_selector(&self) -> Json {
        self.node_selector
            .as_ref()
            .map_or_else(|| json!({"node-role.kubernetes.io/control-plane": ""}), |selector| json!(selector))
    }

    pub(super) fn resources(&self) -> Json {
        let Some(resources) = &self.resources else { return json!({"requests": {"cpu": "25m", "memory": "32Mi"}}) };
        let amounts = |amounts: &Amounts| {
            let stated = [("cpu", &amounts.cpu), ("memory", &amounts.memory)].into_iter();
            stated.filter_map(|(name, amount)| Some((name, json!(amount.as_ref()?)))).collect::<Json>()
        };
        let stated = [("requests", &resources.requests), ("limits", &resources.limits)].into_iter();
        stated.filter_map(|(name, stated)| Some((name, amounts(stated.as_ref()?)))).collect()
    }
}
