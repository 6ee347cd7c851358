use serde_json::{Value as Json, json};

use crate::findings::examples::{BGP, HAPROXY};
use crate::response::Response;
use crate::state::{Artifact, Kind};

const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH";

fn render(document: &str, set: Json) -> Response {
    let request = json!({"op": "render", "sources": [{"name": "a.yaml", "text": document}], "set": set});
    crate::call(request.to_string().as_bytes())
}

fn user_data(response: &Response) -> impl Iterator<Item = &Artifact> {
    response.artifacts.iter().filter(|artifact| artifact.kind == Kind::CloudInit)
}

fn of_host<'r>(response: &'r Response, host: &str) -> &'r Artifact {
    user_data(response).find(|artifact| artifact.hosts.iter().any(|name| &**name == host)).unwrap()
}

#[test]
fn more_workers_share_one_artifact_and_change_no_other_host() {
    let set = json!({"cluster.initHost": "cp-1", "cluster.cloudInit.elasticIP": "203.0.113.80"});
    let workers: String = (0..5_000).map(|number| format!("  - {{name: a-{number}, roles: [worker]}}\n")).collect();
    let (few, many) = (render(HAPROXY, set.clone()), render(&format!("{HAPROXY}{workers}"), set));
    assert_eq!(user_data(&many).count(), user_data(&few).count());
    assert_eq!(of_host(&many, "worker-1").hosts.len(), 5_001);
    for host in ["cp-1", "cp-2", "worker-1"] {
        assert_eq!(of_host(&many, host).content, of_host(&few, host).content);
    }
}

#[test]
fn only_user_data_with_a_password_is_secret() {
    let set = json!({"cluster.initHost": "cp-1", "cluster.cloudInit": {}, "cluster.balancer.bgp.peers[0].password": "sesame"});
    let response = render(&format!("{BGP}  - {{name: worker-1, roles: [worker]}}\n"), set);
    for (host, has_password) in [("cp-1", true), ("cp-2", true), ("worker-1", false)] {
        let artifact = of_host(&response, host);
        assert_eq!((artifact.secret, artifact.content.contains("sesame")), (has_password, has_password));
    }
}

#[test]
fn each_platform_takes_exactly_its_limit() {
    for (platform, limit) in [("exoscale", 24_573), ("digitalocean", 65_536), ("ec2", 16_384), ("openstack", 49_149)] {
        let with_comment = |length: usize| {
            let keys = [format!("{KEY} {}", "x".repeat(length))];
            let settings = json!({"platform": platform, "sshAuthorizedKeys": keys});
            render(HAPROXY, json!({"cluster.balancer.type": "external", "cluster.cloudInit": settings}))
        };
        let room = limit + 1 - of_host(&with_comment(1), "cp-1").content.len();
        assert_eq!(of_host(&with_comment(room), "cp-1").content.len(), limit);
        assert!(with_comment(room + 1).diagnostics.iter().any(|diagnostic| diagnostic.code == "user-data-too-large"));
    }
}

#[test]
fn every_balancer_fits_on_ec2_with_three_servers() {
    let host = |(number, role)| {
        let name = format!("ip-10-20-{number}-101.eu-central-1.compute.internal");
        json!({"name": name, "roles": [role], "address": format!("10.20.{number}.101/16")})
    };
    let hosts: Json = (1..).zip(["control-plane", "control-plane", "control-plane", "worker"]).map(host).collect();
    let bgp = json!({"peers": [{"address": "10.20.0.1", "as": 65001, "password": "open-sesame"}]});
    let balancers = [
        (json!({"type": "haproxy"}), 8443),
        (json!({"type": "nginx"}), 8443),
        (json!({"type": "kube-vip"}), 6443),
        (json!({"type": "kube-vip", "mode": "bgp", "bgp": bgp}), 6443),
        (json!({"type": "keepalived", "unicast": true, "metricsPort": 8405}), 8443),
        (json!({"type": "external"}), 6443),
    ];
    for (distribution, (mut balancer, port)) in
        ["kubeadm", "k3s", "rke2"].into_iter().flat_map(|it| balancers.clone().map(|balancer| (it, balancer)))
    {
        let is_local = matches!(balancer["type"].as_str(), Some("haproxy" | "nginx"));
        let mut endpoint = json!({"domain": "api.production.example.org", "port": port});
        if !is_local {
            balancer["localProxy"] = (distribution == "kubeadm").into();
            endpoint["address"] = "10.20.0.10".into();
            endpoint["floating"] = (balancer["type"] != "external").into();
        }
        let cluster = json!({
            "distribution": distribution, "kubernetesVersion": "v1.34.3", "initHost": hosts[0]["name"], "interface": "ens5",
            "endpoint": endpoint, "balancer": balancer, "cloudInit": {"platform": "ec2", "sshAuthorizedKeys": [KEY]},
        });
        let response = render(&json!({"cluster": cluster, "hosts": hosts}).to_string(), json!({}));
        assert!(response.ok, "{cluster}: {}", json!(response.diagnostics));
        let largest = user_data(&response).map(|artifact| artifact.content.len()).max().unwrap();
        println!("{largest} {distribution} {balancer}");
        assert!(largest <= 16_384);
    }
}

#[test]
fn many_different_hosts_cannot_multiply_a_long_key_without_bound() {
    let disk = |gib| format!("  - {{name: w-{gib}, roles: [worker], disk: {{rootGiB: 9, cephGiB: {gib}}}}}\n");
    let document = HAPROXY.to_owned() + &(1..=40).map(disk).collect::<String>();
    let response =
        render(&document, json!({"cluster.cloudInit.sshAuthorizedKeys": [format!("{KEY} {}", "x".repeat(1 << 20))]}));
    assert!(response.diagnostics.iter().any(|diagnostic| diagnostic.code == "limit-exceeded"));
}
