use serde_json::Value;

use crate::support::*;

pub const DOCUMENT: &str = "cluster:\n  endpoint: {address: 192.0.2.10}\n  interface: eth0\n";
pub const MANIFEST: &str = "/etc/kubernetes/manifests/kube-vip.yaml";
pub const KEEPALIVED: &[(&str, &str)] = &[("cluster.balancer.type", "keepalived"), ("cluster.endpoint.port", "8443")];
pub const KUBE_VIP: &[(&str, &str)] = &[("cluster.balancer.type", "kube-vip")];

pub const PLANE: &str = "\
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: prod
  namespace: fleet
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs:
        - mine.example
    files:
    # Mine.
    - path: /etc/mine
      content: |
        - not an item
        # not a comment
    preKubeadmCommands:
    - echo 127.0.0.1 localhost > /etc/hosts # as providers do
    postKubeadmCommands:
    - touch /run/done
  version: v1.33.4
";

const OLD_POD: &str = "    - path: /etc/kubernetes/manifests/kube-vip.yaml
      content: |
        kind: Pod
        metadata: {name: kube-vip}
        spec:
          containers:
          - name: kube-vip
            image: ghcr.io/kube-vip/kube-vip:v0.9.1
            args: [manager]
            env:
            - {name: address, value: 192.0.2.10}
            - {name: cp_enable, value: 'true'}
            - {name: vip_arp, value: 'true'}
            - name: vip_interface
              value: eth0
            volumeMounts: [{name: names, mountPath: /etc/hosts}]
          volumes: [{name: names, hostPath: {path: /etc/vip.hosts}}]
    - {path: /etc/vip.hosts, content: 127.0.0.1 kubernetes}
";

pub fn with_old_pod() -> String {
    edited(PLANE, "    # Mine.\n", &format!("{OLD_POD}    # Mine.\n"))
}

pub fn render(files: &[&str], set: &[(&str, &str)]) -> Value {
    let names = ["first", "second", "third"];
    let mut request = request("render", &names.into_iter().zip(files.iter().copied()).collect::<Vec<_>>());
    request["format"] = "capi".into();
    request["set"] = set.iter().copied().collect();
    call(&request)
}

pub fn printed(response: &Value) -> &str {
    assert_eq!(response["ok"], true, "{}", text(&response["output"]["stderr"]));
    text(&response["output"]["stdout"])
}

/// The output, which a second run must leave as it is.
pub fn merged(document: Option<&str>, plane: &str, set: &[(&str, &str)]) -> String {
    let run = |plane: &str| printed(&render(&document.into_iter().chain([plane]).collect::<Vec<_>>(), set)).to_owned();
    let first = run(plane);
    assert_eq!(run(&first), first);
    first
}

/// Each diagnostic as its severity, its code, and the line that it points at.
pub fn findings(files: &[&str], set: &[(&str, &str)]) -> Vec<String> {
    let describe = |diagnostic: &Value| {
        let place = &diagnostic["location"];
        let file = files[usize::from(place["source"] == "second")];
        let line = place["line"].as_u64().and_then(|number| file.lines().nth(number as usize - 1)).unwrap_or_default();
        format!("{} {}: {}", text(&diagnostic["severity"]), text(&diagnostic["code"]), line.trim())
    };
    list(&render(files, set)["diagnostics"]).iter().map(describe).collect()
}

pub fn assert_finds(files: &[&str], set: &[(&str, &str)], start: &str) {
    let found = findings(files, set);
    assert!(found.iter().any(|finding| finding.starts_with(start)), "want {start}, got {found:#?}");
}

/// Whether the lines of one text are all in another, in their order.
pub fn keeps_lines(old: &str, new: &str) -> bool {
    let mut lines = new.split_inclusive('\n');
    old.split_inclusive('\n').all(|line| lines.any(|kept| kept == line))
}
