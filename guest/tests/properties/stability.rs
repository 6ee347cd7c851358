//! Nothing restarts without a reason.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use crate::samples::DOCUMENTS;
use crate::{call, config, with};

fn render(document: &Json) -> fairlead::Response {
    call(&with(document, json!({"op": "render"})))
}

fn shuffled() -> impl Strategy<Value = (Json, Vec<Json>)> {
    select(DOCUMENTS.clone()).prop_flat_map(|document| {
        let hosts = document["hosts"].as_array().cloned().unwrap_or_default();
        (Just(document), Just(hosts).prop_shuffle())
    })
}

/// What each host but `except` gets: its name, a path and the content.
fn files_of_hosts(response: &fairlead::Response, except: &str) -> BTreeSet<(String, Option<String>, String)> {
    let mut files = BTreeSet::new();
    for artifact in &response.artifacts {
        let hosts = artifact.hosts.iter().map(ToString::to_string).filter(|host| host != except);
        files.extend(hosts.map(|host| (host, artifact.path.clone(), artifact.content.clone())));
    }
    files
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn reordering_hosts_changes_no_artifact_and_no_step((document, hosts) in shuffled()) {
        let [before, after] = [&document, &with(&document, json!({"hosts": hosts}))].map(render);
        prop_assert_eq!(json!([before.artifacts, before.plan]), json!([after.artifacts, after.plan]));
    }

    #[test]
    fn adding_a_worker_changes_no_other_host(
        mut document in select(DOCUMENTS.clone()),
        name in "[a-z0-9]{1,3}-added",
        address in select(&["192.0.2.199/24", "198.18.0.1", "2001:db8:9::1/64"][..]),
        interface in select(&[None, Some("ens9")][..]),
    ) {
        // A listener's servers are in its config.
        document["cluster"]["balancer"].as_object_mut().map(|fields| fields.remove("listeners"));
        let before = render(&document);
        let worker = json!({"name": name, "roles": ["worker"], "address": address, "interface": interface});
        let hosts = document["hosts"].as_array().into_iter().flatten().cloned().chain([worker]).collect();
        document["hosts"] = hosts;
        let after = render(&document);
        prop_assume!(after.ok);
        prop_assert_eq!(files_of_hosts(&before, &name), files_of_hosts(&after, &name));
    }
}
