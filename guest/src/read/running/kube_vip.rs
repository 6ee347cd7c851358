//! A kube-vip container as the fields of `cluster`.

use crate::audit::{KubeVip, Stated};
use crate::findings::Finding;
use crate::observe::kube_vip::METRICS_ADDRESS;
use crate::read::fields::{bgp_peer, comma_list, section};
use crate::read::rules::ignored_setting;
use crate::spelling::lists;
use crate::syntax::{Entry, Node, Value};
use crate::values::{AsNumber, Bounded, Domain, EnvName, Identifier, Image, Port, Scalar};

/// The variables that fields stand for, or that fairlead works out for each host.
const COVERED: &str = "address vip_address port vip_interface vip_cidr vip_subnet vip_arp bgp_enable cp_enable \
    vip_leaderelection vip_nodename vip_leaseduration vip_renewdeadline vip_retryperiod bgp_as bgp_peers \
    bgp_peeraddress bgp_peeras bgp_peerpass bgp_multihop KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT";
const METRICS: &str = "prometheus_server";
/// Each host has its own.
const OF_ONE_HOST: [&str; 2] = ["bgp_routerid", "bgp_sourceip"];

fn node<'a>(stated: &Stated) -> Node<'a> {
    Node::text(stated.text.clone(), stated.span)
}

fn if_valid<'a, T: Scalar>(stated: Option<&Stated>) -> Node<'a> {
    stated.filter(|stated| T::parse(&stated.text).is_some()).map(node).unwrap_or_default()
}

pub fn cluster<'a>(pod: &KubeVip, remarks: &mut Vec<Finding>) -> Node<'a> {
    let span = pod.image.span;
    let mut not_kept =
        |message: &str, hint: &str, span| remarks.push(ignored_setting::RULE.finding("", message, hint).span(span));
    // Its exporter is on unless a flag turns it off. An address other than all of them stays a variable.
    let metrics = pod.get(METRICS).map_or((METRICS_ADDRESS, span), |address| (&address.text, address.span));
    let metrics_port =
        metrics.0.strip_prefix(':').and_then(Port::parse).map(|port| Node::text(port.to_string(), metrics.1));
    let mut env = Vec::new();
    for (name, value) in &pod.variables {
        if name == "vip_nodename"
            || (name == METRICS && (metrics_port.is_some() || value.text.is_empty()))
            || (name == "cp_namespace" && value.text == "kube-system")
            || (name == "vip_arpRate" && value.text == "500" && !pod.is_on("bgp_enable"))
        {
            continue;
        } else if value.is_unknown() && !name.starts_with("bgp_peer") {
            not_kept("this value is not known from the file, so it is left out", "Set it in the document.", value.span);
        } else if OF_ONE_HOST.contains(&&**name) {
            let hint = "fairlead works out each host's own. `bgpRouterId` on a host states a router id.";
            not_kept("this value is one host's, so it is left out", hint, value.span);
        } else if !lists(COVERED, name) && EnvName::parse(name).is_some() {
            env.push(Entry { key: name.clone().into(), key_span: value.span, node: node(value) });
        }
    }
    if !pod.is_static_pod {
        let hint =
            "Set `cluster.distribution` if it is `k3s` or `rke2`. On kubeadm, static pods replace the DaemonSet.";
        not_kept("a DaemonSet does not show which distribution the cluster has", hint, span);
    }
    let is_bgp = pod.is_on("bgp_enable");
    let peers = pod.get("bgp_peers").map(|list| comma_list(&node(list))).unwrap_or_default();
    let mut kept: Vec<_> = peers.iter().filter_map(bgp_peer).collect();
    if is_bgp && kept.len() < peers.len() {
        let hint = "Add it to `cluster.balancer.bgp.peers`, or the whole variable to `cluster.balancer.env`.";
        not_kept("a peer in `bgp_peers` has parts that a document has no field for, so it is left out", hint, span);
    }
    if let Some(address) = pod.get("bgp_peeraddress").filter(|address| !address.is_unknown()) {
        let number = if_valid::<AsNumber>(pod.get("bgp_peeras")).or(&Node::text("65000", address.span)).clone();
        let fields = [
            ("address", node(address)),
            ("as", number),
            ("password", pod.get("bgp_peerpass").map(node).unwrap_or_default()),
            ("multihop", if_valid::<bool>(pod.get("bgp_multihop"))),
        ];
        kept.push(Node::map(fields, address.span));
    }
    let bgp = [("as", if_valid::<AsNumber>(pod.get("bgp_as"))), ("peers", Node::list(kept, span))];
    // The three times only fit together, so one that is stated brings this release's defaults for the others.
    let lease = pod.lease().zip(pod.stated_lease()).map(|(lease, stated)| {
        let times = [
            ("duration", lease.duration),
            ("renewDeadline", lease.renew_deadline),
            ("retryPeriod", lease.retry_period),
        ];
        let time = |seconds: u32| Stated { text: seconds.to_string(), span: stated.span };
        section(times.map(|(key, seconds)| (key, if_valid::<Bounded<1, 3600>>(Some(&time(seconds))))), stated.span)
    });
    let balancer = [
        ("type", Node::text("kube-vip", span)),
        ("image", if_valid::<Image>(Some(&pod.image))),
        ("mode", if is_bgp { Node::text("bgp", span) } else { Node::default() }),
        ("bgp", if is_bgp { Node::map(bgp, span) } else { Node::default() }),
        ("lease", lease.unwrap_or_default()),
        ("metricsPort", metrics_port.unwrap_or_default()),
        ("env", if env.is_empty() { Node::default() } else { Node { value: Value::Map(env), span } }),
    ];
    let version =
        pod.machines.as_ref().and_then(|machines| Some(machines.version.as_ref()?.to_json().as_str()?.to_owned()));
    let fields = [
        ("kubernetesVersion", version.map(|version| Node::text(version, span)).unwrap_or_default()),
        ("endpoint", section([("domain", if_valid::<Domain>(pod.address()))], span)),
        ("apiServerPort", if_valid::<Port>(pod.get("port"))),
        ("interface", if_valid::<Identifier>(pod.get("vip_interface").filter(|_| !is_bgp))),
        ("balancer", Node::map(balancer, span)),
    ];
    Node::map(fields, span)
}
