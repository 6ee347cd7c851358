//! Files that other people published. They are not in this repository: `FAIRLEAD_CORPUS` names their folder, whose
//! `EXPECTED.tsv` has model-labelled facts about each.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

type Row<'t> = HashMap<&'t str, &'t str>;

/// The code that is due for a flag with these words. A flag that does not bear on load balancing has none.
const FLAGS: &[(&str, Option<&str>)] = &[
    ("api_server_whitelist is 0.0.0.0/0", Some("unfiltered-api")),
    ("no loadBalancer is requested", Some("no-balancer-requested")),
    ("endpoint address equals", Some("vip-is-host-address")),
    ("has no apiVersion or kind", Some("missing-field")),
    ("name undefined hosts", Some("undefined-host")),
    ("which is not defined", Some("undefined-host")),
    ("no internalLoadbalancer and empty address", Some("single-point-of-failure")),
    ("not valid YAML", Some("invalid-syntax")),
    ("which has no address", Some("missing-static-assignment")),
    ("as if it were a host", Some("undefined-host")),
    ("even number of etcd members", Some("even-control-plane")),
    ("is used twice", Some("repeated-network-id")),
    ("is a bare /56 prefix", Some("unusable-address")),
    ("Ready is Unknown", Some("unready-node")),
    ("InternalIP", Some("invalid-value")),
    ("no role label", Some("unassigned-host")),
    ("share two oam-ipv4 addresses", Some("duplicate-address")),
    ("share one BMC address", None),
    ("obsolete schema", Some("obsolete-schema")),
    ("share nodePort", Some("port-conflict")),
    ("outside 30000-32767", Some("node-port-out-of-range")),
];

