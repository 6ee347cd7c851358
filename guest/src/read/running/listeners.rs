//! A running proxy's other ports, as `listeners` and `metricsPort`. Only those are kept that would work as they do now: a
//! port that ends TLS, reads HTTP or turns clients away is left to the user.

use std::collections::HashSet;

use crate::audit::{Backend, Detail, Listener, Program, Route, Stream, Subject, global};
use crate::document::Role;
use crate::findings::Finding;
use crate::limits;
use crate::observe::haproxy_sections::{Proxy, Server, proxies};
use crate::order::IntoOrdered;
use crate::read::fields::section;
use crate::read::rules::ignored_setting;
use crate::rules::proxy::invalid_listener::is_free_name;
use crate::spelling::lists;
use crate::syntax::configs::Directive;
use crate::syntax::{Node, Span};
use crate::values::{Bounded, DnsLabel, HostAddress, Port, Scalar, ServerName, UrlPath};

/// What a plain TCP port may have. The rest of `option` and `balance` only tunes it.
const PLAIN_IN_HAPROXY: &str = "bind mode log no option timeout retries maxconn backlog balance hash-type description \
    default_backend default-server server http-check fullconn errorfile log-format stats";
const PLAIN_IN_NGINX: &str = "listen proxy_pass proxy_timeout proxy_connect_timeout proxy_protocol access_log error_log \
    proxy_socket_keepalive proxy_next_upstream";

type Fields<'a> = Vec<(&'static str, Node<'a>)>;

/// `vips` are the API's. `hosts` are those that the rest of the input has.
pub fn keep<'a>(
    subject: &Subject,
    api: &Listener,
    vips: &[String],
    hosts: &[Node],
    balancer: &mut Node<'a>,
    remarks: &mut Vec<Finding>,
) {
    // Binding it as the API's port is bound must not open it to anybody new.
    let is_bound_alike = |listener: &Listener| match api.is_local() {
        true => listener.is_local(),
        false => {
            listener.sockets.iter().all(|it| matches!(&*it.address, "0.0.0.0" | "::") || vips.contains(&it.address))
        }
    };
    let others = subject.other_listeners.iter().filter(|it| std::ptr::eq(it.config, api.config));
    let (mut kept, mut names) = (Vec::new(), HashSet::new());
    for listener in others.clone().filter(|it| is_bound_alike(it)).take(limits::AUDITED_PARTS) {
        let Some(own) = of_haproxy(listener).or_else(|| of_nginx(listener)) else { continue };
        let ports = listener.sockets.iter().filter_map(|it| it.ports.filter(|ports| ports.first == ports.last));
        for port in ports.map(|ports| ports.first).into_set() {
            let is_shared =
                subject.apis.iter().chain(others.clone()).filter(|it| it.ports().any(|it| it == port)).count() > 1;
            let Some(servers) = servers(listener, port, api, hosts).filter(|_| !is_shared) else { continue };
            let (span, name) =
                (listener.span(), listener.names.split(' ').next().unwrap_or_default().replace('_', "-"));
            let is_usable = DnsLabel::parse(&name).is_some() && is_free_name(&name) && names.insert(name.clone());
            let name = if is_usable { Node::text(name, span) } else { Node::default() };
            let fields = [("name", name), ("port", Node::text(port.to_string(), span))];
            kept.push(Node::map(fields.into_iter().chain(servers).chain(own.clone()), span));
        }
    }
    if (1..=limits::LISTENERS).contains(&kept.len()) {
        balancer.fill("listeners", Node::list(kept, api.span()));
    }
    if api.config.program == Program::Haproxy {
        balancer.fill(
            "metricsPort",
            proxies(&api.config.directives).into_iter().find_map(|it| metrics_port(it, remarks)).unwrap_or_default(),
        );
    }
}

/// By their role if they are all of its hosts, so that a new host joins them.
fn servers<'a>(listener: &Listener, port: Port, api: &Listener, hosts: &[Node]) -> Option<Fields<'a>> {
    let (span, target) = (listener.span(), listener.backends.first()?.port.unwrap_or(port));
    let is_plain =
        |it: &Backend| it.port.unwrap_or(port) == target && !it.is_draining && ServerName::parse(&it.host).is_some();
    if !listener.backends.iter().all(is_plain) {
        return None;
    }
    let own = listener.hosts().into_iter().map(String::from).into_set();
    let has_role =
        |host: &&Node, role: Role| host.get("roles").one_or_more().iter().any(|it| it.parsed() == Some(role));
    let address = |host: &Node| Some(host.get("address").parsed::<HostAddress>()?.ip.to_string());
    let are_all = |role: &Role| match hosts {
        [] => {
            *role == Role::ControlPlane
                && listener.hosts() == api.hosts()
                && api.backends.iter().all(|it| it.ip().is_some() && !it.is_own_host())
        }
        _ => {
            let addresses: Option<Vec<_>> = hosts.iter().filter(|host| has_role(host, *role)).map(address).collect();
            addresses.is_some_and(|addresses| addresses.into_iter().into_set() == own)
        }
    };
    let to = match [Role::Worker, Role::ControlPlane].into_iter().find(are_all) {
        Some(role) => ("to", Node::text(role.word(), span)),
        None => ("addresses", Node::list(own.into_iter().map(|name| Node::text(name, span)), span)),
    };
    Some(vec![("targetPort", Node::text(target.to_string(), span)), to])
}

