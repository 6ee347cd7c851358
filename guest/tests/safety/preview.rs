//! What a host needs in order to show a cluster: `share`, `select`, `stages` and a spare address.

use serde_json::{Value, json};

use crate::support::*;
use crate::{HOSTS, content, render, run, side, smallest};

fn share(files: &[(&str, &str)]) -> Value {
    let response = run("share", files, json!({"format": "text"}));
    assert!(!response.to_string().contains("hunter"), "{response:#}");
    response
}

fn withheld(response: &Value) -> Vec<String> {
    let line =
        |it: &Value| format!("{} {} {}", it["location"]["line"], text(&it["why"]), it["path"].as_str().unwrap_or("-"));
    list(&response["withheld"]).iter().map(line).collect()
}

#[test]
fn a_shared_document_has_the_mistyped_fields_and_so_the_same_faults() {
    for (old, new) in [
        ("endpoint", "endpiont"),
        ("address: 192.0.2.21", "adress: 192.0.2.21"),
        ("type: keepalived", "type: keepalived, authPas: hunter2"),
        ("type: keepalived", "type: keepalived, pw: hunter2"),
        ("type: keepalived", "type: keepalived, nodePort: 30001"),
        ("roles: [worker]", "roles: [worker], ssh: hunter2"),
    ] {
        let document = edited(&smallest("keepalived"), old, new);
        let shared = share(&[("cluster.yaml", &document)]);
        let faults = |document| {
            let response = render(document, json!({}));
            let mut messages: Vec<_> =
                list(&response["diagnostics"]).iter().map(|it| it["message"].to_string()).collect();
            messages.sort();
            messages
        };
        assert!(!faults(&document).is_empty());
        assert_eq!(faults(text(&shared["output"]["stdout"])), faults(&document), "{new}");
    }
}

