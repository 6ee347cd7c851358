use super::samples::*;

const TRACK: &str = "    track_script {\n        chk\n    }\n";
const WEIGHT: (&str, &str) = ("interval 1", "weight -2");
const NOPREEMPT: (&str, &str) = ("priority 100", "priority 100\n    nopreempt");

#[test]
fn one_hosts_file_shows_four_causes_of_a_vip_that_stays() {
    assert_rows(
        KEEPALIVED,
        &[
            (&[], &[]),
            (&[(TRACK, "")], &["warning vip-stays-on-failure: vrrp_instance VI_1"]),
            (&[("        chk\n", "        check\n")], &["warning vip-stays-on-failure: check"]),
            (&[WEIGHT, NOPREEMPT], &["warning vip-stays-on-failure: nopreempt"]),
            (&[WEIGHT, ("priority 100", "priority 255")], &["warning vip-stays-on-failure: priority 255"]),
            (&[("        chk\n", "        chk weight -5\n"), NOPREEMPT], &["warning vip-stays-on-failure: nopreempt"]),
            (&[NOPREEMPT], &[]),
            (&[("priority 100", "priority 255")], &[]),
            (&[WEIGHT], &["note not-audited: weight -2"]),
            (&[WEIGHT, NOPREEMPT, ("BACKUP", "MASTER")], &["note not-audited: weight -2"]),
            (&[WEIGHT, NOPREEMPT, ("pgrep -x haproxy", "pgrep -x haproxy || systemctl stop keepalived")], &[]),
        ],
    );
}

#[test]
fn a_script_must_be_defined_before_it_is_tracked() {
    let (script, instance) = KEEPALIVED.split_at(KEEPALIVED.find("vrrp_instance").unwrap());
    assert_eq!(findings(&[("input", &format!("{instance}{script}"))]), ["warning vip-stays-on-failure: chk"]);
}

#[test]
fn other_ways_to_track_count() {
    let process = "vrrp_track_process proxy {\n    process haproxy\n}\nvrrp_instance";
    let group = "vrrp_sync_group all {\n    group {\n        VI_1\n        VI_2\n    }\n    track_script { chk }\n}\n";
    assert_rows(
        KEEPALIVED,
        &[
            (&[("vrrp_instance", process), (TRACK, "    track_process { proxy }\n")], &[]),
            (&[(TRACK, ""), ("", group)], &[]),
            (&[(TRACK, ""), ("", group), WEIGHT], &["warning vip-stays-on-failure: vrrp_sync_group all"]),
            (
                &[(TRACK, "    track_magic { proxy }\n")],
                &["warning vip-stays-on-failure: vrrp_instance VI_1", "note not-audited: track_magic"],
            ),
            (&[(TRACK, "    include track.conf\n")], &["warning missing-include: track.conf"]),
        ],
    );
}

fn pair(first: &[(&str, &str)], second: &[(&str, &str)]) -> Vec<String> {
    findings(&[("lb-1.conf", &with(KEEPALIVED, first)), ("lb-2.conf", &with(KEEPALIVED, second))])
}

#[test]
fn the_weight_must_exceed_the_gap_between_two_hosts() {
    for weight in ["weight -2", "weight 2"] {
        for (priority, stays) in
            [("priority 100", false), ("priority 101", false), ("priority 102", true), ("priority 150", true)]
        {
            let found = pair(&[("interval 1", weight), ("priority 100", priority)], &[("interval 1", weight)]);
            let due = stays.then(|| format!("warning vip-stays-on-failure: {weight}"));
            assert_eq!(found, Vec::from_iter(due), "{weight}, {priority}");
        }
    }
    let stronger = [WEIGHT, ("priority 100", "priority 101")];
    assert_eq!(pair(&stronger, &[WEIGHT, NOPREEMPT]), ["warning vip-stays-on-failure: nopreempt"]);
    assert_eq!(pair(&[WEIGHT, ("priority 100", "priority 101\n    nopreempt")], &[WEIGHT]), [""; 0]);
}

#[test]
fn a_given_script_that_stops_keepalived_moves_the_vip() {
    let config = with(KEEPALIVED, &[WEIGHT, NOPREEMPT, ("/usr/bin/pgrep -x haproxy", "/etc/keepalived/watch.sh")]);
    let beside = |script| findings(&[("keepalived.conf", &config), ("watch.sh", script)]);
    assert_eq!(beside("#!/bin/sh\npidof haproxy || systemctl stop keepalived\n"), [""; 0]);
    assert_eq!(beside("#!/bin/sh\npidof haproxy\n"), ["warning vip-stays-on-failure: nopreempt"]);
}

#[test]
fn hosts_must_agree_on_their_election() {
    assert_eq!(pair(&[], &[]), [""; 0]);
    assert_eq!(pair(&[], &[("id 77", "id 78")]), ["error split-election: virtual_router_id"]);
    assert_eq!(pair(&[], &[("hunter2", "hunter3")]), ["error split-election: auth_pass"]);
    assert_eq!(pair(&[], &[("state BACKUP", "advert_int 2")]), ["error split-election: advert_int"]);
    assert_eq!(pair(&[], &[("id 77", "id 78"), ("192.0.2.10", "192.0.2.20")]), [""; 0]);
}

#[test]
fn keepaliveds_other_faults_are_found() {
    assert_rows(
        KEEPALIVED,
        &[
            (&[("interval 1", "interval 3\n    fall 10")], &["warning slow-failover: fall 10"]),
            (&[("state BACKUP", "advert_int 10")], &["warning slow-failover: advert_int 10"]),
            (&[("id 77", "id 51")], &["note default-router-id: virtual_router_id"]),
            (&[("id 77", "id 300")], &["error refused-config: virtual_router_id 300"]),
            (&[("interval 1", "interval 1;")], &["warning refused-config: interval 1;"]),
            (&[("192.0.2.10/24", "192.0.2.300")], &["error refused-config: 192.0.2.300"]),
            (&[("", "}\n")], &["warning refused-config: }"]),
            (&[("    priority 100", "@lb-1 priority 101")], &["warning not-audited: @lb-1 priority 101"]),
            (&[("vrrp_script", "$ID=77\nvrrp_script"), ("id 77", "id $ID")], &[]),
        ],
    );
}