fn of_haproxy<'a>(listener: &Listener) -> Option<Fields<'a>> {
    let Detail::Haproxy(route) = &listener.detail else { return None };
    let mut lines = [route.front, route.back].into_iter().flat_map(Proxy::settings);
    let is_plain = |line: &Directive| {
        let has_option = line.name() == "bind" && line.words.iter().skip(2).any(|it| !lists("v4v6 v6only", &it.text));
        lists(PLAIN_IN_HAPROXY, line.name()) && !has_option
    };
    let first = route.servers.first()?;
    let options =
        |server: &Server| ["send-proxy", "send-proxy-v2", "ssl", "backup"].map(|name| server.options.has(name));
    let [v1, v2, is_tls, is_backup] = options(first);
    let are_alike =
        route.servers.iter().all(|it| options(it) == options(first) && it.port.is_some() == it.port_number().is_some());
    if route.http_mode().is_some() || !lines.all(is_plain) || is_tls || is_backup || !are_alike {
        return None;
    }
    let span = first.line.span();
    let limit =
        route.front.setting("maxconn").or(global(listener.config, "maxconn")).and_then(|line| line.words.get(1));
    let limit = limit.filter(|word| Bounded::<4_001, 1_000_000>::parse(&word.text).is_some());
    Some(vec![
        ("proxyProtocol", if v1 || v2 { Node::text(if v2 { "v2" } else { "v1" }, span) } else { Node::default() }),
        ("healthCheck", health_check(route, span)),
        ("maxConnections", limit.map(|word| Node::text(word.text.to_string(), word.span())).unwrap_or_default()),
    ])
}

/// A check by HTTP is kept only if fairlead would ask the same. Otherwise a connection is enough.
fn health_check<'a>(route: &Route, span: Span) -> Node<'a> {
    let Some(server) = route.checked().next() else { return Node::default() };
    let port = server.options.value("port").filter(|word| Port::parse(&word.text).is_some());
    let is_plain = !server.options.has("check-ssl")
        && route.expects_success()
        && route.back.settings().all(|line| line.name() != "http-check" || line.word(1) == Some("expect"));
    let arguments =
        route.http_check().filter(|line| is_plain && line.words.len() <= 4).map_or(&[][..], |line| &line.words[2..]);
    let path = arguments.iter().find(|word| UrlPath::parse(&word.text).is_some());
    let [port, path] =
        [port, path].map(|word| word.map(|it| Node::text(it.text.to_string(), it.span())).unwrap_or_default());
    section([("port", port), ("path", path)], span)
}

fn of_nginx<'a>(listener: &Listener) -> Option<Fields<'a>> {
    let Detail::Nginx(stream @ Stream { server, .. }) = &listener.detail else { return None };
    let is_plain =
        |line: &Directive| lists(PLAIN_IN_NGINX, line.name()) && (line.name() != "listen" || line.words.len() == 2);
    let is_guard = |line: &Directive| lists("allow deny proxy_ssl", line.name());
    let has_backup = stream.upstream.iter().flat_map(|it| &it.block).any(|line| line.has_argument("backup"));
    let is_guarded = stream.context.iter().flat_map(|it| &it.block).any(is_guard);
    let header = stream.setting("proxy_protocol").filter(|line| line.word(1) == Some("on"));
    (server.block.iter().all(is_plain) && !has_backup && !is_guarded)
        .then(|| vec![("proxyProtocol", header.map(|line| Node::text("v1", line.span())).unwrap_or_default())])
}

/// That of an exporter which anybody may ask.
fn metrics_port<'a>(proxy: Proxy, remarks: &mut Vec<Finding>) -> Option<Node<'a>> {
    let rules = || proxy.section.all("http-request");
    rules().find(|line| line.has_argument("prometheus-exporter"))?;
    let is_guard = |line: &Directive| line.has_argument("auth") || line.has_argument("src") || line.name() == "acl";
    let bind = proxy
        .binds()
        .next()
        .filter(|bind| matches!(&*bind.address, "0.0.0.0" | "::") && !bind.line.has_argument("ssl"))?;
    let port = Port::parse(bind.ports?)
        .filter(|_| proxy.backend_names().len() <= usize::from(proxy.section.name() == "listen"))?;
    if proxy.section.block.iter().any(is_guard) || !proxy.servers().is_empty() {
        return None;
    }
    if let Some(page) = proxy.section.last("stats") {
        let (message, hint) = (
            "the port is kept for its metrics, but not its stats page",
            "If you need the page, add it to the block `metrics` of the template `haproxy.cfg`.",
        );
        remarks.push(ignored_setting::RULE.finding("", message, hint).span(page.span()));
    }
    Some(Node::text(port.to_string(), bind.word.span()))
}
