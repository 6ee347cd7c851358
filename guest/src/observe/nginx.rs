//! What an nginx config listens on, and where its `stream` servers send the connections.

use super::files::View;
use super::ports::{Listeners, split};
use crate::order::IntoOrdered;
use crate::state::installed::{Place, Server};
use crate::syntax::configs::{Directive, nginx};
use crate::values::{Port, Scalar};

pub fn listeners<'a>(view: &View<'_, 'a>, path: &'a str) -> Listeners {
    let config = view.expand(path, &nginx::parse);
    let mut listeners = Listeners::default();
    listeners.is_partial = config.is_partial;
    for context in config.directives.iter().filter(|context| matches!(context.name(), "stream" | "http")) {
        let is_http = context.name() == "http";
        let upstream = |block: &Directive| block.all("server").filter_map(server).collect::<Vec<_>>();
        let upstreams = context.all("upstream").map(|block| (block.word(1), upstream(block))).into_map();
        let of_all_upstreams: Vec<_> = upstreams.values().flatten().cloned().collect();
        for block in context.all("server") {
            let pass = block.all("proxy_pass").next_back().filter(|_| !is_http);
            let single = Vec::from_iter(pass.and_then(server).filter(|server| server.port.is_some()));
            let servers = pass.and_then(|pass| upstreams.get(&pass.word(1))).unwrap_or(&single);
            // Where the target is not plain, as with a variable, it may be any upstream.
            let is_unclear = !is_http && servers.is_empty() && block.all("return").next().is_none();
            let servers = if is_unclear { &of_all_upstreams } else { servers };
            listeners.is_partial |= is_unclear;
            for listen in block.all("listen") {
                if let Some((address, ports)) = tcp_socket(listen) {
                    let place = Place::new(listen.file, listen.words[1].offset);
                    listeners.add(address, ports.or(is_http.then_some("80")), servers, place);
                }
            }
        }
    }
    listeners
}

/// The address and the ports of a `listen`, unless it is not TCP.
pub fn tcp_socket<'d>(listen: &'d Directive) -> Option<(String, Option<&'d str>)> {
    let is_udp = listen.has_argument("udp") || listen.has_argument("quic");
    let word = listen.word(1).filter(|word| !is_udp && !word.starts_with("unix:"))?;
    let is_port = word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    Some(if is_port { (split("").0, Some(word)) } else { split(word) })
}

/// From an upstream's `server`, or a `proxy_pass`.
fn server(directive: &Directive) -> Option<Server> {
    let address = directive.words.get(1).filter(|word| !word.text.starts_with("unix:") && !word.text.contains('$'))?;
    let (host, port) = split(&address.text);
    let is_down = directive.words[2..].iter().any(|word| word.text == "down");
    Some(Server {
        place: Place::new(directive.file, address.offset),
        ..Server::new(host, port.and_then(Port::parse), is_down)
    })
}
