//! Balancers that other people published. `FAIRLEAD_BALANCER_CORPUS` names their folder, whose `AUDIT.tsv` has
//! model-labelled facts about each.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::*;

/// Words of a labelled fault, and the code that is due.
const FAULTS: &[(&str, &str)] = &[
    ("idle timeout", "short-idle-timeout"),
    ("check only", "shallow-health-check"),
    ("ssl-hello-chk overrides", "shallow-health-check"),
    ("sessions stay", "stuck-sessions"),
    ("no final newline", "missing-final-newline"),
    ("noticed only after", "slow-failover"),
    ("VIP moves only", "slow-failover"),
    ("passive checks", "slow-failover"),
    ("server maxconn", "too-few-connections"),
    ("no maxconn", "unlimited-connections"),
    ("no timeouts", "missing-timeout"),
    ("HTTP rules", "no-passthrough"),
    ("stats page", "open-stats-page"),
    ("nbproc", "refused-config"),
    ("VIP stays", "vip-stays-on-failure"),
    ("short lease", "short-lease"),
    ("imagePullPolicy Always", "always-pulled-image"),
    ("has no tag", "unknown-version"),
    ("admin.conf", "wrong-kubeconfig"),
    ("no fixed endpoint", "no-fixed-endpoint"),
    ("outside the servers' subnet", "vip-outside-subnet"),
    ("embedded etcd", "even-control-plane"),
];
/// What an inventory may get for addresses that it does not state.
const OF_INVENTORIES: [&str; 4] =
    ["missing-static-assignment", "ambiguous-address", "unknown-vip-subnet", "single-point-of-failure"];

fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect()
}

/// An inventory comes with its folder, and one of a pair with the other.
fn files_of(root: &Path, row: &HashMap<&str, &str>) -> Vec<PathBuf> {
    let file = row["file"];
    if row["format"].ends_with("ansible") {
        return files_under(&root.join(file.split('/').take(2).collect::<PathBuf>()));
    }
    let other = row["note"].contains("needs the backup file").then(|| root.join(file.replace("master", "backup")));
    [root.join(file)].into_iter().chain(other).collect()
}

#[test]
#[ignore = "needs published files that are not in this repository: run `make test-corpus`, as docs/imports.md says"]
fn every_balancer_gives_what_its_labels_say() {
    let root = PathBuf::from(
        std::env::var_os("FAIRLEAD_BALANCER_CORPUS").expect("FAIRLEAD_BALANCER_CORPUS must name the folder"),
    );
    let table = read(root.join("AUDIT.tsv"));
    let mut lines = table.lines().map(|line| line.split('\t'));
    let header: Vec<_> = lines.next().unwrap().collect();
    let rows: Vec<HashMap<_, _>> = lines.map(|cells| header.iter().copied().zip(cells).collect()).collect();
    assert!(!rows.is_empty());
    let mut faults = Vec::new();
    for row in &rows {
        let texts: Vec<_> = files_of(&root, row).iter().map(|path| (path.display().to_string(), read(path))).collect();
        let mut request = request("check", &texts.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
        request["topology"] = true.into();
        faults.extend(differences(row, &call(&request)).into_iter().map(|fault| format!("{}: {fault}", row["file"])));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn differences(row: &HashMap<&str, &str>, response: &Value) -> Vec<String> {
    if row["note"].starts_with("REFUSE") {
        return Vec::from_iter(
            (codes(response) != ["unfilled-template"]).then(|| "it is not refused as a template".into()),
        );
    }
    let code = |fault: &str| {
        FAULTS.iter().find(|(words, _)| fault.contains(words)).unwrap_or_else(|| panic!("no code for: {fault}")).1
    };
    let due: BTreeSet<_> = row["faults"].split("; ").filter(|fault| *fault != "-").map(code).collect();
    let placed = list(&response["diagnostics"]).iter().filter(|diagnostic| diagnostic["location"].is_object());
    let found: BTreeSet<_> = placed.map(|diagnostic| text(&diagnostic["code"])).collect();
    let mut faults: Vec<_> = due.difference(&found).map(|code| format!("no {code} with a line")).collect();
    let is_inventory = row["format"].ends_with("ansible");
    for diagnostic in list(&response["diagnostics"]).iter().filter(|diagnostic| diagnostic["severity"] != "note") {
        let code = text(&diagnostic["code"]);
        let is_due = due.contains(code) || (is_inventory && OF_INVENTORIES.contains(&code));
        faults.extend((!is_due).then(|| format!("{code} is not labelled")));
    }

    let (part, topology) = (&response["audited"][0], &response["topology"]);
    let words =
        |values: &Value| list(values).iter().map(|value| value.to_string().replace('"', "")).collect::<Vec<_>>();
    let servers = list(&topology["hosts"]).iter().filter(|host| host["backend"] == true);
    let facts = match is_inventory {
        true => vec![
            ("vip", vec![text(&topology["entry"]["address"]).into()]),
            ("backends", servers.map(|host| format!("{}={}", text(&host["name"]), text(&host["address"]))).collect()),
        ],
        false => vec![
            ("type", vec![text(&part["program"]).into()]),
            ("vip", words(&part["addresses"])),
            ("port", Vec::from_iter(part["port"].as_u64().map(|port| port.to_string()))),
            ("backends", words(&part["backends"])),
            ("other_ports", words(&part["otherPorts"])),
        ],
    };
    for (column, found) in facts.into_iter().filter(|(column, _)| row[column] != "-") {
        if row[column].to_lowercase().split(',').collect::<BTreeSet<_>>() != found.iter().map(String::as_str).collect()
        {
            faults.push(format!("{column} is {found:?}, not {}", row[column]));
        }
    }
    faults
}
