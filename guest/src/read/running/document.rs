//! A running balancer as a document. Its timeouts and checks are left behind, unless they are more generous than the defaults.

use std::collections::HashSet;
use std::net::IpAddr;

use super::{kube_vip, listeners};
use crate::audit::rules::ambiguous_api;
use crate::audit::{Instance, Listener, Program, Subject, global};
use crate::document::Role;
use crate::findings::Finding;
use crate::model::Tuning;
use crate::observe::keepalived::{election, significant_part};
use crate::read::fields::{role_list, section};
use crate::read::rules::ignored_setting;
use crate::state::installed::Election;
use crate::syntax::{Node, Span};
use crate::values::{Domain, HostAddress, HostName, Identifier, Scalar};

fn text<'a>(value: impl ToString, span: Span) -> Node<'a> {
    Node::text(value.to_string(), span)
}

fn not_kept(message: impl Into<String>, hint: &str, span: Span) -> Finding {
    ignored_setting::RULE.finding("", message, hint).span(span)
}

/// The document has only valid values. `remarks` gets what is unclear, and what a document cannot say.
pub fn as_document<'a>(subject: &Subject, stated_hosts: &[Node], remarks: &mut Vec<Finding>) -> Node<'a> {
    ambiguous_api::check(subject, remarks);
    let (api, vips) = (subject.apis.iter().min_by_key(|api| api.is_local()), subject.vips());
    let mut pods: Vec<_> = subject.kube_vips().collect();
    pods.retain(|pod| subject.wanted_address.is_none_or(|address| pod.vip().is_none_or(|vip| vip == address)));
    let of_pods = pods.iter().flat_map(|pod| pod.placed_vips());
    let mut addresses: Vec<_> = vips.iter().map(|vip| (vip.address.ip, vip.span)).chain(of_pods).collect();
    let mut seen = HashSet::new();
    addresses.retain(|(address, _)| seen.insert(*address));
    let second = second_vip(subject, &mut addresses);
    let ambiguity = ambiguous_api::among_vips(&addresses);
    let vip = vips.first().filter(|_| ambiguity.is_none()).map(|vip| vip.address);
    let holds_vip = |instance: &&Instance| vip.is_none_or(|vip| instance.vips.iter().any(|it| it.address.ip == vip.ip));
    let instances: Vec<_> = subject.instances.iter().filter(holds_vip).collect();

    let mut cluster = match (instances.first(), pods.first(), api) {
        (Some(instance), ..) => keepalived(instance, api, remarks),
        (None, Some(pod), _) => kube_vip::cluster(pod, remarks),
        (None, None, Some(api)) => proxy(api, remarks),
        (None, None, None) => Node::default(),
    };
    if let Some((address, span)) = addresses.first().filter(|_| ambiguity.is_none()) {
        cluster.fill("endpoint.address", text(address, *span));
        cluster.fill("endpoint.address6", second.map(|(address, span)| text(address, span)).unwrap_or_default());
    }
    remarks.extend(ambiguity);
    if let Some(api) = api {
        let is_shared = cluster.at("balancer.type").str().is_some_and(|kind| !["haproxy", "nginx"].contains(&kind));
        let beside = subject.apis.iter().find(|api| is_shared && api.is_local());
        if let Some(beside) = beside {
            cluster.fill("balancer.localProxy", text(true, beside.span()));
            if beside.config.program == Program::Nginx {
                cluster.fill("balancer.localProxySettings.type", text(Program::Nginx, beside.span()));
            }
        }
        let port = api.port().filter(|_| beside.is_none() || !api.is_local());
        cluster.fill("endpoint.port", port.map(|port| text(port, api.span())).unwrap_or_default());
        cluster
            .fill("apiServerPort", api.backend_port().map(|port| text(port, api.backends[0].span)).unwrap_or_default());
        if matches!(cluster.at("balancer.type").str(), Some("keepalived" | "haproxy" | "nginx")) {
            tuning(subject, cluster.field_mut("balancer"));
        }
        if matches!(cluster.at("balancer.type").str(), Some("keepalived" | "haproxy")) {
            let vips: Vec<_> = addresses.iter().chain(&second).map(|(address, _)| address.to_string()).collect();
            listeners::keep(subject, api, &vips, stated_hosts, cluster.field_mut("balancer"), remarks);
        }
    }
    let span = api.map(Listener::span).or(addresses.first().map(|(_, span)| *span)).unwrap_or_default();
    let hosts = if stated_hosts.is_empty() { hosts(api, &instances, vip, remarks) } else { Vec::new() };
    let hosts = if hosts.is_empty() { Node::default() } else { Node::list(hosts, span) };
    Node::map([("cluster", cluster), ("hosts", hosts)], span)
}