#[test]
fn a_share_names_what_it_withholds() {
    let document = format!(
        "cluster:
  endpoint: {{address: 192.0.2.10}}
  balancer:
    type: kube-vip
    env: {{HTTPS_PROXY: \"http://ops:hunter2@proxy.example\"}}
  colour: hunter3
x-notes: hunter4
# password: hunter5
{HOSTS}"
    );
    assert_eq!(
        withheld(&share(&[("cluster.yaml", &document)])),
        ["5 secret cluster.balancer.env.HTTPS_PROXY", "6 unknown cluster.colour", "7 unneeded x-notes", "8 secret -"]
    );
    let inventory = "[kube_control_plane]\na ip=192.0.2.1 ansible_password=hunter2\n[kube_node]\na\n";
    assert_eq!(withheld(&share(&[("hosts.ini", inventory)])), ["2 secret -"]);
    let split = edited(&smallest("keepalived"), "type: keepalived", "type: keepalived, authPass: hunter,hunter2");
    assert_eq!(withheld(&share(&[("a.yaml", &split)])), ["1 secret cluster.balancer.authPass", "1 unknown -"]);
    assert_eq!(withheld(&share(&[("a.yaml", &smallest("hosted"))])), [""; 0]);
}

#[test]
fn a_withheld_secret_renders_only_with_stand_ins() {
    let document = edited(&smallest("keepalived"), "type: keepalived", "type: keepalived, authPass: hunter2");
    let shared = share(&[("cluster.yaml", &document)]);
    let files = [("shared.yaml", text(&shared["output"]["stdout"]))];
    assert_eq!(errors(&run("render", &files, json!({}))), ["missing-field"]);
    let preview = run("render", &files, json!({"standIns": true}));
    assert_eq!((&preview["ok"], codes(&preview)), (&json!(true), vec!["missing-field"]));
    let config = list(&preview["artifacts"]).iter().find(|it| it["path"] == "/etc/keepalived/keepalived.conf").unwrap();
    assert!(content(&preview, text(&config["id"])).contains("withheld"));
}

#[test]
fn select_passes_over_hidden_names_and_outputs_and_orders_the_rest() {
    let entries = [
        ".a/hosts.ini",
        ".a/b.yml",
        ".a/b/",
        ".a/b/c.yml",
        ".a/B.yml",
        ".a/.git/config",
        ".a/.git/HEAD",
        ".a/out/pod.yaml",
        ".a/out/.fairlead-output",
        ".a/.fairlead-output",
    ];
    let selection = &call(&json!({"op": "select", "entries": entries}))["selection"];
    let read: Vec<_> = list(&selection["read"]).iter().map(|at| entries[at.as_u64().unwrap() as usize]).collect();
    assert_eq!(read, [".a/B.yml", ".a/b/", ".a/b/c.yml", ".a/b.yml", ".a/hosts.ini"]);
    let left_out: Vec<_> = list(&selection["leftOut"]).iter().map(|it| text(&it["name"])).collect();
    assert_eq!(left_out, [".a/.fairlead-output", ".a/.git/", ".a/out/"]);
}

#[test]
fn select_names_the_files_that_no_format_reads() {
    let document = smallest("haproxy");
    let files = [("a/cluster.yaml", &*document), ("a/id_rsa", "x"), ("a/broken.yaml", "a: ["), ("named.txt", "x")];
    let left_out = &run("select", &files, json!({}))["selection"]["leftOut"];
    assert_eq!(list(left_out).iter().map(|it| text(&it["name"])).collect::<Vec<_>>(), ["a/id_rsa"]);
}

#[test]
fn one_hosts_variables_without_their_folder_are_refused() {
    let inventory = ("hosts.ini", "[kube_control_plane]\na ip=192.0.2.1\nb ip=192.0.2.2\n[kube_node]\nb\n");
    let check = |name| run("check", &[inventory, (name, "kube_vip_interface: eth1\n")], json!({}));
    assert_eq!(errors(&check("b.yml")), ["invalid-value"]);
    assert_eq!(errors(&check("all.yml")), [""; 0]);
}

#[test]
fn a_spare_address_is_no_gateway_and_no_end_of_its_subnet() {
    let spare = |host: &str| {
        let document =
            format!("cluster: {{balancer: {{type: kube-vip}}}}\nhosts: [{{name: a, roles: [master], {host}}}]");
        run("check", &[("a.yaml", &document)], json!({"topology": true}))["topology"]["spareAddress"].clone()
    };
    assert_eq!(spare("address: 192.0.2.11"), "192.0.2.10");
    assert_eq!(spare("address: 192.0.2.66/26"), "192.0.2.67");
    assert_eq!(spare("address: 192.0.2.65/26"), "192.0.2.66");
    assert_eq!(spare("address: 192.0.2.65/30"), Value::Null);
    assert_eq!(spare("address: 2001:db8::2/64"), "2001:db8::3");
    let routed = "networkData: {version: 2, ethernets: {eth0: {addresses: [192.0.2.11/24], gateway4: 192.0.2.10}}}";
    assert_eq!(spare(routed), "192.0.2.12");
}

fn diff(old: &str, new: &str) -> Value {
    call(&json!({"op": "diff", "stages": true, "old": side(old, json!({})), "new": side(new, json!({}))}))
}

#[test]
fn stages_follow_the_runs_of_any_change_and_hold_its_interruptions() {
    let mut documents =
        ["haproxy", "nginx", "kube-vip", "keepalived", "external", "digitalocean"].map(smallest).to_vec();
    documents.push(edited(&smallest("keepalived"), "type: keepalived", "type: keepalived, routerId: 9"));
    documents.push(smallest("kube-vip") + "  - {name: cp-4, roles: [master], address: 192.0.2.14/24, joined: true}\n");
    let responses = documents.iter().flat_map(|old| documents.iter().map(|new| diff(old, new)));
    let planned: Vec<_> = responses.filter(|response| response["ok"] == true).collect();
    assert!(planned.len() > 40);
    for response in planned {
        let stages = list(&response["stages"]);
        assert_eq!(stages.len(), list(&response["runs"]).len() + 1, "{:#}", response["runs"]);
        let steps =
            |of: &Value| list(&of["interruptions"]).iter().map(|gap| gap["step"].to_string()).collect::<Vec<_>>();
        let in_stages: std::collections::BTreeSet<_> = stages.iter().flat_map(steps).collect();
        assert_eq!(in_stages, steps(&response).into_iter().collect());
    }
}

#[test]
fn stages_show_a_kubelet_going_from_its_own_proxy_to_the_vip() {
    let response = diff(&smallest("haproxy"), &smallest("kube-vip"));
    let route = |stage: &Value| {
        let is_it = |it: &Value| it["client"] == "kubelet" && list(&it["hosts"]).contains(&json!("worker-1"));
        let route = list(&stage["routes"]).iter().find(|route| list(&route["clients"]).iter().any(is_it)).unwrap();
        json!([route["through"], route["dials"], route["hosts"], route["fault"]])
    };
    let stages = list(&response["stages"]);
    assert_eq!(route(&stages[0]), json!(["local-proxy", "api.example:6443", [], null]));
    assert_eq!(route(&stages[stages.len() - 1]), json!(["vip", "192.0.2.10:6443", ["cp-1", "cp-2", "cp-3"], null]));
}
