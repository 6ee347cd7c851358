use crate::balancers::kube_vip::settings::KubeVip;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::spelling::lists;

pub static RULE: Rule = Rule {
    code: "invalid-variable",
    severity: RuleSeverity::Error,
    finds: "A variable in kube-vip's `env` whose value it cannot read, such as `yes` for a switch.",
    breaks: "kube-vip exits as it starts.",
    example: Example::both(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, env: {svc_enable: \"yes\"}}")],
        &[("{type: kube-vip}", "{type: kube-vip, env: {svc_enable: \"true\"}}")],
    ),
};

// These follow `ParseEnvironment` in kube-vip v1.2.3, pkg/kubevip/config_environment.go.
const SWITCHES: &str = "bgp_attach_ip_to_interface bgp_enable bgp_multihop cp_detect cp_enable disable_service_updates \
    egress_enableinternalsnat egress_withnftables enable_endpoints enable_node_labeling enable_service_security \
    enable_upnp lb_class_legacy_handling lb_class_only lb_enable per_service_election_on_demand svc_election svc_enable \
    vip_allow_interface_not_up vip_arp vip_cleanroutingtable vip_ddns vip_interfaceloglobal vip_leaderelection \
    vip_loseleadership vip_preserve_on_leadership_loss vip_routingtable vip_singlenode vip_skipdad vip_startleader \
    vip_wireguard zebra_enable";
const NUMBERS: [(&str, i64, i64); 4] = [
    ("lb_port port", 0, u16::MAX as i64),
    ("health_check_port", 1024, u16::MAX as i64),
    ("bgp_as bgp_hold_time bgp_keepalive_interval bgp_peeras vip_routingtableid zebra_version", 0, u32::MAX as i64),
    (
        "backend_health_check_interval control_plane_health_check_failure_threshold \
        control_plane_health_check_period_seconds control_plane_health_check_timeout_seconds dhcp_backoff_attempts \
        vip_arpRate vip_leaseduration vip_loglevel vip_loseleadership_timeout_seconds vip_renewdeadline vip_retryperiod \
        vip_routingprotocol vip_routingtabletype",
        i32::MIN as i64,
        i32::MAX as i64,
    ),
];
/// What Go's `strconv.ParseBool` takes.
const BOOLEANS: [&str; 12] = ["1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE"];

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let variables = cluster.settings::<KubeVip>().into_iter().flat_map(|settings| settings.env.iter().flatten());
    variables.filter_map(|(name, value)| finding(name, value.0.reveal())).for_each(|finding| findings.add(finding));
}

pub fn finding(name: &str, value: &str) -> Option<Finding> {
    let is_among = |names: &str| lists(names, name);
    let hint = match NUMBERS.iter().find(|(names, ..)| is_among(names)) {
        _ if value.is_empty() => return None,
        Some(&(_, least, most)) if !value.parse().is_ok_and(|number| (least..=most).contains(&number)) => {
            if least < 0 {
                "Write a whole number, with no unit.".into()
            } else {
                format!("Write a whole number from {least} to {most}.")
            }
        }
        None if is_among(SWITCHES) && !BOOLEANS.contains(&value) => "Write `true` or `false`.".to_owned(),
        _ => return None,
    };
    Some(RULE.finding(format!("cluster.balancer.env.{name}"), format!("kube-vip cannot read this `{name}`"), hint))
}
