//! What an `haproxy.cfg` listens on, and where it sends the connections.

use super::haproxy_sections::{Proxy, proxies};
use super::ports::Listeners;
use crate::order::IntoOrdered;
use crate::state::installed::{Place, Server};
use crate::syntax::configs::haproxy;

pub fn listeners(path: &str, text: &str) -> Listeners {
    let config = haproxy::parse(path, text);
    let mut listeners = Listeners::default();
    listeners.is_partial = !config.unread.is_empty();
    let proxies = proxies(&config.directives);
    let backends = proxies.iter().filter(|proxy| proxy.section.name() != "frontend");
    let backends = backends.map(|proxy| (proxy.name(), servers(*proxy, &mut listeners))).into_map();

    for proxy in proxies.iter().filter(|proxy| proxy.section.name() != "backend") {
        let mut servers = Vec::new();
        for name in proxy.backend_names() {
            // The name may be an expression, which is worked out for each connection.
            match backends.get(name).filter(|_| listeners.has_room()) {
                Some(found) => servers.extend_from_slice(found),
                None => listeners.is_partial = true,
            }
        }
        for bind in proxy.binds() {
            listeners.add(bind.address, bind.ports, &servers, Place::new(path, bind.word.offset));
        }
    }
    listeners
}

fn servers(proxy: Proxy, listeners: &mut Listeners) -> Vec<Server> {
    let mut servers = Vec::new();
    for server in proxy.servers() {
        let number = server.port_number();
        listeners.is_partial |= server.port.is_some() != number.is_some() || server.host.contains('$');
        let place = Place::new(server.line.file, server.address.offset);
        let has_no_weight = server.has_no_weight();
        servers.push(Server { place, ..Server::new(server.host, number, has_no_weight) });
    }
    servers
}
