//! What an `haproxy.cfg` does with a connection: where it goes, how long it may be quiet, and how servers are checked.

use super::listener::{Backend, Detail, Listener, Route, Socket};
use super::running::Config;
use crate::limits;
use crate::observe::haproxy_sections::{Proxy, Server, proxies};
use crate::order::IntoOrdered;
use crate::spelling::lists;
use crate::syntax::configs::{Directive, Word};
use crate::values::{Duration, Scalar};
use crate::words::quoted;

/// Of these options, the last one counts.
const CHECK_KINDS: &str =
    "httpchk ssl-hello-chk tcp-check external-check smtpchk ldap-check mysql-check pgsql-check redis-check spop-check";

/// Nothing if there are too many.
pub fn listeners(config: &Config) -> Option<Vec<Listener<'_>>> {
    let proxies = proxies(&config.directives);
    let backends = proxies.iter().filter(|proxy| proxy.section.name() != "frontend");
    let backends = backends.map(|proxy| (proxy.name(), *proxy)).into_map();
    let (mut listeners, mut size) = (Vec::new(), 0);
    for &front in proxies.iter().filter(|proxy| proxy.section.name() != "backend") {
        let sockets = front.binds().map(|bind| Socket::new((bind.address, bind.ports), bind.word.span()));
        let sockets: Vec<_> = sockets.collect();
        let names = front.backend_names();
        // A name with an expression in it may turn out to be any backend's.
        let is_free = names.iter().any(|name| name.contains("%["));
        let chosen: Vec<_> = match is_free {
            true => backends.values().filter(|back| back.section.name() == "backend").collect(),
            false => names.iter().filter_map(|name| backends.get(name)).collect(),
        };
        let start = listeners.len();
        for &back in chosen {
            size += sockets.len() + front.section.block.len() + back.section.block.len() + limits::DEFAULTS_LINES;
            if size > limits::CONFIG_SERVERS {
                return None;
            }
            let servers = back.servers();
            let (names, backends) =
                (format!("{} {}", front.name(), back.name()), servers.iter().map(backend).collect());
            let detail = Detail::Haproxy(Route { front, back, servers });
            listeners.push(Listener {
                config,
                names: names.to_lowercase(),
                sockets: sockets.clone(),
                backends,
                detail,
            });
        }
        if listeners.len() == start {
            listeners.push(Listener {
                config,
                names: String::new(),
                sockets,
                backends: Vec::new(),
                detail: Detail::Own,
            });
        }
    }
    Some(listeners)
}

fn backend<'r>(server: &Server<'r>) -> Backend<'r> {
    Backend {
        name: server.line.word(1).filter(|_| server.line.name() == "server"),
        host: server.host.clone(),
        port: server.port_number(),
        is_draining: server.has_no_weight(),
        span: server.address.span(),
    }
}

/// A number with no unit counts milliseconds. Nothing for 0, which is no limit.
pub fn time(word: &Word) -> Option<Duration> {
    match word.text.strip_suffix("us") {
        Some(number) => Some(Duration((number.parse::<u32>().ok()? / 1_000).max(1))),
        None => Duration::parse(&word.text).or_else(|| Duration::parse(&format!("{}ms", word.text))),
    }
}

/// As a message names it.
pub fn title(proxy: Proxy) -> String {
    quoted(&format!("{} {}", proxy.section.name(), proxy.name()))
}

/// The last line in a `global` section that starts with these words.
pub fn global<'c>(config: &'c Config, words: &str) -> Option<&'c Directive<'c>> {
    config.all("global").flat_map(|section| &section.block).rfind(|line| line.starts_with(words))
}

/// Whether it is likely one of several files, of which another has the `defaults`.
pub fn is_fragment(config: &Config) -> bool {
    config.all("global").chain(config.all("defaults")).next().is_none()
}

impl<'r> Route<'r> {
    /// The `client`, `server` and `tunnel` timeouts that are set.
    pub fn idle_timeouts(&self) -> [Option<&'r Directive<'r>>; 3] {
        [self.front.setting("timeout client"), self.back.setting("timeout server"), self.back.setting("timeout tunnel")]
    }

    /// How long a connection may be quiet, and the line that says so. `tunnel` replaces the other two.
    pub fn idle(&self) -> Option<(Duration, &'r Directive<'r>)> {
        let [client, server, tunnel] = self.idle_timeouts();
        let lines = if tunnel.is_some() { [tunnel, None] } else { [client, server] };
        let times = lines.into_iter().flatten().filter_map(|line| Some((time(line.words.get(2)?)?, line)));
        times.min_by_key(|(time, _)| *time)
    }

    /// The options that choose a kind of check, in order.
    pub fn check_kinds(&self) -> impl DoubleEndedIterator<Item = &'r Directive<'r>> {
        let is_kind = |word| lists(CHECK_KINDS, word);
        self.back.settings().filter(move |line| line.name() == "option" && line.word(1).is_some_and(is_kind))
    }

    /// The `option httpchk`, if no later option replaces it.
    pub fn http_check(&self) -> Option<&'r Directive<'r>> {
        self.check_kinds().next_back().filter(|kind| kind.word(1) == Some("httpchk"))
    }

    /// Whether its HTTP check takes only a status that means success.
    pub fn expects_success(&self) -> bool {
        let is_success = |line: &Directive| line.words.len() == 4 && matches!(line.word(3), Some("200" | "ok"));
        self.back.setting("http-check expect").is_none_or(is_success)
    }

    /// Those that haproxy checks itself.
    pub fn checked(&self) -> impl Iterator<Item = &Server<'r>> {
        self.servers.iter().filter(|server| server.options.has("check"))
    }

    /// Whether a line of its checks opens a TLS connection, whatever the servers' options.
    pub fn connects_with_tls(&self) -> bool {
        let connects = |line: &Directive| line.name().ends_with("-check") && line.word(1) == Some("connect");
        self.back.settings().any(|line| connects(line) && line.has_argument("ssl"))
    }

    /// The `mode http` that holds for it.
    pub fn http_mode(&self) -> Option<&'r Directive<'r>> {
        let modes = [self.front, self.back].into_iter().filter_map(|proxy| proxy.setting("mode"));
        modes.into_iter().find(|mode| mode.word(1) == Some("http"))
    }
}
