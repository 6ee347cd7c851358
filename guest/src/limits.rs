//! What the engine refuses to work on, so that no input costs unbounded time or memory.

pub const INPUT_BYTES: usize = 64 << 20;
pub const HOSTS: usize = 100_000;
/// What variables may make of one word in a config of haproxy or keepalived.
pub const CONFIG_WORD_BYTES: usize = 256;
/// The files that one config may include.
pub const INCLUDED_FILES: usize = 256;
/// The servers of one config, counted once for each port that leads to them.
pub const CONFIG_SERVERS: usize = 1_000_000;
/// The lines of all the configs in one audit.
pub const AUDITED_LINES: usize = 100_000;
/// The lines of one `defaults` section, which each proxy inherits.
pub const DEFAULTS_LINES: usize = 256;
/// The configs and pods in one audit, and the listeners or instances in one config. Each is compared with the others.
pub const AUDITED_PARTS: usize = 256;
/// Hosts that hold a VIP by unicast VRRP. Each one's config lists all the others.
pub const UNICAST_PEERS: usize = 256;
/// A balancer's further ports. At their default size, that many fit into a service's usual limit on descriptors.
pub const LISTENERS: usize = 60;
/// What one rule lists before it only counts the rest.
pub const FINDINGS_OF_A_RULE: usize = 1_000;
pub const CLUSTERS: usize = 10_000;
/// What the clusters of a fleet read together. A file that several share counts for each.
pub const FLEET_BYTES: u64 = 256 << 20;
/// The files that the clusters of a fleet share, counted once for each cluster.
pub const SHARED_FILES: usize = 1_000_000;
/// After this many, each further cluster lists only its worst finding.
pub const FINDINGS_OF_A_FLEET: usize = 20_000;
pub const DEPTH: usize = 64;
/// Keys and values in all files together: 100,000 hosts with network data fit.
pub const VALUES: usize = 8_000_000;
/// Values that aliases may add to a file, beyond one for each of its bytes.
pub const ALIASED_VALUES: usize = 100_000;

/// The text of all the user's templates; and, apart from that, of all the user's rules.
pub const SOURCE_BYTES: usize = 256 << 10;
/// Brackets within brackets in an expression, and lists within lists in a value that it makes.
pub const EXPRESSION_DEPTH: usize = 32;
/// Names and operators in a row in one expression, and `elif`s in a row.
pub const EXPRESSION_LENGTH: usize = 200;
/// For all renderings of the user's templates together. A unit pays for one instruction or 64 bytes.
pub const TEMPLATE_FUEL: u64 = 1_000_000;
/// What the user's templates give in all, and the text in any one value.
pub const OUTPUT_BYTES: usize = 8 << 20;

/// For one evaluation of one of the user's rules, or one rendering of a template: enough for a few passes over the hosts.
pub fn fuel_of_an_evaluation(hosts: usize) -> u64 {
    250_000 + 50 * hosts as u64
}

/// For all evaluations together.
pub fn fuel_of_all_rules(hosts: usize) -> u64 {
    10_000_000 + 200 * hosts as u64
}
