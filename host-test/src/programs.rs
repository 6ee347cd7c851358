//! Runs the real programs on rendered files.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Runs shell commands as root in `folder`, with mounts and a network of their own, and gives all that they print.
pub fn isolated(folder: &Path, commands: &str) -> Result<String> {
    let script = format!("exec 2>&1; ip link set lo up; mount -n -t tmpfs shm /dev/shm; {commands}");
    let path = format!("PATH={}", std::env::var("PATH")?);
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["env", &path, "unshare", "--net", "--mount", "sh", "-ec", &script]).current_dir(folder);
    let output = command.output().context("starting unshare")?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "`{commands}` failed:\n{printed}");
    Ok(printed)
}
