//! What a running balancer has that its replacement would not.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, SocketAddr};

use super::takeover::{Files, old_pods};
use crate::artifact::Artifact;
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::changes::lost_on_takeover::RULE;
use crate::syntax::{self, Budget, Node, Span, secrets};
use crate::values::HostName;
use crate::words::{names, quoted};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Loss {
    /// The field that would keep the thing.
    path: String,
    what: String,
    hint: String,
    severity: Severity,
}

impl Loss {
    /// Of something that the new balancer works without.
    fn new(path: &str, what: String, hint: impl Into<String>) -> Self {
        Self { path: path.into(), what, hint: hint.into(), severity: Severity::Warning }
    }

    /// Of something that clients dial.
    fn cutting_off(self) -> Self {
        let hint = format!("{} To give it up, add `--set policy.severity.{}=warning`.", self.hint, RULE.code);
        Self { hint, severity: Severity::Error, ..self }
    }
}

/// The first container of a pod or a DaemonSet.
pub struct Pod {
    image: String,
    /// Variables that have a value of their own.
    variables: BTreeMap<String, String>,
    folders: Vec<String>,
}

impl Pod {
    pub fn read(text: &str) -> Option<Self> {
        let documents = syntax::parse(text, Span::NONE, &mut Budget::default()).ok()?;
        let mut specs = documents.iter().map(|object| object.at("spec.template.spec").or(object.get("spec")));
        let (spec, container) = specs.find_map(|spec| Some((spec, spec.get("containers").items().first()?)))?;
        let variable =
            |variable: &Node| Some((variable.get("name").str()?.into(), variable.get("value").str()?.into()));
        Some(Self {
            image: container.get("image").str()?.into(),
            variables: container.get("env").items().iter().filter_map(variable).collect(),
            folders: spec
                .get("volumes")
                .items()
                .iter()
                .filter_map(|volume| Some(volume.at("hostPath.path").str()?.into()))
                .collect(),
        })
    }

    pub fn vip(&self) -> Option<IpAddr> {
        self.variables.get("address").or(self.variables.get("vip_address"))?.parse().ok()
    }

    fn program(&self) -> Option<&'static str> {
        ["kube-vip", "haproxy", "nginx"]
            .into_iter()
            .find(|program| self.image.rsplit('/').take(1).any(|name| name.contains(program)))
    }
}

pub fn report(
    cluster: &Cluster,
    observed: &BTreeMap<HostName, Files>,
    artifacts: &[Artifact],
    findings: &mut Findings,
) {
    let new_pods: Vec<_> =
        artifacts.iter().filter_map(|artifact| Some((artifact, Pod::read(&artifact.content)?))).collect();
    let mut losses: BTreeMap<Loss, Vec<&HostName>> = BTreeMap::new();
    let mut parsed = HashMap::new();
    for (host, files) in observed {
        let applied = files
            .iter()
            .filter(|(path, _)| path.starts_with(&cluster.distribution.auto_apply_dir()) && path.contains("kube-vip"));
        for text in old_pods(cluster, files).map(|(.., text)| text).chain(applied.map(|(_, text)| text.0)) {
            let Some(old) = parsed.entry(text).or_insert_with(|| Pod::read(text)) else { continue };
            let same_program = new_pods.iter().filter(|(_, new)| new.program() == old.program());
            let new = same_program.min_by_key(|(artifact, _)| !artifact.hosts.has(host)).map(|(_, new)| new);
            let configs = files.iter().filter(|(path, _)| old.folders.iter().any(|folder| path.starts_with(folder)));
            let configs = configs.filter(|(path, _)| path.ends_with("/haproxy.cfg") || path.ends_with("/nginx.conf"));
            let found = of_pod(cluster, old, new)
                .into_iter()
                .chain(configs.flat_map(|(_, config)| of_config(cluster, host, config.0, artifacts)));
            found.for_each(|loss| losses.entry(loss).or_default().push(host));
        }
    }
    for (Loss { path, what, hint, severity }, mut hosts) in losses {
        hosts.dedup();
        findings.add(
            RULE.finding(
                path,
                format!("the balancer on {} now has {what}; the new one would not", names(&hosts)),
                hint,
            )
            .severity(severity)
            .host(hosts[0]),
        );
    }
}