/// Takes the only IPv6 address of the API's instances and pods out of `addresses`, if one in IPv4 is there too.
fn second_vip(subject: &Subject, addresses: &mut Vec<(IpAddr, Span)>) -> Option<(IpAddr, Span)> {
    let held = subject.instances.iter().flat_map(|instance| &instance.vips).map(|vip| (vip.address.ip, vip.span));
    let in_ipv6: Vec<_> = addresses.iter().copied().chain(held).filter(|(address, _)| address.is_ipv6()).collect();
    let second = *in_ipv6.first().filter(|(first, _)| in_ipv6.iter().all(|(other, _)| other == first))?;
    addresses.iter().any(|(address, _)| address.is_ipv4()).then(|| {
        addresses.retain(|(address, _)| address.is_ipv4());
        second
    })
}

fn keepalived<'a>(instance: &Instance, api: Option<&Listener>, remarks: &mut Vec<Finding>) -> Node<'a> {
    let span = instance.block.span();
    let id = instance.number("virtual_router_id").filter(|id| (1..=255).contains(id));
    let id = id.zip(instance.block.last("virtual_router_id")).map(|(id, line)| text(id, line.span()));
    let password = instance.auth_pass().map(|line| &line.words[1]).filter(|word| !word.text.starts_with('$'));
    let version = match election(&instance.config.directives, instance.block) {
        Some(Election::Vrrp { version, ipv6: false, .. }) => text(version, span),
        _ => Node::default(),
    };
    let balancer = [
        ("type", text("keepalived", span)),
        ("vrrpVersion", version),
        ("routerId", id.unwrap_or_default()),
        ("unicast", if instance.is_unicast() { text(true, span) } else { Node::default() }),
        ("authPass", password.map(|word| text(significant_part(&word.text), word.span())).unwrap_or_default()),
    ];
    match api {
        None => {
            let hint = "If a proxy runs here, give its config too. If not, set `cluster.endpoint.port` to a free port.";
            remarks.push(not_kept("fairlead's keepalived always has an haproxy behind it", hint, span));
        }
        Some(api) if api.config.program == Program::Nginx => {
            let hint = "Stop nginx as you apply the document: its port is needed.";
            remarks.push(not_kept("fairlead puts haproxy behind keepalived, in place of nginx", hint, api.span()));
        }
        Some(_) => {}
    }
    let is_foreign =
        |name: &str| name.starts_with("notify") || ["virtual_routes", "virtual_rules", "use_vmac"].contains(&name);
    for line in instance.block.block.iter().filter(|line| is_foreign(line.name())) {
        let hint = "If you need it, add it to the block `instance` of the template `keepalived.conf`.";
        remarks.push(not_kept("a document has no field for this", hint, line.words[0].span()));
    }
    let interface = instance.block.last("interface").and_then(|line| line.words.get(1));
    let interface = interface.filter(|word| Identifier::parse(&word.text).is_some());
    let interface = interface.map(|word| text(&word.text, word.span())).unwrap_or_default();
    Node::map([("interface", interface), ("balancer", Node::map(balancer, span))], span)
}

/// A proxy with no VIP: each node's own, or one outside the cluster.
fn proxy<'a>(api: &Listener, remarks: &mut Vec<Finding>) -> Node<'a> {
    let span = api.span();
    if api.is_local() {
        let fields = [("type", text(api.config.program, span)), ("dial", text("loopback", span))];
        return Node::map([("balancer", Node::map(fields, span))], span);
    }
    let message = format!(
        "with no keepalived beside it, this {} is taken to be a balancer that you go on running",
        api.config.program
    );
    let hint = "If keepalived moves an address to it, give `keepalived.conf` too.";
    remarks.push(not_kept(message, hint, span));
    let address = |address: &str| match IpAddr::parse(address) {
        Some(ip) => (!ip.is_unspecified() && !ip.is_loopback()).then_some("address"),
        None => Domain::parse(address).map(|_| "domain"),
    };
    let endpoint = api.sockets.iter().find_map(|it| Some((address(&it.address)?, text(&it.address, it.span))));
    Node::map(
        [("endpoint", section(endpoint, span)), ("balancer", section([("type", text("external", span))], span))],
        span,
    )
}

