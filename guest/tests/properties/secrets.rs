//! No secret reaches a diagnostic, an excerpt, `import` or `diff`, even from a file that is broken around it.

use serde_json::{Value as Json, json};

use crate::samples::{Sample, clusters};
use crate::{call, config, with};

/// Every secret in the samples has this in it.
const MARK: &str = "zq7";

const KUBEKEY: &str = "\
apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
spec:
  hosts:
    - {name: a, address: 192.0.2.1, internalAddress: 192.0.2.1, user: root, password: \"zq7 one\"}
    - name: b
      password: zq7two
      internalAddress: 192.0.2.1
      privateKey: |
        -----BEGIN OPENSSH PRIVATE KEY-----
        zq7three
        zq7four
        -----END OPENSSH PRIVATE KEY-----
  roleGroups:
    control-plane: [a, b]
  controlPlaneEndpoint: {internalLoadbalancer: haproxy, domain: lb.example}
";
const INVENTORY: &str = "\
[all]
a ansible_host=192.0.2.1 ansible_password=zq7one ip=192.0.2.1
b ansible_become_pass='zq7 two' ip=192.0.2.1
[all:vars]
ansible_ssh_pass=zq7three
[kube_control_plane]
a
b
";
const JSON: &str = r#"{"cluster": {"endpoint": {"address": "192.0.2.9"}, "interface": "eth0",
  "balancer": {"type": "keepalived", "routerId": 0, "authPass": "zq7one"}},
  "hosts": [{"name": "a", "roles": ["control-plane"], "address": "192.0.2.1/24"}]}
"#;
const TEMPLATE: &str = "\
templates:
  haproxy.cfg: |
    listen stats
      stats auth admin:zq7one {% frob %}
  keepalived.conf: |
    auth_pass zq7two {% frob %}
";

fn samples() -> Vec<Sample> {
    let own = [("config.yaml", KUBEKEY), ("hosts.ini", INVENTORY), ("cluster.json", JSON)]
        .map(|(name, text)| Sample::of(name, text));
    clusters().into_iter().chain(own).filter(|sample| sample.files[0].1.contains(MARK)).collect()
}

/// Slips of the hand near a secret: where, and what is typed there; nothing stands for a deletion. They leave whole
/// words alone, since once a secret's name is gone nothing can tell its value from any other.
fn slips(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    const PIECES: &[&str] =
        &["", " ", "\t", "\n", ":", ": ", "\"", "'", "[", "]", "{", "}", "- ", "*", "&", "@", "|", "\\", "#"];
    let is_word = |at: usize| text.as_bytes()[at].is_ascii_alphanumeric() || text.as_bytes()[at] == b'_';
    let is_near = |at: &usize| text[at.saturating_sub(20)..text.len().min(at + 40)].contains(MARK);
    let all = (1..text.len()).filter(is_near).flat_map(|at| PIECES.iter().map(move |piece| (at, *piece)));
    all.filter(move |(at, piece)| !(is_word(*at) && (piece.is_empty() || is_word(at - 1))))
}

fn leaks(request: &Json) -> Option<String> {
    let response = call(request);
    let output = response.output.iter().flat_map(|output| output.stdout.lines().chain(output.stderr.lines()));
    let line = output.map(str::to_owned).find(|line| line.contains(MARK));
    line.or_else(|| Some(response.to_json()).filter(|json| json.contains(MARK)))
}

#[test]
fn from_a_file_with_a_slip_near_one() {
    let samples = samples();
    let all: Vec<_> =
        samples.iter().flat_map(|sample| slips(&sample.files[0].1).map(move |slip| (sample, slip))).collect();
    let mut found = Vec::new();
    for (original, (at, piece)) in all.iter().step_by((all.len() / config(800).cases as usize) | 1) {
        let mut sample = (*original).clone();
        let text = &mut sample.files[0].1;
        text.replace_range(*at..at + usize::from(piece.is_empty()), piece);
        let around = text[at.saturating_sub(25)..text.len().min(at + 25)].to_owned();
        let requests = [
            with(&sample.input(), json!({"op": "import", "format": "text"})),
            with(&sample.input(), json!({"op": "share", "format": "text"})),
            json!({"op": "diff", "format": "text", "old": original.input(), "new": sample.input()}),
        ];
        found.extend(requests.iter().find_map(leaks).map(|leak| format!("{around:?} shows {leak:?}")));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn from_an_inventory_where_it_is_parted_from_its_name() {
    let import = |text: &str| with(&Sample::of("hosts.ini", text).input(), json!({"op": "import", "format": "text"}));
    for name in ["ansible_password", "ansible_become_pass", "ansible_ssh_pass"] {
        for slip in ["", "=\n"] {
            let request = import(&INVENTORY.replace(&format!("{name}="), &format!("{name}{slip}")));
            assert!(call(&request).output.unwrap().stderr.contains("invalid-syntax"));
            assert_eq!(leaks(&request), None);
        }
    }
    let left_empty =
        "[kube_control_plane]\na ip=192.0.2.1 ansible_password=\nb ip=192.0.2.2 ansible_password=\n[etcd]\na\n";
    assert!(call(&import(left_empty)).document.is_some());
}

#[test]
fn from_a_key_that_became_an_anchor() {
    for text in [KUBEKEY.replace("password: \"", "&password: \""), JSON.replace("\"authPass", "&\"authPass")] {
        let request = with(&Sample::of("a.yaml", &text).input(), json!({"op": "import", "format": "text"}));
        assert!(call(&request).output.unwrap().stderr.contains("invalid-syntax"));
        assert_eq!(leaks(&request), None);
    }
    let anchored = KUBEKEY.replace("user: root", "user: &user root");
    assert!(call(&with(&Sample::of("a.yaml", &anchored).input(), json!({"op": "import"}))).document.is_some());
}

#[test]
fn from_a_diff_that_changes_one_or_what_is_around_it() {
    for sample in samples() {
        for (from, to) in [(MARK, "zq7b"), ("cp-2", "cp-4"), ("64512", "64999"), ("routerId: 77", "routerId: 78")] {
            let changed = Sample::of("new.yaml", &sample.files[0].1.replace(from, to));
            assert_eq!(
                leaks(&json!({"op": "diff", "format": "text", "old": sample.input(), "new": changed.input()})),
                None
            );
        }
    }
}

#[test]
fn from_the_excerpt_of_a_broken_template() {
    let request = with(&Sample::of("own.yaml", TEMPLATE).input(), json!({"op": "check", "format": "text"}));
    assert!(call(&request).output.unwrap().stderr.contains("stats auth ***"));
    assert_eq!(leaks(&request), None);
}
