//! Rewrites `tests/cases/expected/` from a native build of the engine. Read the diff before you commit it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use fairlead_host_test::cases::{self, Expected};
use fairlead_host_test::sha256;

fn main() -> Result<()> {
    let engine = std::env::args_os().nth(1).context("usage: update-cases ENGINE")?;
    let mut files = Vec::new();
    for case in cases::all()? {
        let mut child = Command::new(&engine).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().context("no stdin")?.write_all(case.request.to_string().as_bytes())?;
        let bytes = child.wait_with_output()?.stdout;
        let response = serde_json::from_slice(&bytes).with_context(|| format!("{} gave no response", case.name))?;
        let path = case.expected_path();
        files.push((path, Expected { request: case.request, sha256: sha256(&bytes), response }));
    }
    fs::create_dir_all(cases::expected_dir())?;
    for old in fs::read_dir(cases::expected_dir())? {
        fs::remove_file(old?.path())?;
    }
    files.iter().try_for_each(|(path, expected)| Ok(fs::write(path, serde_json::to_string_pretty(expected)? + "\n")?))
}
