//! A pinned revision gives the bytes that it gave when it was released. Nothing rewrites `tests/revisions/`.

use std::fs;

use serde_json::Value;

#[test]
fn revision_1_gives_its_frozen_output() {
    let mut compared = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/revisions/1")).unwrap() {
        let path = entry.unwrap().path();
        let golden: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert_eq!(golden["request"]["set"]["cluster.revision"], 1, "{} is not pinned", path.display());
        let response = fairlead::call(golden["request"].to_string().as_bytes()).to_json();
        let response: Value = serde_json::from_str(&response).unwrap();
        for (part, frozen) in golden["output"].as_object().unwrap() {
            assert_eq!(&response[part], frozen, "`{part}` of {}", path.display());
        }
        compared += 1;
    }
    assert!(compared >= 50, "only {compared} golden files");
}
