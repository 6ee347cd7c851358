//! What the proof adds to a `render` of six hosts, as native code. No build of the engine can leave it out, so it is
//! timed alone, and taken off the time of the whole call.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const ROUNDS: usize = 9;
const TURN: Duration = Duration::from_millis(200);

fn seconds_of(work: impl Fn() -> bool) -> f64 {
    let (start, mut runs) = (Instant::now(), 0);
    while start.elapsed() < TURN {
        assert!(black_box(work()));
        runs += 1;
    }
    start.elapsed().as_secs_f64() / f64::from(runs)
}

fn main() {
    let host = |at| json!({"name": format!("host-{at}"), "roles": [if at < 3 { "control-plane" } else { "worker" }], "address": format!("192.0.2.1{at}/24")});
    println!("\n| Balancer | The proof adds | Target |\n|---|---|---|");
    for (kind, address, port) in
        [("haproxy", None, 6443), ("kube-vip", Some("192.0.2.100"), 6443), ("keepalived", Some("192.0.2.100"), 8443)]
    {
        let cluster = json!({"interface": "eth0", "endpoint": {"domain": "api.example", "address": address, "port": port}, "balancer": {"type": kind}});
        let request =
            json!({"op": "render", "cluster": cluster, "hosts": (0..6).map(host).collect::<Value>()}).to_string();
        let response = fairlead::call(request.as_bytes());
        let mut shares = [(); ROUNDS].map(|()| {
            let whole = seconds_of(|| !fairlead::call(request.as_bytes()).to_json().is_empty());
            let proof = seconds_of(fairlead::prove_again(&response));
            proof / (whole - proof)
        });
        shares.sort_by(f64::total_cmp);
        let [least, median, most] = [0, ROUNDS / 2, ROUNDS - 1].map(|at| shares[at]);
        println!(
            "| {kind} | {median:.2} ({least:.2} to {most:.2}) | 0.25: {} |",
            if median <= 0.25 { "met" } else { "**missed**" }
        );
    }
}
