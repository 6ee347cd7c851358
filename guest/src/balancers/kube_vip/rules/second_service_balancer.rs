use crate::balancers::kube_vip::settings::KubeVip;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "second-service-balancer",
    severity: RuleSeverity::Warning,
    finds: "kube-vip with `svc_enable`, in a cluster where MetalLB or the like serves Services too.",
    breaks: "Both announce each Service's address, perhaps from different nodes.",
    example: Example::both(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, env: {svc_enable: true}}\n  servicePools: [192.0.2.128/28]")],
        &[("{type: kube-vip}", "{type: kube-vip}\n  servicePools: [192.0.2.128/28]")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = cluster.settings::<KubeVip>().filter(|_| cluster.stated.service_pools.is_some()) else {
        return;
    };
    if settings.enables("svc_enable") == Some(true) && settings.enables("lb_class_only") != Some(true) {
        findings.add(RULE.finding(
            "cluster.balancer.env.svc_enable",
            "both kube-vip and the balancer behind `servicePools`, such as MetalLB, would announce the addresses of Services",
            "Set `svc_enable: false`, or `lb_class_only: true` so that it takes only the Services that name its class.",
        ));
    }
}
