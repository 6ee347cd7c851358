//! Addresses and subnets.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use serde_json::Value as Json;

use super::{Port, Scalar, written_as_text};

/// An address, with its subnet's prefix length if that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostAddress {
    pub ip: IpAddr,
    pub prefix: Option<u8>,
}

impl HostAddress {
    pub fn subnet(self) -> Option<IpNet> {
        Some(IpNet::new(self.ip, self.prefix?).ok()?.trunc())
    }

    /// Reads `24`, `255.255.255.0` or `ffff:ffff::` as this address's prefix.
    pub fn with_mask(self, mask: &str) -> Option<Self> {
        let prefix = match mask.parse::<IpAddr>() {
            Ok(mask) if mask.is_ipv4() == self.ip.is_ipv4() => ipnet::ip_mask_to_prefix(mask).ok()?,
            _ => mask.parse().ok()?,
        };
        IpNet::new(self.ip, prefix).ok().map(|_| Self { prefix: Some(prefix), ..self })
    }
}

impl Scalar for HostAddress {
    fn hint(text: &str) -> String {
        if text.contains(',') {
            return "Write one address. A dual-stack host's IPv6 address belongs in `address6`.".into();
        }
        "Write an IP address such as `192.0.2.11`, `192.0.2.11/24` or `2001:db8::11/64`, not a name.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some(ip) = dotted_quad(text) {
            return Some(Self { ip: ip.into(), prefix: None });
        }
        match text.bytes().position(|byte| byte == b'/') {
            None => Some(Self { ip: IpAddr::parse(text)?, prefix: None }),
            Some(slash) => Self { ip: IpAddr::parse(&text[..slash])?, prefix: None }.with_mask(&text[slash + 1..]),
        }
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

/// The commonest address, read several times faster than the standard library reads it.
fn dotted_quad(text: &str) -> Option<Ipv4Addr> {
    let (mut bits, mut dots, mut octet) = (0, 0, None);
    for &byte in text.as_bytes() {
        match (byte, octet) {
            (b'0'..=b'9', None | Some(1..=25)) => octet = Some(octet.unwrap_or(0) * 10 + u32::from(byte - b'0')),
            (b'.', Some(whole @ ..=255)) if dots < 3 => (bits, dots, octet) = (bits << 8 | whole, dots + 1, None),
            _ => return None,
        }
    }
    octet.filter(|last| *last <= 255 && dots == 3).map(|last| Ipv4Addr::from_bits(bits << 8 | last))
}

impl fmt::Display for HostAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.prefix {
            Some(prefix) => write!(out, "{}/{prefix}", self.ip),
            None => self.ip.fmt(out),
        }
    }
}
written_as_text!(HostAddress);

impl Scalar for IpAddr {
    fn hint(_: &str) -> String {
        "Write one IP address such as `192.0.2.10`, with no prefix length or port, and not a name.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(|ip: IpAddr| ip.to_canonical())
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

impl Scalar for Ipv6Addr {
    fn hint(_: &str) -> String {
        "Write an IPv6 address with no prefix length, such as `2001:db8::10`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        if let IpAddr::V6(address) = IpAddr::parse(text)? { Some(address) } else { None }
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

impl Scalar for Ipv4Addr {
    fn hint(_: &str) -> String {
        "Write it in the form of an IPv4 address, such as `192.0.2.11`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subnet(pub IpNet);

impl Scalar for Subnet {
    fn hint(_: &str) -> String {
        "Write one subnet such as `10.244.0.0/16`. For dual stack, write a list of two.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        HostAddress::parse(text)?.subnet().map(Self)
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

impl fmt::Display for Subnet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}
written_as_text!(Subnet);

/// From a first address to a last one.
#[derive(Clone, Copy)]
pub struct AddressRange(IpAddr, IpAddr);

impl AddressRange {
    pub fn contains(self, address: IpAddr) -> bool {
        (self.0..=self.1).contains(&address)
    }
}

impl Scalar for AddressRange {
    fn hint(_: &str) -> String {
        "Write a subnet such as `192.0.2.128/28`, or a rising range such as `192.0.2.200-192.0.2.220`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let Some((first, last)) = text.split_once('-') else {
            return Subnet::parse(text).map(|Subnet(subnet)| Self(subnet.network(), subnet.broadcast()));
        };
        let (first, last) = (IpAddr::parse(first.trim())?, IpAddr::parse(last.trim())?);
        (first <= last && first.is_ipv4() == last.is_ipv4()).then_some(Self(first, last))
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-{}", self.0, self.1)
    }
}
written_as_text!(AddressRange);

/// Whether other machines can connect to an address, or what it is instead.
pub fn usability(address: HostAddress) -> Result<(), &'static str> {
    // Point-to-point subnets and single addresses have no reserved ends.
    let subnet = address.subnet().filter(|subnet| subnet.prefix_len() + 1 < subnet.max_prefix_len());
    Err(match address.ip {
        ip if ip.is_loopback() => "a loopback address",
        ip if ip.is_unspecified() => "the unspecified address",
        ip if ip.is_multicast() => "a multicast address",
        IpAddr::V4(ip) if ip.is_broadcast() => "the broadcast address",
        IpAddr::V4(ip) if ip.is_link_local() => "a link-local address",
        IpAddr::V6(ip) if ip.is_unicast_link_local() => "a link-local address",
        ip if subnet.is_some_and(|subnet| ip == subnet.network()) => "the address of its whole subnet",
        ip if ip.is_ipv4() && subnet.is_some_and(|subnet| ip == subnet.broadcast()) => "its subnet's broadcast address",
        _ => return Ok(()),
    })
}

/// `host:port`, with brackets around an IPv6 address.
pub fn socket(host: impl fmt::Display, port: Port) -> String {
    let host = host.to_string();
    if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
}

pub fn url(host: impl fmt::Display, port: Port) -> String {
    format!("https://{}", socket(host, port))
}

/// The host, without brackets, the port and the path of an HTTPS URL.
pub fn split_url(url: &str) -> (&str, Port, &str) {
    let rest = url.strip_prefix("https://").unwrap_or(url);
    let (authority, path) = rest.find('/').map_or((rest, "/"), |slash| rest.split_at(slash));
    let stated = authority.rsplit_once(':').and_then(|(host, port)| Some((host, Port::parse(port)?)));
    let (host, port) = stated.unwrap_or((authority, super::Bounded(443)));
    (host.trim_matches(['[', ']']), port, path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn urls_split_in_both_families() {
        use super::{super::Bounded, split_url};
        let with_query = split_url("https://api.example:6443/readyz?a=b:c");
        assert_eq!(with_query, ("api.example", Bounded(6443), "/readyz?a=b:c"));
        assert_eq!(split_url("https://[::1]:8443/version"), ("::1", Bounded(8443), "/version"));
        assert_eq!(split_url("https://[2001:db8::1]"), ("2001:db8::1", Bounded(443), "/"));
    }

    #[test]
    fn dotted_quad_agrees_with_the_standard_library() {
        let parts = ["", "0", "00", "01", "9", "25", "26", "255", "256", "260", "1000", "+1", "1.2"];
        for choice in 0..parts.len().pow(4) {
            let text = [0, 1, 2, 3].map(|at| parts[choice / parts.len().pow(at) % parts.len()]).join(".");
            assert_eq!(super::dotted_quad(&text), text.parse().ok(), "{text}");
        }
    }
}
