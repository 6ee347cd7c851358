//! Turns the modules that cargo built into the files of `dist/`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use wasm_bindgen_cli_support::Bindgen;
use wit_component::ComponentEncoder;

/// What rustc's target uses by default.
const FEATURES: [&str; 6] =
    ["bulk-memory", "multivalue", "mutable-globals", "nontrapping-float-to-int", "reference-types", "sign-ext"];

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [built, dist] = arguments.as_slice() else { bail!("usage: fairlead-package BUILT DIST") };
    let (built, dist) = (Path::new(built), Path::new(dist));
    fs::create_dir_all(dist)?;

    Bindgen::new()
        .input_path(built.join("fairlead-web.wasm"))
        .out_name("fairlead")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(dist.join("bindgen"))?;

    let web = dist.join("bindgen/fairlead_bg.wasm");
    fs::write(&web, optimised(&web, "-Os")?)?;
    fs::write(dist.join("fairlead-cli.wasm"), component(&optimised(&built.join("fairlead-cli.wasm"), "-O3")?)?)?;
    fs::write(dist.join("fairlead-wasip1.wasm"), optimised(&built.join("fairlead-wasip1.wasm"), "-O3")?)?;
    let core = optimised(&built.join("fairlead-core.wasm"), "-O3")?;
    fs::write(dist.join("fairlead.wasm"), component(&core)?)?;
    // Last, because make takes this file to stand for all of them.
    fs::write(dist.join("fairlead.core.wasm"), core)?;
    Ok(())
}

fn optimised(module: &Path, level: &str) -> Result<Vec<u8>> {
    let mut wasm_opt = Command::new("wasm-opt");
    wasm_opt
        .arg(module)
        .args([level, "--strip-debug", "--output", "-"])
        .args(FEATURES.map(|name| format!("--enable-{name}")));
    let output = wasm_opt
        .stderr(Stdio::inherit())
        .output()
        .context("running wasm-opt, which `scripts/setup wasm-opt` installs")?;
    ensure!(output.status.success(), "wasm-opt failed on {}", module.display());
    Ok(output.stdout)
}

fn component(module: &[u8]) -> Result<Vec<u8>> {
    ComponentEncoder::default().validate(true).module(module)?.encode()
}
