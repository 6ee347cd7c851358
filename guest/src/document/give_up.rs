//! `cluster.giveUp`.

use std::fmt;
use std::net::IpAddr;

use serde_json::Value as Json;

use crate::values::{Port, Scalar, schema_type};

/// Something that a running balancer has, and that a takeover may drop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asset {
    Port(Port),
    Address(IpAddr),
    RouterId,
    AuthPass,
    Image,
    Services,
}

const WORDS: [(&str, Asset); 4] = [
    ("routerId", Asset::RouterId),
    ("authPass", Asset::AuthPass),
    ("image", Asset::Image),
    ("services", Asset::Services),
];

impl Scalar for Asset {
    fn hint(_: &str) -> String {
        "Write a port, an address, `routerId`, `authPass`, `image` or `services`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let word = WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, asset)| *asset);
        word.or(Port::parse(text).map(Self::Port)).or(IpAddr::parse(text).map(Self::Address))
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

impl fmt::Display for Asset {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Port(port) => port.fmt(out),
            Self::Address(address) => address.fmt(out),
            _ => WORDS.iter().filter(|(_, asset)| asset == self).try_for_each(|(word, _)| out.write_str(word)),
        }
    }
}
schema_type!(Asset, ["string", "integer"]);
