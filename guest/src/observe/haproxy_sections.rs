//! haproxy's proxies and servers, with what each inherits from `defaults` and `default-server`.

use std::collections::{BTreeMap, BTreeSet};

use super::ports::split;
use crate::order::IntoOrdered;
use crate::syntax::configs::{Directive, Word};
use crate::values::{Port, Scalar};

/// A `frontend`, `backend` or `listen` section, with the `defaults` section that it inherits from.
#[derive(Clone, Copy)]
pub struct Proxy<'c> {
    pub section: &'c Directive<'c>,
    pub defaults: Option<&'c Directive<'c>>,
    /// What that one inherits from in turn.
    base: Option<&'c Directive<'c>>,
}

/// One TCP address of a `bind`.
pub struct Bind<'c> {
    pub line: &'c Directive<'c>,
    pub word: &'c Word,
    pub address: String,
    pub ports: Option<&'c str>,
}

/// A `server` or a `server-template`.
pub struct Server<'c> {
    pub line: &'c Directive<'c>,
    pub address: &'c Word,
    pub host: String,
    pub port: Option<&'c str>,
    pub options: Options<'c>,
}

/// The options of a server that bear on balancing the API, each with its value or else itself.
#[derive(Clone, Copy, Default)]
pub struct Options<'c>([Option<&'c Word>; SWITCHES.len() + VALUED.len()]);

/// Each with the word that undoes it.
const SWITCHES: [(&str, &str); 7] = [
    ("disabled", "enabled"),
    ("check", "no-check"),
    ("check-ssl", "no-check-ssl"),
    ("ssl", "no-ssl"),
    ("backup", "no-backup"),
    ("send-proxy", "no-send-proxy"),
    ("send-proxy-v2", "no-send-proxy-v2"),
];
const VALUED: [&str; 10] =
    ["weight", "inter", "fastinter", "fall", "maxconn", "on-marked-down", "port", "track", "verify", "ca-file"];

impl Server<'_> {
    /// Nothing for a port such as `+1000`, which counts from the one that the client dialled.
    pub fn port_number(&self) -> Option<Port> {
        self.port.filter(|port| !port.starts_with('+')).and_then(Port::parse)
    }

    pub fn has_no_weight(&self) -> bool {
        self.options.value("weight").is_some_and(|weight| weight.text == "0")
    }
}

impl<'c> Options<'c> {
    fn with(mut self, words: &'c [Word]) -> Self {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if let Some(at) = SWITCHES.iter().position(|(on, off)| word.text == *on || word.text == *off) {
                self.0[at] = (word.text == SWITCHES[at].0).then_some(word);
            } else if let Some(at) = VALUED.iter().position(|name| word.text == *name) {
                self.0[SWITCHES.len() + at] = words.next();
            }
        }
        self
    }

    pub fn value(&self, name: &str) -> Option<&'c Word> {
        let mut names = SWITCHES.into_iter().map(|(on, _)| on).chain(VALUED);
        self.0[names.position(|known| known == name).expect("only the listed options are asked for")]
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }
}

/// Those that are not disabled.
pub fn proxies<'c>(sections: &'c [Directive<'c>]) -> Vec<Proxy<'c>> {
    let (mut proxies, mut latest, mut named) = (Vec::new(), None, BTreeMap::new());
    for section in sections {
        let parent = section.value_of("from").and_then(|name| named.get(&Some(name)).copied());
        match section.name() {
            "defaults" => {
                let inherited = (section, parent.map(|(defaults, _)| defaults));
                latest = Some(inherited);
                named.insert(section.word(1), inherited);
            }
            "frontend" | "backend" | "listen" => {
                let (defaults, base) = parent.or(latest).unzip();
                proxies.push(Proxy { section, defaults, base: base.flatten() });
            }
            _ => {}
        }
    }
    let state = |proxy: &Proxy<'c>| proxy.settings().map(Directive::name).rfind(|word| word.ends_with("abled"));
    proxies.retain(|proxy| state(proxy) != Some("disabled"));
    proxies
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
    pub fn name(self) -> &'c str {
        self.section.word(1).unwrap_or_default()
    }

    /// The inherited ones first.
    pub fn settings(self) -> impl DoubleEndedIterator<Item = &'c Directive<'c>> {
        self.base.into_iter().chain(self.defaults).chain([self.section]).flat_map(|section| &section.block)
    }

    /// The last line that starts with these words.
    pub fn setting(self, words: &str) -> Option<&'c Directive<'c>> {
        self.settings().rfind(|line| line.starts_with(words))
    }

    /// Before haproxy 1.6, an address could also follow the section's name.
    pub fn binds(self) -> impl Iterator<Item = Bind<'c>> {
        let in_header = self.section.words.get(2).filter(|word| word.text.contains(':'));
        let own = self.section.all("bind").filter_map(|line| Some((line, line.words.get(1)?)));
        in_header.map(|word| (self.section, word)).into_iter().chain(own).flat_map(|(line, word)| {
            let sockets = word.text.split(',').filter_map(tcp_address).map(split);
            sockets.map(move |(address, ports)| Bind { line, word, address, ports })
        })
    }

    pub fn backend_names(self) -> BTreeSet<&'c str> {
        let own = (self.section.name() == "listen").then(|| self.name());
        let default = self.setting("default_backend").and_then(|setting| setting.word(1)).or(own);
        self.section.all("use_backend").filter_map(|rule| rule.word(1)).chain(default).into_set()
    }

    /// Those that are not disabled.
    pub fn servers(self) -> Vec<Server<'c>> {
        let (mut servers, mut inherited) = (Vec::new(), Options::default());
        for line in self.settings() {
            let address_at = match line.name() {
                "default-server" => {
                    inherited = inherited.with(line.arguments());
                    continue;
                }
                "server" => 2,
                "server-template" => 3,
                _ => continue,
            };
            let Some((address, options)) = line.words.get(address_at..).and_then(<[_]>::split_first) else { continue };
            let options = inherited.with(options);
            if let Some((host, port)) = tcp_address(&address.text).filter(|_| !options.has("disabled")).map(split) {
                servers.push(Server { line, address, host, port, options });
            }
        }
        servers
    }
}
