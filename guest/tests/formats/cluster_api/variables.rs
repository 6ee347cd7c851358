//! clusterctl's `${VARIABLES}`. `tests/kubectl` has clusterctl's own code fill them in.

use super::samples::*;
use crate::support::*;

#[test]
fn they_stay_wherever_they_stand() {
    let plane = [
        ("name: prod", "name: ${NAME}-servers"),
        (
            "  version: v1.33.4",
            "  replicas: ${COUNT:=3}\n  version: \"${VERSION}\"\n  other: {keys: [${KEYS}], a: ${A:=[]}}",
        ),
        ("    - touch /run/done", "    - echo \"$${HOME} ${B:=\"a: b\"} ${C#v}\"\n    ${MORE_COMMANDS}"),
        ("- mine.example", "- ${NAME:=${OTHER}}"),
    ];
    let plane = plane.iter().fold(PLANE.into(), |text: String, (old, new)| edited(&text, old, new));
    let output = merged(Some(DOCUMENT), &plane, &[]);
    assert!(keeps_lines(&plane, &output) && output.contains(MANIFEST), "{output}");
}

#[test]
fn the_document_may_have_them() {
    let document = "cluster:\n  endpoint: {address: ${VIP}, domain: api.${ZONE}, port: ${PORT:=6443}}\n  apiServerPort: ${PORT:=6443}\n  \
                    interface: ${LINK:=\"\"}\n  balancer: {type: kube-vip, env: {lb_enable: ${LB:=false}}}\n";
    let output = merged(Some(document), PLANE, &[]);
    for part in [
        "value: \"${VIP}\"",
        "value: \"${PORT:=6443}\"",
        "value: ${LINK:=\"\"}\n",
        "value: \"${LB:=false}\"",
        "'${VIP} api.${ZONE}'",
    ] {
        assert!(output.contains(part), "{part} is not in {output}");
    }
    assert_eq!(findings(&[document, PLANE], &[]).len(), 1);
    assert_eq!(merged(None, &output, &[]), output);
    assert!(printed(&render(&[document], &[])).contains("${VIP}"));
}

#[test]
fn filling_them_in_changes_no_machine() {
    let document = edited(DOCUMENT, "192.0.2.10", "${VIP}");
    let filled = edited(&merged(Some(&document), PLANE, &[]), "${VIP}", "192.0.2.10");
    assert_eq!(merged(Some(DOCUMENT), &filled, &[]), filled);
}

#[test]
fn what_decides_the_rendering_must_be_known() {
    assert_finds(&[DOCUMENT], &[("cluster.balancer.mode", "${MODE}")], "error invalid-value");
    let variable = [KEEPALIVED, &[("cluster.endpoint.address", "${VIP}")]].concat();
    assert_finds(&[DOCUMENT], &variable, "error missing-field");
    let output = merged(Some(DOCUMENT), PLANE, &[&variable[..], &[("cluster.balancer.routerId", "7")]].concat());
    assert!(output.contains(" ${VIP}/32\n"), "{output}");
}

#[test]
fn a_password_beside_one_is_still_a_secret() {
    let output = merged(Some(DOCUMENT), PLANE, &[("cluster.balancer.env.HTTPS_PROXY", "http://ops:sesame@${PROXY}")]);
    let (plane, secret) = output.split_once("---\n").unwrap();
    assert!(!plane.contains("sesame") && secret.contains("sesame@${PROXY}"), "{output}");
}
