//! What nginx's `stream` does with a connection.

use super::listener::{Backend, Detail, Listener, Socket, Stream};
use super::running::Config;
use crate::limits;
use crate::observe::nginx::tcp_socket;
use crate::observe::ports::split;
use crate::syntax::configs::Directive;
use crate::values::{Duration, Port, Scalar};

/// Nothing if there are too many.
pub fn listeners(config: &Config) -> Option<Vec<Listener<'_>>> {
    let own = |server, default_port| Listener {
        config,
        names: String::new(),
        sockets: sockets(server, default_port),
        backends: Vec::new(),
        detail: Detail::Own,
    };
    let of_http = config.all("http").flat_map(|http| http.all("server"));
    let (mut listeners, mut size): (Vec<_>, _) = (of_http.map(|server| own(server, Some("80"))).collect(), 0);
    let streams = config.all("stream").map(|stream| (Some(stream), &stream.block));
    for (context, block) in streams.chain([(None, &config.directives)]) {
        let named = |name| block.iter().filter(move |directive| directive.name() == name);
        for server in named("server") {
            let Some(pass) = server.last("proxy_pass").filter(|pass| pass.words.len() > 1) else {
                listeners.push(own(server, None));
                continue;
            };
            // A variable may turn out to be any upstream's name.
            let is_meant = |upstream: &&Directive| upstream.word(1) == pass.word(1) || pass.words[1].text.contains('$');
            let upstreams: Vec<_> = named("upstream").filter(is_meant).map(Some).collect();
            size += block.len();
            for upstream in if upstreams.is_empty() { vec![None] } else { upstreams } {
                size += server.block.len() + upstream.map_or(0, |upstream| upstream.block.len());
                if size > limits::CONFIG_SERVERS {
                    return None;
                }
                let lines = upstream.map_or_else(|| vec![pass], |upstream| upstream.all("server").collect());
                listeners.push(Listener {
                    names: upstream.and_then(|upstream| upstream.word(1)).unwrap_or_default().to_lowercase(),
                    backends: lines.into_iter().filter_map(backend).collect(),
                    detail: Detail::Nginx(Stream { context, server, upstream }),
                    ..own(server, None)
                });
            }
        }
    }
    Some(listeners)
}

fn sockets(server: &Directive, default_port: Option<&str>) -> Vec<Socket> {
    let socket = |listen: &Directive| {
        let (address, ports) = tcp_socket(listen)?;
        Some(Socket::new((address, ports.or(default_port)), listen.words[1].span()))
    };
    server.all("listen").filter_map(socket).collect()
}

fn backend<'r>(line: &Directive) -> Option<Backend<'r>> {
    let address = line.words.get(1).filter(|word| !word.text.starts_with("unix:"))?;
    let (host, port) = split(&address.text);
    let (port, is_draining) = (port.and_then(Port::parse), line.has_argument("down"));
    Some(Backend { name: None, host, port, is_draining, span: address.span() })
}

impl<'r> Stream<'r> {
    /// The server's own, or else the one that it inherits.
    pub fn setting(&self, name: &str) -> Option<&'r Directive<'r>> {
        self.server.last(name).or_else(|| self.context?.last(name))
    }

    /// A time that is set, or its `default`. Nothing if it is longer than any that matters, or not known.
    pub fn time(&self, name: &str, default: Duration) -> Option<Duration> {
        let Some(line) = self.setting(name) else { return self.context.map(|_| default) };
        // A capital M is months, and a number with no unit counts seconds.
        let text = line.word(1).filter(|text| !text.contains('M'))?;
        Duration::parse(text).or_else(|| Duration::parse(&format!("{text}s")))
    }
}
