//! Runs the built components on wasmtime, and offers the shared cases to tests.

pub mod cases;
pub mod components;
pub mod programs;

use std::path::PathBuf;

use sha2::{Digest, Sha256};

pub fn repository() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
