//! The fields of a `digitalocean` balancer.

use serde_json::Value as Json;

use crate::document::{LocalProxySettings, record};
use crate::spelling::spelled_with;
use crate::values::{Bounded, Duration, Port, Scalar, Subnet, UrlPath, checked_text, choice, schema_type};

record! {
    /// A load balancer at DigitalOcean, planned against `observed.digitalocean`.
    pub struct DigitalOcean {
        /// Its name in the account. Required, and cannot change.
        "name" name: Name,
        /// Such as `fra1`. Required, and cannot change.
        "region" region: Region,
        /// The tag on the control-plane droplets. Required.
        "dropletTag" droplet_tag: Tag,
        /// Its id, once it exists. With it, a balancer that has vanished is an error and is not created again.
        "id" id: Id,
        /// The UUID of its VPC. It cannot change. Default: the region's default VPC.
        "vpcId" vpc_id: Uuid,
        "network" network: Network,
        "networkStack" network_stack: NetworkStack,
        /// How many nodes it has. Default: 1, or as many as it has.
        "sizeUnit" size_unit: Bounded<1, 200>,
        /// The only subnets that may connect, the nodes' own included. Default: the firewall is left as it is.
        "allowedClients" allowed_clients: Vec<Subnet>,
        /// All of its rules. Default: those that it has; for a new one, the API with TLS passthrough.
        "forwardingRules" forwarding_rules: Vec<ForwardingRule>,
        "healthCheck" health_check: DropletCheck,
        /// Fields without which no balancer is made. `import` lists what a kops file asks for and cannot tell.
        "requiredToCreate" required_to_create: Vec<Requirement>,
        /// Give each node a proxy of its own, so that this balancer serves only people and joining hosts. Default: whether
        /// there are `localProxySettings`.
        "localProxy" local_proxy: bool,
        "localProxySettings" local_proxy_settings: LocalProxySettings,
    }
}

record! {
    /// One port of the balancer, and where it leads.
    pub struct ForwardingRule {
        /// Required.
        "entryProtocol" entry_protocol: Protocol,
        /// Required.
        "entryPort" entry_port: Port,
        /// Default: `entryProtocol`.
        "targetProtocol" target_protocol: Protocol,
        /// Default: `entryPort`.
        "targetPort" target_port: Port,
        /// Whether the droplets end TLS. Default: true for `https` and `http2` without a `certificateId`.
        "tlsPassthrough" tls_passthrough: bool,
        /// The certificate with which the balancer ends TLS.
        "certificateId" certificate_id: Id,
    }
}

record! {
    /// How each droplet is probed. What is left out stays as the balancer has it; the defaults are for a new one.
    pub struct DropletCheck {
        "protocol" protocol: CheckProtocol,
        /// Default: the API servers' port.
        "port" port: Port,
        /// What `http` and `https` probes ask for, such as `/readyz`.
        "path" path: UrlPath,
        /// The time between probes, from `3s` to `300s`. Default: `5s`.
        "interval" interval: Seconds,
        /// How long a droplet may take to answer, from `3s` to `300s`. Default: `3s`.
        "timeout" timeout: Seconds,
        /// How many failures in a row take a droplet out. Default: 2.
        "fall" fall: Bounded<2, 10>,
        /// How many successes in a row bring it back. Default: 2.
        "rise" rise: Bounded<2, 10>,
    }
}

choice! {
    /// A field that has no safe default for this cluster.
    pub enum Requirement {
        AllowedClients = "allowedClients",
        VpcId = "vpcId",
        /// Only a balancer that exists may be used.
        Id = "id",
    }
}

choice! {
    pub enum Protocol {
        Http = "http",
        Https = "https",
        Http2 = "http2",
        Http3 = "http3",
        Tcp = "tcp",
        Udp = "udp",
    }
}

choice! {
    /// Default: `tcp`.
    pub enum CheckProtocol {
        Tcp = "tcp",
        Http = "http",
        Https = "https",
    }
}

choice! {
    /// Where the balancer can be reached from. It cannot change. Default: `external`.
    pub enum Network {
        /// The internet.
        External = "external" | "public",
        /// Its VPC alone.
        Internal = "internal",
    }
}

choice! {
    /// The balancer's address families. They cannot change. Default: `ipv4`.
    pub enum NetworkStack {
        Ipv4 = "ipv4",
        DualStack = "dualstack" | "dual-stack",
    }
}

checked_text!(
    Name,
    "Write up to 255 letters, digits, dots and dashes, with a letter or a digit first and no dash last.",
    |text| spelled_with(text, "-.", 255) && !text.starts_with(['-', '.']) && !text.ends_with('-')
);
checked_text!(Region, "Write a region's slug in lower case, such as `fra1`.", |text| {
    spelled_with(text, "-", 63) && !text.bytes().any(|byte| byte.is_ascii_uppercase())
});
checked_text!(Tag, "Write up to 255 letters, digits, colons, dashes and underscores. A tag has no dots.", |text| {
    spelled_with(text, ":-_", 255)
});
checked_text!(Id, "Write the id that DigitalOcean gave it: letters, digits and dashes.", |text| {
    spelled_with(text, "-", 64)
});
checked_text!(Uuid, "Write a UUID such as `00000000-0000-4000-8000-000000000000`, not a name.", |text| {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
});

/// A time that a health check accepts.
#[derive(Clone, Copy)]
pub struct Seconds(pub u32);

impl Scalar for Seconds {
    fn hint(_: &str) -> String {
        "Write whole seconds from `3s` to `300s`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let Duration(milliseconds) = Duration::parse(text).or_else(|| Duration::parse(&format!("{text}s")))?;
        let seconds = milliseconds / 1_000;
        (milliseconds.is_multiple_of(1_000) && (3..=300).contains(&seconds)).then_some(Self(seconds))
    }

    fn to_json(&self) -> Json {
        format!("{}s", self.0).into()
    }
}
schema_type!(Seconds, ["string", "integer"]);
