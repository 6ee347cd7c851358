//! What an `haproxy.cfg` listens on, and where it sends the connections.

use std::collections::{BTreeMap, BTreeSet};

use super::ports::{Listeners, split};
use crate::state::installed::{Place, Server};
use crate::syntax::configs::{Directive, Word, haproxy};
use crate::values::{Port, Scalar};

/// A `frontend`, `backend` or `listen` section, with the `defaults` section that it inherits from.
#[derive(Clone, Copy)]
struct Proxy<'c> {
    section: &'c Directive<'c>,
    defaults: Option<&'c Directive<'c>>,
}

pub fn listeners(path: &str, text: &str) -> Listeners {
    let config = haproxy::parse(path, text);
    let mut listeners = Listeners::default();
    listeners.is_partial = !config.unread.is_empty();
    let proxies = proxies(&config.directives);
    let backends = proxies.iter().filter(|proxy| proxy.section.name() != "frontend");
    let backends: BTreeMap<_, _> = backends.map(|proxy| (proxy.name(), proxy.servers(&mut listeners))).collect();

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
            for (address, ports) in bind.text.split(',').filter_map(tcp_address).map(split) {
                listeners.add(address, ports, &servers, Place::new(path, bind.offset));
            }
        }
    }
    listeners
}

/// Those that are not disabled.
fn proxies<'c>(sections: &'c [Directive<'c>]) -> Vec<Proxy<'c>> {
    let (mut proxies, mut latest, mut named) = (Vec::new(), None, BTreeMap::new());
    for section in sections {
        match section.name() {
            "defaults" => {
                latest = Some(section);
                named.insert(section.word(1), section);
            }
            "frontend" | "backend" | "listen" => {
                let defaults = section.value_of("from").and_then(|name| named.get(&Some(name)).copied()).or(latest);
                proxies.push(Proxy { section, defaults });
            }
            _ => {}
        }
    }
    proxies.retain(|proxy| !is_disabled(proxy.settings().map(Directive::name)));
    proxies
}

/// The later of `enabled` and `disabled` wins.
fn is_disabled<'w>(words: impl Iterator<Item = &'w str>) -> bool {
    words.filter(|word| matches!(*word, "enabled" | "disabled")).last() == Some("disabled")
}

/// An address without its prefix, unless it is not TCP: a Unix socket, a descriptor, or QUIC.
fn tcp_address(written: &str) -> Option<&str> {
    match written.split_once('@') {
        Some((prefix, address)) => {
            ["ip", "tcp", "mptcp", "stream+ip"].iter().any(|tcp| prefix.starts_with(tcp)).then_some(address)
        }
        None => (!written.starts_with('/')).then_some(written),
    }
}

impl<'c> Proxy<'c> {
    fn name(self) -> &'c str {
        self.section.word(1).unwrap_or_default()
    }

    /// The inherited ones first.
    fn settings(self) -> impl Iterator<Item = &'c Directive<'c>> {
        self.defaults.into_iter().chain([self.section]).flat_map(|section| &section.block)
    }

    /// Before haproxy 1.6, an address could also follow the section's name.
    fn binds(self) -> impl Iterator<Item = &'c Word> {
        let in_header = self.section.words.get(2).filter(|word| word.text.contains(':'));
        in_header.into_iter().chain(self.section.all("bind").filter_map(|bind| bind.words.get(1)))
    }

    fn backend_names(self) -> BTreeSet<&'c str> {
        let default = self.settings().filter(|setting| setting.name() == "default_backend").last();
        let own = (self.section.name() == "listen").then(|| self.name());
        let default = default.and_then(|setting| setting.word(1)).or(own);
        self.section.all("use_backend").filter_map(|rule| rule.word(1)).chain(default).collect()
    }

    /// Those that are not disabled.
    fn servers(self, listeners: &mut Listeners) -> Vec<Server> {
        let (mut servers, mut inherited) = (Vec::new(), Options::default());
        for setting in self.settings() {
            let address_at = match setting.name() {
                "default-server" => {
                    inherited = inherited.with(setting.arguments());
                    continue;
                }
                "server" => 2,
                "server-template" => 3,
                _ => continue,
            };
            let Some((address, options)) = setting.words.get(address_at..).and_then(<[_]>::split_first) else {
                continue;
            };
            let options = inherited.with(options);
            let Some((host, port)) = tcp_address(&address.text).filter(|_| !options.is_disabled).map(split) else {
                continue;
            };
            // A port such as `+1000` counts from the one that the client dialled.
            let number = port.filter(|port| !port.starts_with('+')).and_then(Port::parse);
            listeners.is_partial |= port.is_some() != number.is_some() || host.contains('$');
            let place = Place::new(setting.file, address.offset);
            servers.push(Server { place, ..Server::new(host, number, options.has_no_weight) });
        }
        servers
    }
}

#[derive(Clone, Copy, Default)]
struct Options {
    is_disabled: bool,
    has_no_weight: bool,
}

impl Options {
    fn with(self, words: &[Word]) -> Self {
        let inherited = self.is_disabled.then_some("disabled");
        let weight = words.windows(2).rfind(|pair| pair[0].text == "weight");
        Self {
            is_disabled: is_disabled(inherited.into_iter().chain(words.iter().map(|word| &*word.text))),
            has_no_weight: weight.map_or(self.has_no_weight, |pair| pair[1].text == "0"),
        }
    }
}
