//! The addresses that a `keepalived.conf` claims.

use std::net::IpAddr;

use super::files::View;
use crate::order::Order;
use crate::state::installed::{Claim, Election, Place};
use crate::state::sha256;
use crate::syntax::configs::{Directive, keepalived};
use crate::values::{HostAddress, Scalar};

/// keepalived ignores the rest of a password.
pub const AUTH_PASS_LENGTH: usize = 8;

pub struct Reading {
    pub claims: Vec<Claim>,
    /// The programs that its checks run.
    pub scripts: Vec<String>,
    pub is_partial: bool,
}

pub fn significant_part(password: &str) -> &str {
    &password[..password.floor_char_boundary(AUTH_PASS_LENGTH)]
}

pub fn vrrp(
    router_id: u32,
    version: u32,
    ipv6: bool,
    source: Option<IpAddr>,
    mut peers: Vec<IpAddr>,
    password: Option<&str>,
) -> Election {
    peers.order();
    let password = password.filter(|_| version == 2).map(|password| sha256(significant_part(password)));
    Election::Vrrp { router_id, version, ipv6, peers, source, password }
}

pub fn read<'a>(view: &View<'_, 'a>, path: &'a str, host: &str) -> Reading {
    let config_id = host.split('.').next().unwrap_or(host);
    let config = view.expand(path, &|file, text| keepalived::parse(file, text, config_id));
    let blocks = |name| config.directives.iter().filter(move |block| block.name() == name);
    let commands = blocks("vrrp_script").filter_map(|block| setting(block, "script"));
    let scripts = commands.filter_map(|command| command.split_whitespace().next()).map(|path| view.host_path(path));
    let mut reading = Reading { claims: Vec::new(), scripts: scripts.collect(), is_partial: config.is_partial };
    for instance in blocks("vrrp_instance") {
        let lists = instance.all("virtual_ipaddress").chain(instance.all("virtual_ipaddress_excluded"));
        let election = election(&config.directives, instance);
        for line in lists.flat_map(|list| &list.block) {
            match HostAddress::parse(line.name()).zip(election.clone()) {
                Some((address, election)) => reading.claims.push(Claim {
                    address: address.ip,
                    interface: line.value_of("dev").or(setting(instance, "interface")).map(String::from),
                    routed: false,
                    election,
                    place: Place::new(line.file, line.words[0].offset),
                }),
                None => reading.is_partial = true,
            }
        }
    }
    reading
}

/// The last one counts. Only a line's first word is a keyword, even in a block that is written on one line.
fn setting<'d>(block: &'d Directive, name: &str) -> Option<&'d str> {
    block.last(name)?.word(1)
}

/// That of an instance of this config.
pub fn election(config: &[Directive], instance: &Directive) -> Option<Election> {
    /// keepalived sends a packet to each, every second.
    const MOST_PEERS: usize = 256;
    let peers = instance.all("unicast_peer").flat_map(|list| &list.block).flat_map(|line| &line.words);
    let peers = peers.filter_map(|word| IpAddr::parse(&word.text)).take(MOST_PEERS).collect();
    let password = instance.all("authentication").find_map(|block| setting(block, "auth_pass"));
    let source = setting(instance, "unicast_src_ip").and_then(IpAddr::parse);
    let first =
        instance.all("virtual_ipaddress").flat_map(|list| &list.block).find_map(|it| HostAddress::parse(it.name()));
    let ipv6 = first.is_some_and(|address| address.ip.is_ipv6());
    let globals = config.iter().filter(|block| block.name() == "global_defs");
    let stated = setting(instance, "version").or(globals.rev().find_map(|block| setting(block, "vrrp_version")));
    let version = if ipv6 || stated == Some("3") { 3 } else { 2 };
    Some(vrrp(setting(instance, "virtual_router_id")?.parse().ok()?, version, ipv6, source, peers, password))
}
