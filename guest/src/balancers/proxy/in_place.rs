//! Lets a running haproxy take new servers without a reload, which would cut every connection.
//!
//! Its runtime API can give a server another address or state, but cannot add the rules that a new one needs. So the
//! config has spare servers, and an id for all of it but its servers.

use std::borrow::Cow;

use crate::state::sha256;

/// The underscore keeps these apart from hosts' names. At run time a removed server also becomes a spare.
pub const SPARES: [&str; 2] = ["_spare1", "_spare2"];

/// The checksum of a config without what the runtime API can set in these backends.
pub fn settings_id(config: &str, backends: &[String]) -> String {
    let (mut kept, mut is_settable) = (Vec::<Cow<str>>::new(), false);
    for line in config.lines() {
        let matters = line.starts_with("backend") || (is_settable && line.trim_start().starts_with("server"));
        let words: Vec<_> = if matters { line.split_whitespace().collect() } else { Vec::new() };
        if line.starts_with(char::is_alphabetic) {
            is_settable = matches!(words[..], ["backend", name] if backends.iter().any(|backend| backend == name));
        }
        kept.push(match &words[..] {
            ["server", _name, address, options @ ..] if is_settable => {
                let options =
                    options.strip_suffix(&["weight", "0"]).or(options.strip_suffix(&["disabled"])).unwrap_or(options);
                let port = address.rsplit(':').next().unwrap_or_default();
                format!("server {port} {}", options.join(" ")).into()
            }
            _ if is_settable && line.contains("srv_is_up(") => continue,
            _ => line.into(),
        });
    }
    kept.dedup();
    sha256(&kept.join("\n"))[..16].to_owned()
}
