//! A proxy's ports and the servers behind them, in the same terms for haproxy and nginx.

use std::collections::BTreeSet;
use std::net::IpAddr;

use super::running::Config;
use crate::observe::haproxy_sections::{Proxy, Server};
use crate::order::IntoOrdered;
use crate::syntax::Span;
use crate::syntax::configs::Directive;
use crate::values::{Port, PortRange, Scalar};

/// One way through a proxy. A frontend that chooses between backends gives one for each.
pub struct Listener<'r> {
    pub config: &'r Config,
    /// The names of its sections, in lower case.
    pub names: String,
    pub sockets: Vec<Socket>,
    pub backends: Vec<Backend<'r>>,
    pub detail: Detail<'r>,
}

pub enum Detail<'r> {
    /// A port that the proxy answers itself, or whose backend is not defined.
    Own,
    Haproxy(Route<'r>),
    Nginx(Stream<'r>),
}

/// In a `listen` section, `front` and `back` are the same.
pub struct Route<'r> {
    pub front: Proxy<'r>,
    pub back: Proxy<'r>,
    pub servers: Vec<Server<'r>>,
}

/// A `server` in nginx's `stream`.
pub struct Stream<'r> {
    /// Absent for a file that `stream` includes, given alone.
    pub context: Option<&'r Directive<'r>>,
    pub server: &'r Directive<'r>,
    pub upstream: Option<&'r Directive<'r>>,
}

#[derive(Clone)]
pub struct Socket {
    pub address: String,
    /// Absent if it is not known yet.
    pub ports: Option<PortRange>,
    pub span: Span,
}

pub struct Backend<'r> {
    /// nginx's have none.
    pub name: Option<&'r str>,
    pub host: String,
    pub port: Option<Port>,
    pub is_draining: bool,
    pub span: Span,
}

impl Socket {
    pub fn new((address, ports): (String, Option<&str>), span: Span) -> Self {
        Self { address, ports: ports.and_then(PortRange::parse), span }
    }

    pub fn is_loopback(&self) -> bool {
        self.address == "localhost" || IpAddr::parse(&self.address).is_some_and(|ip| ip.is_loopback())
    }
}

impl Backend<'_> {
    pub fn ip(&self) -> Option<IpAddr> {
        IpAddr::parse(&self.host)
    }

    /// Whether it is the API server on the proxy's own host, whichever that is.
    pub fn is_own_host(&self) -> bool {
        self.host == "localhost" || self.ip().is_some_and(|ip| ip.is_loopback())
    }
}

impl<'r> Listener<'r> {
    pub fn span(&self) -> Span {
        self.sockets.first().map_or(self.config.span, |socket| socket.span)
    }

    /// The first of each range.
    pub fn ports(&self) -> impl Iterator<Item = Port> {
        self.sockets.iter().filter_map(|socket| Some(socket.ports?.first))
    }

    pub fn port(&self) -> Option<Port> {
        self.ports().next()
    }

    /// A server without a port is dialled on the port that the client dialled.
    pub fn backend_port(&self) -> Option<Port> {
        self.backends.first()?.port.or(self.port())
    }

    pub fn hosts(&self) -> BTreeSet<&str> {
        self.backends.iter().map(|backend| &*backend.host).into_set()
    }

    /// Whether it serves only its own host.
    pub fn is_local(&self) -> bool {
        self.sockets.iter().all(Socket::is_loopback)
    }
}
