//! keepalived's instances: the addresses that each holds, and what makes it give them up.

use std::collections::HashMap;

use super::running::Config;
use crate::limits;
use crate::syntax::Span;
use crate::syntax::configs::Directive;
use crate::values::{HostAddress, Scalar};

/// The priority of an address's owner, which no weight changes.
pub const OWNER: i64 = 255;

/// A `vrrp_instance`.
pub struct Instance<'r> {
    pub config: &'r Config,
    pub block: &'r Directive<'r>,
    pub vips: Vec<Vip>,
    pub trackers: Vec<Tracker<'r>>,
    /// The `vrrp_sync_group` that it shares with other instances.
    pub group: Option<&'r Directive<'r>>,
}

#[derive(Clone, Copy)]
pub struct Vip {
    pub address: HostAddress,
    pub span: Span,
}

/// An entry of `track_script`, `track_process` or `track_file`.
pub struct Tracker<'r> {
    /// The name of the block that it is in.
    pub kind: &'r str,
    pub entry: &'r Directive<'r>,
    /// Absent unless one stands before the entry: keepalived looks it up as it reads.
    pub definition: Option<&'r Directive<'r>>,
    /// 0 takes the instance out of the election when the check fails.
    pub weight: i64,
    pub weight_span: Span,
}

/// Each block of entries, and the names of the blocks that define them.
const TRACKED: [(&str, &[&str]); 3] = [
    ("track_script", &["vrrp_script"]),
    ("track_process", &["vrrp_track_process"]),
    ("track_file", &["track_file", "vrrp_track_file"]),
];

/// Nothing if there are too many.
pub fn instances(config: &Config) -> Option<Vec<Instance<'_>>> {
    let (mut definitions, mut trackers, mut groups) = (HashMap::new(), HashMap::new(), HashMap::new());
    let mut blocks = Vec::new();
    for (at, block) in config.directives.iter().enumerate() {
        match block.name() {
            "vrrp_instance" => blocks.push((block, at)),
            "vrrp_sync_group" => {
                let members = block.all("group").flat_map(|list| &list.block).flat_map(|line| &line.words);
                let members: Vec<_> = members.map(|word| &*word.text).collect();
                groups.extend(members.iter().map(|name| (*name, (block, at, members.len()))));
            }
            kind => {
                definitions.entry((kind, block.word(1))).or_insert((block, at));
            }
        }
    }
    let mut instances = Vec::new();
    for (block, at) in blocks {
        let group = block.word(1).and_then(|name| groups.get(name)).copied();
        let owners = [(block, at)].into_iter().chain(group.map(|(group, at, _)| (group, at)));
        let mut own = Vec::new();
        for (owner, at) in owners {
            let found = trackers.entry(at).or_insert_with(|| trackers_of(owner, at, &definitions));
            own.extend(found.iter().take(limits::AUDITED_PARTS + 1).map(|tracker| Tracker { ..*tracker }));
        }
        let lists = block.all("virtual_ipaddress").chain(block.all("virtual_ipaddress_excluded"));
        let vip =
            |line: &Directive| Some(Vip { address: HostAddress::parse(line.name())?, span: line.words[0].span() });
        let vips: Vec<_> = lists.flat_map(|list| &list.block).filter_map(vip).collect();
        if [instances.len(), own.len(), vips.len()].into_iter().any(|number| number > limits::AUDITED_PARTS) {
            return None;
        }
        let group = group.filter(|(.., members)| *members > 1).map(|(group, ..)| group);
        instances.push(Instance { config, block, vips, trackers: own, group });
    }
    Some(instances)
}

/// A kind of block and a name, to the block and its position in the config.
type Definitions<'r> = HashMap<(&'r str, Option<&'r str>), (&'r Directive<'r>, usize)>;

fn trackers_of<'r>(owner: &'r Directive<'r>, position: usize, definitions: &Definitions<'r>) -> Vec<Tracker<'r>> {
    let mut trackers = Vec::new();
    for (kind, defined_by) in TRACKED {
        for entry in owner.all(kind).flat_map(|list| &list.block).take(limits::AUDITED_PARTS + 1) {
            let found = defined_by.iter().find_map(|block| definitions.get(&(*block, entry.word(0))));
            let definition = found.filter(|(_, at)| *at < position).map(|(block, _)| *block);
            let line = Some(entry).filter(|entry| entry.has_argument("weight")).or_else(|| definition?.last("weight"));
            let weight = line.and_then(|line| number(line.value_of("weight")?)).unwrap_or(0);
            trackers.push(Tracker { kind, entry, definition, weight, weight_span: line.unwrap_or(entry).span() });
        }
    }
    trackers
}

