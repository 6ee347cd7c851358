//! The same through `fn`.

use serde_json::Value;

use super::samples::*;
use crate::support::*;

const OTHER: &str = "- kind: Secret # Mine.\n  metadata: {name: other}\n";

fn indented(text: &str) -> String {
    text.trim_end().replace('\n', "\n  ") + "\n"
}

fn run(items: &str, document: &str) -> Value {
    let config = format!("apiVersion: fairlead.dev/v1\nkind: ControlPlaneBalancer\nspec:\n  {}", indented(document));
    let list = format!("kind: ResourceList\nitems:\n{items}functionConfig:\n  {}", indented(&config));
    call(&request("fn", &[("stdin", &list)]))
}

fn items(items: &str, document: &str) -> String {
    let response = run(items, document);
    printed(&response).split_once("items:\n").unwrap().1.split("\nresults:").next().unwrap().trim_end().to_owned()
        + "\n"
}

#[test]
fn the_control_plane_changes_in_its_place() {
    let given = format!("- {}{OTHER}", indented(PLANE));
    let output = items(&given, DOCUMENT);
    assert_eq!(output, format!("- {}{OTHER}", indented(&merged(Some(DOCUMENT), PLANE, &[]))));
    assert_eq!(items(&output, DOCUMENT), output);
}

#[test]
fn its_secret_comes_and_goes() {
    let plain = edited(DOCUMENT, ".10}", ".10, port: 8443}\n  balancer: {type: keepalived}");
    let with_password = |password| edited(&plain, "keepalived", &format!("keepalived, authPass: {password}"));
    let given = format!("{OTHER}- {}", indented(PLANE));
    let first = items(&given, &with_password("sesame"));
    assert_eq!((first.matches("kind: Secret").count(), first.matches("sesame").count()), (2, 1), "{first}");
    assert_eq!(items(&first, &with_password("sesame")), first);
    assert_eq!(items(&first, &with_password("other")), items(&given, &with_password("other")));
    assert_eq!(items(&first, &plain), items(&given, &plain));
}

#[test]
fn a_hosted_balancer_and_an_error_leave_it_alone() {
    let given = format!("- {}", indented(PLANE));
    let output = items(&given, &read("examples/hosted.yaml"));
    assert!(output.starts_with(&given) && output.contains("kind: Service"), "{output}");
    let refused = run(&given, &edited(DOCUMENT, "192.0.2.10", "224.0.0.1"));
    assert!(refused["ok"] == false && text(&refused["output"]["stdout"]).contains(&given));
}
