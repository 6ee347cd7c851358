use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Defect, OLDEST_HAPROXY, Proxy, Tuning};
use crate::values::{Scalar, Version};

pub static RULE: Rule = Rule {
    code: "broken-version",
    severity: RuleSeverity::Error,
    finds: "A release of kube-vip that is known not to work in the chosen mode, or an image of haproxy before 2.2.",
    breaks: "Depending on the release, kube-vip exits, cannot start a cluster that is down, breaks etcd's \
        connections, or announces the VIP from a host whose API server is dead. An old haproxy refuses the config.",
    example: Example::both(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, image: \"kube-vip/kube-vip:v1.2.2\"}")],
        &[("{type: kube-vip}", "{type: kube-vip, image: \"kube-vip/kube-vip:v1.2.3\"}")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for (tuning, defect) in cluster.proxies().filter_map(|tuning| Some((tuning, old_haproxy(&tuning)?))) {
        findings.add(Finding { path: tuning.field("image"), ..finding(defect) });
    }
    cluster.balancer.known_defects(cluster).into_iter().for_each(|defect| findings.add(finding(defect)));
}

pub fn finding(Defect { program, what, fixed_in }: Defect) -> Finding {
    let (message, hint) = (format!("this release of {program} {what}"), format!("Use {fixed_in} or later."));
    RULE.finding("cluster.balancer.image", message, hint)
}

fn old_haproxy(tuning: &Tuning) -> Option<Defect> {
    // An image under another name may have version numbers of its own.
    let image = tuning.image.filter(|image| tuning.program == Proxy::Haproxy && image.contains("haproxy:"))?;
    let version = Version::parse(image.tag()?)?;
    let [major, minor] = OLDEST_HAPROXY;
    let defect = Defect { program: "haproxy", what: "cannot read the config", fixed_in: format!("{major}.{minor}") };
    (version.is_at_least(1, 5) && !version.is_at_least(major, minor)).then_some(defect)
}