fn of_pod(cluster: &Cluster, old: &Pod, new: Option<&Pod>) -> Vec<Loss> {
    let keep = |field: &str, what: String| Loss::new(field, what, format!("To keep it, set `{field}` to that."));
    let mut losses = Vec::new();
    let short = |image: &str| image.trim_start_matches("docker.io/").trim_start_matches("library/").to_owned();
    if new.is_some_and(|new| short(&new.image) != short(&old.image)) {
        losses.push(keep("cluster.balancer.image", format!("the image {}", quoted(&old.image))));
    }
    if let Some(vip) = old.vip().filter(|&vip| cluster.vip() != Some(vip)) {
        losses.push(keep("cluster.endpoint.address", format!("the VIP {vip}")).cutting_off());
    }
    let is_on = |name: &str| old.variables.get(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let Some(new) = new else {
        let hint = "Only `type: kube-vip` can keep them, with `svc_enable: \"true\"` in `cluster.balancer.env`.";
        losses.extend(
            is_on("svc_enable")
                .then(|| Loss::new("cluster.balancer.type", "addresses for Services".into(), hint).cutting_off()),
        );
        return losses;
    };
    for (name, value) in old.variables.iter().filter(|(name, value)| new.variables.get(*name) != Some(value)) {
        let setting = if secrets::is_secret_key(name) {
            format!("another {}", quoted(name))
        } else {
            quoted(&format!("{name}={value}"))
        };
        let field = match &**name {
            // These are off, have no effect alone, are kube-vip's defaults, or were reported above.
            _ if value.eq_ignore_ascii_case("false") => continue,
            "address" | "vip_address" | "vip_cidr" | "vip_subnet" | "vip_nodename" | "lb_port" | "bgp_peeras" => {
                continue;
            }
            "vip_leasename" | "svc_leasename" | "dns_mode" | "lb_fwdmethod" | "prometheus_server"
                if matches!(&**value, "plndr-cp-lock" | "plndr-svcs-lock" | "first" | "local" | ":2112") =>
            {
                continue;
            }
            "vip_leaseduration" => "cluster.balancer.lease.duration".into(),
            "vip_renewdeadline" => "cluster.balancer.lease.renewDeadline".into(),
            "vip_retryperiod" => "cluster.balancer.lease.retryPeriod".into(),
            "vip_interface" => "cluster.interface".into(),
            "vip_arp" | "bgp_enable" => "cluster.balancer.mode".into(),
            "port" => "cluster.apiServerPort".into(),
            "bgp_as" => "cluster.balancer.bgp.as".into(),
            "bgp_peers" | "bgp_peeraddress" | "bgp_peerpass" => "cluster.balancer.bgp.peers".into(),
            "bgp_routerid" => "hosts[].bgpRouterId".into(),
            _ if !crate::values::spelled_with(name, "_", 255) => continue,
            _ => format!("cluster.balancer.env.{name}"),
        };
        losses.push(match &**name {
            "svc_enable" => keep(&field, format!("addresses for Services ({setting})")).cutting_off(),
            _ => keep(&field, setting),
        });
    }
    losses
}

/// The backends and the listening ports of an haproxy or nginx config that the host's new files do not mention.
fn of_config(cluster: &Cluster, host: &HostName, config: &str, artifacts: &[Artifact]) -> Vec<Loss> {
    let is_kept =
        |text: &str| artifacts.iter().any(|artifact| artifact.hosts.has(host) && artifact.content.contains(text));
    let loss = |line: &str| {
        let mut words = line.split(['#', ';']).next()?.split_whitespace();
        match words.next()? {
            "server" => {
                let backend = words.find_map(|word| word.parse::<SocketAddr>().ok())?.ip();
                let hint = "To keep it, add it to `hosts` with the role `control-plane`.";
                (!backend.is_unspecified() && !cluster.control_planes().any(|server| server.owns(backend)))
                    .then(|| Loss::new("hosts", format!("the backend {backend}"), hint))
            }
            "bind" | "listen" => {
                let port: u16 = words.next()?.rsplit(':').next()?.parse().ok()?;
                let hint =
                    "To keep it, set `endpoint.port` or `healthPort`, or add it to the `extra` block in `templates`.";
                let is_lost = u32::from(port) != cluster.endpoint.port.0 && !is_kept(&format!(":{port}"));
                is_lost.then(|| Loss::new("cluster.balancer", format!("a listener on port {port}"), hint).cutting_off())
            }
            _ => None,
        }
    };
    config.lines().filter_map(loss).collect()
}
