//! The record by which `--out` knows its own files, for a host that packs them instead.

use std::collections::BTreeMap;

use crate::response::File;
use crate::state::sha256;
use crate::values::Mode;

pub const RECORD: &str = ".fairlead-output";

/// Each path with the digests that it may have. It is private, since some are the digests of secrets.
pub fn record(files: &[File]) -> File {
    let mut digests = BTreeMap::new();
    for file in files {
        let digest = sha256(&file.content);
        digests.extend(file.paths.iter().map(|path| (path, [digest.clone()])));
    }
    let content = serde_json::to_string_pretty(&digests).expect("a path is a string") + "\n";
    File { paths: vec![RECORD.into()], mode: Mode::PRIVATE, content }
}
