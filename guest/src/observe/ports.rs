//! What haproxy's and nginx's readers share: addresses with ports, and the listeners made of them.

use std::net::{IpAddr, Ipv4Addr};

use crate::limits;
use crate::state::installed::{Listener, Place, Server};
use crate::values::{PortRange, Scalar};

/// A host in its usual spelling, and what follows its last colon. An IPv6 address may lack its brackets.
pub fn split(socket: &str) -> (String, Option<&str>) {
    let (host, port) = match socket.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, rest)) => (host, rest.strip_prefix(':')),
        None => socket.rsplit_once(':').map_or((socket, None), |(host, port)| (host, Some(port))),
    };
    let address = if matches!(host, "" | "*") { Some(Ipv4Addr::UNSPECIFIED.into()) } else { IpAddr::parse(host) };
    (address.map_or_else(|| host.to_lowercase(), |address| address.to_string()), port.filter(|port| !port.is_empty()))
}

#[derive(Default)]
pub struct Listeners {
    pub list: Vec<Listener>,
    /// Whether a port or a server could not be worked out.
    pub is_partial: bool,
    servers: usize,
}

impl Listeners {
    pub fn add(&mut self, address: String, ports: Option<&str>, servers: &[Server], place: Place) {
        self.servers += servers.len();
        let Some(PortRange { first, last }) = ports.and_then(PortRange::parse).filter(|_| self.has_room()) else {
            return self.is_partial = true;
        };
        let last_port = (last != first).then_some(last);
        self.list.push(Listener { last_port, place, ..Listener::new(first, vec![address], servers.to_vec()) });
    }

    pub fn has_room(&self) -> bool {
        self.servers <= limits::CONFIG_SERVERS
    }
}
