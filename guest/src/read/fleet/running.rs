//! Gives the files of running balancers to their clusters, or makes clusters of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;

use super::classify::File;
use super::groups::{Group, Groups};
use crate::spelling::lists;

/// The folders that a host's own files are in.
const SYSTEM_FOLDERS: &str =
    "etc usr local haproxy keepalived nginx kube-vip conf.d stream.d streams-enabled kubernetes manifests";

/// The files in one place that are for one API.
#[derive(Default)]
struct Setup<'f, 'a> {
    files: Vec<&'f File<'a>>,
    servers: BTreeSet<&'f String>,
    vips: BTreeSet<&'f String>,
}

impl<'f, 'a> Setup<'f, 'a> {
    fn add(&mut self, file: &'f File<'a>) {
        self.files.push(file);
        self.servers.extend(&file.servers);
        self.vips.extend(&file.vips);
    }

    /// Two clusters may have one VIP by mistake, so where there are servers, those tell which cluster it is.
    fn keys(&self) -> &BTreeSet<&'f String> {
        if self.servers.is_empty() { &self.vips } else { &self.servers }
    }
}

pub fn add<'f, 'a>(files: Vec<&'f File<'a>>, groups: &mut Groups<'f, 'a>) {
    let mut homes: BTreeMap<&'f [&'a str], Vec<_>> = BTreeMap::new();
    for file in files {
        let is_own = |part: &&str| !lists(SYSTEM_FOLDERS, part);
        let depth = file.folder.iter().rposition(is_own).map_or(0, |at| at + 1);
        homes.entry(&file.folder[..depth]).or_default().push(file);
    }
    let mut owners: HashMap<&String, Vec<usize>> = HashMap::new();
    for (at, group) in groups.0.iter().enumerate() {
        let keys = group.files.iter().flat_map(|file| file.servers.iter().chain(&file.vips));
        keys.for_each(|key| owners.entry(key).or_default().push(at));
    }
    let (mut new, mut siblings) = (Vec::<Group>::new(), HashMap::<_, usize>::new());
    for (folder, files) in homes {
        let setups = setups(files);
        let is_alone = setups.len() == 1;
        for setup in setups {
            let closeness = |at: &usize| groups.0[*at].folder.iter().zip(folder).take_while(|(a, b)| a == b).count();
            let matched =
                setup.keys().iter().filter_map(|key| owners.get(key)).flatten().copied().max_by_key(closeness);
            // Addresses that match none of a cluster's are another's, unless they are all that is in its own folder.
            let has_addresses = setup.servers.iter().any(|server| server.parse::<IpAddr>().is_ok());
            let around =
                groups.around(folder).filter(|at| is_alone && (!has_addresses || groups.0[*at].folder == folder));
            if let Some(at) = around.or(matched) {
                groups.0[at].files.extend(setup.files);
                continue;
            }
            let parent = &folder[..folder.len().saturating_sub(1)];
            let at = setup.keys().iter().find_map(|key| siblings.get(&(parent, *key)).copied()).unwrap_or(new.len());
            siblings.extend(setup.servers.iter().chain(&setup.vips).map(|key| ((parent, *key), at)));
            let head = setup.files[0];
            match new.get_mut(at) {
                Some(group) => group.files.extend(setup.files),
                None => {
                    let name = if is_alone { head.folder_name(folder.len()) } else { head.name.clone() };
                    new.push(Group { head, name, folder, files: setup.files });
                }
            }
        }
    }
    groups.0.extend(new);
    groups.sort();
}

/// Files go together if they share a server, a VIP or a name, as `prod.cfg` and `prod.conf` do.
fn setups<'f, 'a>(files: Vec<&'f File<'a>>) -> Vec<Setup<'f, 'a>> {
    let (mut setups, mut known) = (Vec::<Setup>::new(), HashMap::<&str, usize>::new());
    for file in files {
        let keys = || file.servers.iter().chain(&file.vips).map(String::as_str).chain([file.stem()]);
        let at = keys().find_map(|key| known.get(key).copied()).unwrap_or(setups.len());
        setups.resize_with(setups.len().max(at + 1), Setup::default);
        setups[at].add(file);
        known.extend(keys().map(|key| (key, at)));
    }
    // One proxy and one VIP need nothing in common.
    if let [first, second] = &mut *setups
        && first.servers.is_empty() != second.servers.is_empty()
    {
        second.files.drain(..).for_each(|file| first.add(file));
        setups.pop();
    }
    setups
}
