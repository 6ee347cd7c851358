//! The releases of kube-vip that are known not to work.

use std::ops::Range;

use crate::model::Defect;
use crate::values::Version;

/// How kube-vip is used, as far as a defect depends on it.
#[derive(Clone, Copy)]
pub struct Usage {
    pub is_bgp: bool,
    pub is_ipv6: bool,
    pub has_two_vips: bool,
    /// `lb_enable`
    pub balances: bool,
    /// Whether it is a static pod with no `kubernetes_addr`.
    pub dials_by_kubeconfig: bool,
}

struct Row {
    /// Up to the release that mends it.
    releases: Range<[u32; 3]>,
    applies: fn(Usage) -> bool,
    what: &'static str,
}

const DEFECTS: [Row; 6] = [
    Row { releases: [0, 0, 0]..[0, 7, 0], applies: |usage| usage.has_two_vips, what: "takes only one VIP" },
    Row {
        releases: [0, 0, 0]..[0, 6, 1],
        applies: |usage| usage.is_bgp,
        what: "ignores the election in BGP mode, so a host whose API server is dead goes on announcing the VIP",
    },
    Row {
        releases: [0, 0, 0]..[1, 0, 0],
        applies: |usage| !usage.is_bgp && usage.is_ipv6,
        what: "makes an IPv6 VIP its holder's source address, which etcd's peers refuse (kube-vip#1198)",
    },
    Row {
        releases: [0, 7, 0]..[0, 7, 1],
        applies: |usage| usage.balances,
        what: "exits with `lb_enable` (kube-vip#755)",
    },
    Row {
        releases: [0, 8, 5]..[0, 8, 6],
        applies: |usage| usage.balances,
        what: "crashes with `lb_enable` (kube-vip#982)",
    },
    Row {
        releases: [1, 2, 2]..[1, 2, 3],
        applies: |usage| usage.dials_by_kubeconfig,
        what: "dials the API at its own VIP, so it cannot start a cluster that is down (kube-vip#1654)",
    },
];

pub fn of(version: &Version, usage: Usage) -> Vec<Defect> {
    let rows = DEFECTS.iter().filter(|row| row.releases.contains(&version.numbers()) && (row.applies)(usage));
    let defect = |row: &Row| {
        let [major, minor, patch] = row.releases.end;
        Defect { program: "kube-vip", what: row.what, fixed_in: format!("v{major}.{minor}.{patch}") }
    };
    rows.map(defect).collect()
}