fn tuning(subject: &Subject, balancer: &mut Node) {
    let of_haproxy = subject.routes().filter_map(|(_, route)| route.idle());
    let of_nginx =
        subject.streams().filter_map(|(_, it)| it.time("proxy_timeout", Tuning::IDLE).zip(it.setting("proxy_timeout")));
    if let Some((idle, line)) = of_haproxy.chain(of_nginx).find(|(idle, _)| *idle > Tuning::IDLE) {
        balancer.fill("timeouts.idle", text(idle, line.span()));
    }
    let limit = subject.routes().find_map(|(api, _)| global(api.config, "maxconn")?.words.get(1));
    let is_generous = |most: u32| (Tuning::shared_connections(1) + 1..=1_000_000).contains(&most);
    if let Some(limit) = limit.filter(|word| word.text.parse().is_ok_and(is_generous)) {
        balancer.fill("maxConnections", text(&limit.text, limit.span()));
    }
}

fn hosts<'a>(
    api: Option<&Listener>,
    instances: &[&Instance],
    vip: Option<HostAddress>,
    remarks: &mut Vec<Finding>,
) -> Vec<Node<'a>> {
    // keepalived's prefix is the only one in these files.
    let subnet = vip.and_then(HostAddress::subnet).filter(|subnet| subnet.prefix_len() < subnet.max_prefix_len());
    let address = |ip: IpAddr, span| match subnet.filter(|subnet| subnet.contains(&ip)) {
        Some(subnet) => text(format!("{ip}/{}", subnet.prefix_len()), span),
        None => text(ip, span),
    };
    let after =
        |start: &str, ip: IpAddr| format!("{start}-{}", ip.to_string().replace(['.', ':'], "-").trim_matches('-'));
    let (mut hosts, mut names, mut known) = (Vec::new(), HashSet::new(), HashSet::new());
    for backend in
        api.iter().flat_map(|api| &api.backends).filter(|it| !it.is_own_host() && known.insert(it.host.clone()))
    {
        let label = backend.name.filter(|name| IpAddr::parse(name).is_none()).map(|name| name.replace('_', "-"));
        let own = backend.ip().map_or_else(|| backend.host.replace('_', "-"), |ip| after("server", ip));
        // A name in DNS is more likely the node's than a label is.
        let candidates = if backend.ip().is_some() { [label, Some(own)] } else { [Some(own), label] };
        let is_free = |name: &String| HostName::parse(name).is_some() && names.insert(name.to_lowercase());
        let Some(name) = candidates.into_iter().flatten().find(is_free) else {
            remarks.push(not_kept(
                "this server has no name that a host could have",
                "Add it to `hosts` yourself.",
                backend.span,
            ));
            continue;
        };
        let fields = [
            ("name", text(name, backend.span)),
            ("roles", role_list([Role::ControlPlane])),
            ("address", backend.ip().map(|ip| address(ip, backend.span)).unwrap_or_default()),
            ("state", if backend.is_draining { text("draining", backend.span) } else { Node::default() }),
        ];
        hosts.push(Node::map(fields, backend.span));
    }
    let lists = instances.iter().flat_map(|instance| instance.block.all("unicast_peer")).flat_map(|list| &list.block);
    let sources = instances.iter().flat_map(|instance| instance.block.all("unicast_src_ip"));
    let holders =
        sources.chain(lists).flat_map(|line| &line.words).filter_map(|it| Some((IpAddr::parse(&it.text)?, it.span())));
    let has_addresses = api.is_some_and(|api| api.backends.iter().all(|backend| backend.ip().is_some()));
    let servers = hosts.len();
    for (ip, span) in holders.filter(|(ip, _)| has_addresses && known.insert(ip.to_string())) {
        let fields = [
            ("name", text(after("balancer", ip), span)),
            ("roles", role_list([Role::Balancer])),
            ("address", address(ip, span)),
        ];
        hosts.push(Node::map(fields, span));
    }
    if let Some(api) = api {
        let lacks_holders = !instances.is_empty() && hosts.len() == servers;
        let (message, hint) = match lacks_holders {
            true => (
                "these files name only the API servers: not the workers, nor the hosts that run keepalived",
                "Add the workers to `hosts`, and with the role `balancer` any other hosts that hold the VIP. Name each as its node is named.",
            ),
            false => (
                "these files do not name the workers",
                "Add them to `hosts`, or give `kubectl get nodes -o yaml` too. Name each host as its node is named.",
            ),
        };
        remarks.push(not_kept(message, hint, api.span()));
    }
    hosts
}