/// People leave a semicolon after a number, and keepalived's older releases read past it.
fn number(text: &str) -> Option<i64> {
    text.trim_end_matches(';').parse::<i32>().ok().map(i64::from)
}

/// The seconds of a setting, which may have a fraction.
fn seconds(block: &Directive, name: &str) -> f64 {
    let stated = block.last(name).and_then(|line| line.word(1)?.trim_end_matches(';').parse::<f64>().ok());
    stated.filter(|seconds| seconds.is_finite()).unwrap_or(1.0)
}

/// Whether a check's command or script ends keepalived when it fails, as some guides' do.
pub fn stops_keepalived(script: &str) -> bool {
    let stops = |line: &str| {
        line.contains("keepalived")
            && line.split([' ', '/', '\t']).any(|word| ["stop", "kill", "killall", "pkill"].contains(&word))
    };
    script.lines().filter(|line| !line.trim_start().starts_with('#')).any(stops)
}

impl Tracker<'_> {
    /// The command or the process that it checks.
    pub fn target(&self) -> Option<&Directive<'_>> {
        self.definition?.last("script").or_else(|| self.definition?.last("process"))
    }

    /// Whether its name or its command has one of these words in it.
    pub fn mentions(&self, words: &[&str]) -> bool {
        let own = self.entry.words.iter().take(1).chain(self.target().into_iter().flat_map(Directive::arguments));
        own.map(|word| word.text.to_lowercase()).any(|text| words.iter().any(|word| text.contains(word)))
    }

    /// From a failure until the script counts as failed.
    pub fn seconds_to_fail(&self) -> Option<f64> {
        let script = self.definition.filter(|_| self.kind == "track_script")?;
        Some(seconds(script, "interval") * seconds(script, "fall"))
    }
}

impl<'r> Instance<'r> {
    pub fn name(&self) -> &'r str {
        self.block.word(1).unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        number(self.block.last(name)?.word(1)?)
    }

    /// Nothing if it is not known yet.
    pub fn priority(&self) -> Option<i64> {
        self.block.last("priority").map_or(Some(100), |_| self.number("priority"))
    }

    /// While all its checks pass. A positive weight counts then.
    pub fn healthy_priority(&self) -> Option<i64> {
        let bonus: i64 = self.trackers.iter().map(|tracker| tracker.weight.max(0)).sum();
        self.priority().map(|priority| if priority == OWNER { OWNER } else { priority + bonus })
    }

    /// keepalived drops it from an instance that starts as `MASTER`.
    pub fn nopreempt(&self) -> Option<&'r Directive<'r>> {
        let is_master = self.block.last("state").is_some_and(|state| state.word(1) == Some("MASTER"));
        self.block.last("nopreempt").filter(|_| !is_master)
    }

    pub fn advert_seconds(&self) -> f64 {
        seconds(self.block, "advert_int")
    }

    pub fn auth_pass(&self) -> Option<&'r Directive<'r>> {
        self.block.last("authentication")?.last("auth_pass").filter(|line| line.words.len() > 1)
    }

    pub fn is_unicast(&self) -> bool {
        self.block.all("unicast_peer").any(|list| !list.block.is_empty())
    }

    /// Whether it is another host's part in the same election.
    pub fn is_peer_of(&self, other: &Self) -> bool {
        let first = |instance: &Self| instance.vips.iter().map(|vip| vip.address.ip).min();
        !std::ptr::eq(self.config, other.config) && first(self).is_some() && first(self) == first(other)
    }

    /// The trackers that stand for the API's health: those that plainly do, or else all.
    pub fn health_trackers(&self) -> Vec<&Tracker<'r>> {
        const WORDS: &[&str] =
            &["haproxy", "nginx", "apiserver", "api_server", "api-server", "6443", "healthz", "readyz"];
        let plain: Vec<_> = self.trackers.iter().filter(|tracker| tracker.mentions(WORDS)).collect();
        if plain.is_empty() { self.trackers.iter().collect() } else { plain }
    }
}
