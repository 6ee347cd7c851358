//! The releases of kube-vip that are known not to work.

use std::ops::Range;

use super::settings::{Announcement, KubeVip};
use crate::model::{Cluster, Defect};

struct Row {
    /// Up to the release that mends it.
    releases: Range<[u32; 3]>,
    applies: fn(&KubeVip, &Cluster) -> bool,
    what: &'static str,
}

const DEFECTS: [Row; 5] = [
    Row {
        releases: [0, 0, 0]..[0, 6, 1],
        applies: |settings, _| settings.mode() == Announcement::Bgp,
        what: "ignores the election in BGP mode, so a host whose API server is dead goes on announcing the VIP",
    },
    Row {
        releases: [0, 0, 0]..[1, 0, 0],
        applies: |settings, cluster| {
            settings.mode() == Announcement::Arp && cluster.vip().is_some_and(|vip| vip.is_ipv6())
        },
        what: "makes an IPv6 VIP its holder's source address, which etcd's peers refuse (kube-vip#1198)",
    },
    Row { releases: [0, 7, 0]..[0, 7, 1], applies: balances, what: "exits with `lb_enable` (kube-vip#755)" },
    Row { releases: [0, 8, 5]..[0, 8, 6], applies: balances, what: "crashes with `lb_enable` (kube-vip#982)" },
    Row {
        releases: [1, 2, 2]..[1, 2, 3],
        applies: |settings, cluster| {
            cluster.is_kubeadm() && settings.variable("kubernetes_addr").is_none_or(str::is_empty)
        },
        what: "dials the API at its own VIP, so it cannot start a cluster that is down (kube-vip#1654)",
    },
];

fn balances(settings: &KubeVip, _: &Cluster) -> bool {
    settings.enables("lb_enable") == Some(true)
}

pub fn of(settings: &KubeVip, cluster: &Cluster) -> Vec<Defect> {
    let Some(version) = settings.image_version().map(|version| version.numbers()) else { return Vec::new() };
    let rows = DEFECTS.iter().filter(|row| row.releases.contains(&version) && (row.applies)(settings, cluster));
    let defect = |row: &Row| {
        let [major, minor, patch] = row.releases.end;
        Defect { program: "kube-vip", what: row.what, fixed_in: format!("v{major}.{minor}.{patch}") }
    };
    rows.map(defect).collect()
}
