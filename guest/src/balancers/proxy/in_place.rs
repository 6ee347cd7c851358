//! Lets a running haproxy take new servers without a reload, which would cut every connection.
//!
//! Its runtime API can give a server another address or state, but cannot add the rules that a new one needs. So the
//! config has spare servers, and an id for all of it but its servers.

use crate::artifact::sha256;

/// No host's name starts so. A retired server becomes a spare too, and a reload brings these back.
pub const SPARES: [&str; 2] = ["_spare1", "_spare2"];

/// The checksum of a config without what the runtime API can set in these backends.
pub fn settings_id(config: &str, backends: &[String]) -> String {
    let (mut kept, mut is_settable) = (Vec::new(), false);
    for line in config.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        if line.starts_with(char::is_alphabetic) {
            is_settable = matches!(words[..], ["backend", name] if backends.iter().any(|backend| backend == name));
        }
        kept.push(match &words[..] {
            ["server", _name, address, options @ ..] if is_settable => {
                let options =
                    options.strip_suffix(&["weight", "0"]).or(options.strip_suffix(&["disabled"])).unwrap_or(options);
                let port = address.rsplit(':').next().unwrap_or_default();
                format!("server {port} {}", options.join(" "))
            }
            _ if is_settable && line.contains("srv_is_up(") => continue,
            _ => line.into(),
        });
    }
    kept.dedup();
    sha256(&kept.join("\n"))[..16].to_owned()
}
