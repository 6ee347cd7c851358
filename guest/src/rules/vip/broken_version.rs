use std::ops::Range;

use crate::balancers::Settings;
use crate::balancers::kube_vip::{Announcement, KubeVip};
use crate::balancers::proxy::config::OLDEST_HAPROXY;
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, KUBE_VIP};
use crate::values::{Scalar, Version};

pub static RULE: Rule = Rule {
    code: "broken-version",
    severity: Severity::Error,
    finds: "A release of kube-vip that is known not to work in the chosen mode, or an image of haproxy before 2.2.",
    breaks: "Depending on the release, kube-vip exits, cannot start a cluster that is down, breaks etcd's \
        connections, or announces the VIP from a host whose API server is dead. An old haproxy refuses the config.",
    example: Example::both(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, image: \"kube-vip/kube-vip:v1.2.2\"}")],
        &[("{type: kube-vip}", "{type: kube-vip, image: \"kube-vip/kube-vip:v1.2.3\"}")],
    ),
    check: Some(check),
};

struct Defect {
    /// Up to the release that mends it.
    releases: Range<[u32; 3]>,
    applies: fn(&KubeVip, &Cluster) -> bool,
    what: &'static str,
}

const DEFECTS: [Defect; 5] = [
    Defect {
        releases: [0, 0, 0]..[0, 6, 1],
        applies: |settings, _| settings.mode() == Announcement::Bgp,
        what: "ignores the election in BGP mode, so a host whose API server is dead goes on announcing the VIP",
    },
    Defect {
        releases: [0, 0, 0]..[1, 0, 0],
        applies: |settings, cluster| {
            settings.mode() == Announcement::Arp && cluster.vip().is_some_and(|vip| vip.is_ipv6())
        },
        what: "makes an IPv6 VIP its holder's source address, which etcd's peers refuse (kube-vip#1198)",
    },
    Defect { releases: [0, 7, 0]..[0, 7, 1], applies: balances, what: "exits with `lb_enable` (kube-vip#755)" },
    Defect { releases: [0, 8, 5]..[0, 8, 6], applies: balances, what: "crashes with `lb_enable` (kube-vip#982)" },
    Defect {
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

fn check(cluster: &Cluster, findings: &mut Findings) {
    check_haproxy(cluster, findings);
    let Some(settings) = super::kube_vip(cluster) else { return };
    let Some(version) = settings.image_version().map(|version| version.numbers()) else { return };
    for defect in
        DEFECTS.iter().filter(|defect| defect.releases.contains(&version) && (defect.applies)(settings, cluster))
    {
        let [major, minor, patch] = defect.releases.end;
        findings.add(RULE.finding(
            "cluster.balancer.image",
            format!("this release of kube-vip {}", defect.what),
            format!("Use v{major}.{minor}.{patch} or later."),
        ));
    }
}

fn check_haproxy(cluster: &Cluster, findings: &mut Findings) {
    let image = match cluster.settings() {
        Some(Settings::Haproxy(local)) => local.image.as_ref(),
        Some(Settings::Hosted(hosted)) => hosted.image.as_ref(),
        _ => None,
    };
    // An image under another name may have version numbers of its own.
    let version = image.filter(|image| image.contains("haproxy:")).and_then(|image| Version::parse(image.tag()?));
    let [major, minor] = OLDEST_HAPROXY;
    if version.is_some_and(|version| version.is_at_least(1, 5) && !version.is_at_least(major, minor)) {
        let hint = format!("Use {major}.{minor} or later.");
        findings.add(RULE.finding("cluster.balancer.image", "this release of haproxy cannot read the config", hint));
    }
}