#[test]
#[ignore = "needs published files that are not in this repository: run `make test-corpus`, as docs/imports.md says"]
fn every_file_gives_what_its_labels_say() {
    let folder = std::env::var_os("FAIRLEAD_CORPUS").expect("FAIRLEAD_CORPUS must name the folder");
    let table = read(Path::new(&folder).join("EXPECTED.tsv"));
    let mut lines = table.lines().map(|line| line.split('\t'));
    let header: Vec<_> = lines.next().unwrap().collect();
    let rows: Vec<Row> = lines.map(|cells| header.iter().copied().zip(cells).collect()).collect();
    assert!(!rows.is_empty());

    let mut faults = Vec::new();
    for row in &rows {
        let mut check = Check { row, file: read(Path::new(&folder).join(row["file"])), faults: &mut faults };
        let responses = match row["format"] {
            "netdata" => check.network_data(),
            _ if row["static"] != "-" => check.secrets(),
            _ => vec![check.cluster()],
        };
        check.diagnostics(&responses);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

struct Check<'c> {
    row: &'c Row<'c>,
    file: String,
    faults: &'c mut Vec<String>,
}

fn pairs(column: &str) -> impl Iterator<Item = (&str, &str)> {
    column.split(',').filter_map(|pair| pair.split_once('='))
}

impl Check<'_> {
    fn compare(&mut self, column: &str, found: &str) {
        // `import` may shorten what looks like a masked secret.
        let parts =
            |text: &str| text.split(',').map(|part| part.replace("***HIDDEN***", "***")).collect::<BTreeSet<_>>();
        if parts(self.row[column]) != parts(found) {
            self.faults.push(format!("{}: {column} is {found}, not {}", self.row["file"], self.row[column]));
        }
    }

    fn is_malformed(&self) -> bool {
        self.row["note"].contains("not valid YAML")
    }

    fn cluster(&mut self) -> Value {
        let response = import_all(&[(&self.row["file"].replace('/', "-"), &self.file)]);
        if self.is_malformed() {
            return response;
        }
        let (cluster, hosts) = (&response["document"]["cluster"], list(&response["document"]["hosts"]));
        let servers = hosts.iter().filter(|host| has_role(host, "control-plane"));
        let servers: Vec<_> =
            servers.map(|host| format!("{}={}", text(&host["name"]), text(&host["address"]))).collect();
        let workers = hosts.iter().filter(|host| has_role(host, "worker") && !has_role(host, "control-plane"));
        let endpoint = cluster["endpoint"]["address"]
            .as_str()
            .map(|address| format!("{address}:{}", cluster["endpoint"]["port"].as_u64().unwrap_or(6443)));
        let found = [
            ("distribution", cluster["distribution"].as_str().unwrap_or("kubeadm").to_owned()),
            ("control_plane", servers.join(",")),
            ("workers", workers.count().to_string()),
            ("endpoint", endpoint.unwrap_or_default()),
        ];
        for (column, found) in found.iter().filter(|(column, _)| self.row[column] != "-") {
            self.compare(column, found);
        }
        self.compare("mode", cluster["balancer"]["type"].as_str().unwrap_or("-"));
        response
    }

    /// Asks for each labelled address on its interface, and for one that is not there to be told all that are.
    fn network_data(&mut self) -> Vec<Value> {
        let check = |interface: Option<&str>, address: Option<&str>| {
            let host = json!({"name": "a", "roles": ["control-plane"], "networkData": self.file, "interface": interface, "address": address});
            call(&json!({"op": "check", "topology": true, "hosts": [host]}))
        };
        if self.is_malformed() {
            return vec![check(None, None)];
        }
        let (mut found, mut responses) = (Vec::new(), Vec::new());
        for (interface, address) in pairs(self.row["static"]) {
            let response = check(Some(interface), Some(address));
            found.push(format!("{interface}={}", text(&response["topology"]["hosts"][0]["address"])));
            responses.push(response);

            let mismatch = check(Some(interface), Some("192.0.2.254"));
            let diagnostic =
                list(&mismatch["diagnostics"]).iter().find(|diagnostic| diagnostic["code"] == "address-mismatch");
            let (_, listed) = text(&diagnostic.unwrap()["message"]).rsplit_once(" has ").unwrap();
            let is_unlabelled = |address: &&str| pairs(self.row["static"]).all(|(_, known)| known != *address);
            found.extend(listed.split(", ").filter(is_unlabelled).map(|address| format!("{interface}={address}")));
        }
        if found.is_empty() && errors(&check(None, None)) == ["missing-static-assignment"] {
            found.push("none".into());
        }
        self.compare("static", &found.join(","));
        responses
    }

    /// Gives each labelled Secret a host of its own name.
    fn secrets(&mut self) -> Vec<Value> {
        let named: Vec<_> = pairs(self.row["static"]).filter_map(|(name, _)| name.split_once('/')).collect();
        let host = |(name, _): &(&str, &str)| {
            let metadata = json!({"name": name, "labels": {"sip.airshipit.org/node-type": "ControlPlane"}});
            json!({"apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHost", "metadata": metadata, "spec": {"networkData": {"name": name}}})
        };
        let hosts = json!({"kind": "List", "items": named.iter().map(host).collect::<Vec<_>>()}).to_string();
        let mut request = request("check", &[("secrets", &self.file), ("hosts", &hosts)]);
        let network = named[0].1;
        (request["topology"], request["set"]) = (true.into(), json!({"cluster.interface": network}));
        let response = call(&request);
        let assignment = |host: &Value| format!("{}/{network}={}", text(&host["name"]), text(&host["address"]));
        self.compare(
            "static",
            &list(&response["topology"]["hosts"]).iter().map(assignment).collect::<Vec<_>>().join(","),
        );
        vec![response]
    }

    /// A flagged file gets the diagnostics that are due, and any other no error unless it lacks its hosts.
    fn diagnostics(&mut self, responses: &[Value]) {
        let (file, note) = (self.row["file"], self.row["note"]);
        let Some(flag) = note.strip_prefix("FLAG:").and_then(|rest| rest.split("INFO:").next()) else {
            let is_due = |code: &&str| *code == "not-enough-hosts" && note.contains("SIPCluster alone");
            let is_partial = note.contains("not a Kubernetes API balancer");
            let unexpected = responses
                .iter()
                .flat_map(errors)
                .filter(|code| !(is_due(code) || (is_partial && *code == "missing-field")));
            return self.faults.extend(unexpected.map(|code| format!("{file}: a good file gets the error {code}")));
        };
        let due: Vec<_> = FLAGS.iter().filter(|(words, _)| flag.contains(words)).collect();
        if due.is_empty() {
            self.faults.push(format!("{file}: this test knows no code for the flag:{flag}"));
        }
        let diagnostics: Vec<_> = responses.iter().flat_map(|response| list(&response["diagnostics"])).collect();
        let is_placed = |diagnostic: &Value| self.row["format"] == "netdata" || diagnostic["location"]["line"].is_u64();
        for code in due.iter().filter_map(|(_, code)| *code) {
            if !diagnostics.iter().any(|diagnostic| diagnostic["code"] == code && is_placed(diagnostic)) {
                self.faults.push(format!("{file}: no {code} with a line"));
            }
        }
    }
}
