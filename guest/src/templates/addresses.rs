//! Filters and tests for addresses and subnets. Each lets `none` through, since a host need not have an address.

use std::net::IpAddr;

use ipnet::IpNet;
use minijinja::{Environment, Error, ErrorKind, State, Value};

use crate::values::{HostAddress, Scalar};
use crate::words::quoted;

type Conversion = fn(HostAddress) -> Value;
type Property = fn(IpAddr) -> bool;
type Relation = fn(HostAddress, IpNet) -> bool;

pub fn install(environment: &mut Environment) {
    let conversions: [(&str, Conversion); 5] = [
        ("address", |address| address.ip.to_string().into()),
        ("subnet", |address| address.subnet().map(|subnet| subnet.to_string()).into()),
        ("prefix_length", |address| address.prefix.into()),
        ("netmask", |address| address.subnet().map(|subnet| subnet.netmask().to_string()).into()),
        ("ip_version", |address| if address.ip.is_ipv4() { 4 } else { 6 }.into()),
    ];
    for (name, convert) in conversions {
        environment
            .add_filter(name, move |value: &Value| Ok::<_, Error>(parse(value)?.map_or(Value::from(()), convert)));
    }
    environment.add_filter("with_port", with_port);

    // A question may be asked as a filter or as a test.
    let properties: [(&str, Property); 3] =
        [("ipv4", |ip| ip.is_ipv4()), ("ipv6", |ip| ip.is_ipv6()), ("private", is_private)];
    for (name, holds) in properties {
        let ask = move |value: &Value| Ok::<_, Error>(parse(value)?.is_some_and(|address| holds(address.ip)));
        environment.add_filter(name, ask);
        environment.add_test(name, ask);
    }
    let relations: [(&str, Relation); 2] = [
        ("in_subnet", is_in_subnet),
        ("overlaps", |address, subnet| subnet.contains(&range(address)) || range(address).contains(&subnet)),
    ];
    for (name, holds) in relations {
        let ask = move |state: &State, value: &Value, subnets: &Value| {
            let (address, subnets) = (parse(value)?, parse_subnets(state, subnets)?);
            Ok::<_, Error>(address.is_some_and(|address| subnets.into_iter().any(|subnet| holds(address, subnet))))
        };
        environment.add_filter(name, ask);
        environment.add_test(name, ask);
    }
}

fn parse(value: &Value) -> Result<Option<HostAddress>, Error> {
    const LONGEST: usize = 100;
    if value.is_none() || value.is_undefined() {
        return Ok(None);
    }
    let address = value.as_str().filter(|text| text.len() <= LONGEST).and_then(HostAddress::parse);
    address.map(Some).ok_or_else(|| {
        let what = value.as_str().map_or_else(|| format!("a {}", value.kind()), quoted);
        Error::new(ErrorKind::InvalidOperation, format!("{what} is not an address or a subnet"))
    })
}

/// One subnet, or a list of them.
fn parse_subnets(state: &State, value: &Value) -> Result<Vec<IpNet>, Error> {
    let items = if value.as_object().is_some() { value.try_iter()?.collect() } else { vec![value.clone()] };
    state.consume_fuel(2 * items.len() as u64)?;
    items.iter().filter_map(|item| parse(item).transpose()).map(|address| address.map(range)).collect()
}

/// With no prefix length, an address stands for itself alone.
fn range(address: HostAddress) -> IpNet {
    address.subnet().unwrap_or(address.ip.into())
}

/// `192.0.2.11/24` is one address, and `192.0.2.0/24` a whole subnet.
fn is_in_subnet(address: HostAddress, subnet: IpNet) -> bool {
    let own = range(address);
    if own.network() == address.ip { subnet.contains(&own) } else { subnet.contains(&address.ip) }
}

fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_private(),
        IpAddr::V6(ip) => ip.is_unique_local(),
    }
}

fn with_port(value: &Value, port: u16) -> Result<Option<String>, Error> {
    Ok(parse(value)?.map(|address| std::net::SocketAddr::new(address.ip, port).to_string()))
}
