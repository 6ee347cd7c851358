//! What a host must have is checked before anything changes.

use serde_json::json;

use crate::*;

#[test]
fn a_phase_starts_with_its_checks() {
    const CHECKS: [&str; 7] = [
        "check-no-rival",
        "check-interface",
        "check-address-free",
        "check-ports-free",
        "check-package",
        "check-selinux",
        "check-no-proxy",
    ];
    for (balancer, count) in [("haproxy", 3), ("nginx", 3), ("kube-vip", 4), ("keepalived", 6)] {
        let response = render(&smallest(balancer), json!({"cluster.initHost": "cp-1"}));
        for phase in ["prepare", "joined"] {
            let steps =
                list(&response["plan"]).iter().filter(|step| step["phase"] == phase && step["when"] != "changed");
            let is_check: Vec<_> = steps.map(|step| CHECKS.contains(&text(&step["action"]))).collect();
            assert!(is_check.is_sorted_by(|earlier, later| earlier >= later), "{balancer} {phase}");
        }
        assert_eq!(CHECKS.iter().filter(|check| !steps(&response, check).is_empty()).count(), count, "{balancer}");
    }
}

/// keepalived.fc in selinux-policy labels that folder `keepalived_unconfined_script_exec_t`.
#[test]
fn keepaliveds_check_is_where_selinux_lets_it_connect() {
    let response = render(&smallest("keepalived"), json!({}));
    let path = text(&artifact(&response, "keepalived-check")["path"]);
    assert!(path.starts_with("/usr/libexec/keepalived/") && content(&response, "keepalived-config").contains(path));
}

#[test]
fn an_image_of_an_old_haproxy_is_refused() {
    for (image, is_refused) in
        [("haproxy:2.1.4-alpine", true), ("haproxy:2.2", false), ("example.org/proxy:2.0", false)]
    {
        let response = render(&smallest("haproxy"), json!({"cluster.balancer.image": image}));
        assert_eq!(errors(&response) == ["broken-version"], is_refused, "{image}");
    }
}
