//! Turns the modules that cargo built into the files of `dist/`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;
use wit_component::ComponentEncoder;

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

    let core = read(&built.join("fairlead-core.wasm"))?;
    fs::write(dist.join("fairlead-cli.wasm"), component(&read(&built.join("fairlead-cli.wasm"))?)?)?;
    fs::write(dist.join("fairlead.wasm"), component(&core)?)?;
    // Last, because make takes this file to stand for all of them.
    fs::write(dist.join("fairlead.core.wasm"), core)?;
    Ok(())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("reading {}", path.display()))
}

fn component(module: &[u8]) -> Result<Vec<u8>> {
    ComponentEncoder::default().validate(true).module(module)?.encode()
}
