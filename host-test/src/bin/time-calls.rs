//! Times the component on wasmtime as it is set up by default, with one instance for all calls.

#[path = "../../../guest/benches/timing/mod.rs"]
mod timing;

use fairlead_host_test::components::Plugin;
use fairlead_host_test::repository;
use wasmtime::component::{Component, Linker};
use wasmtime::{Engine, Store};

fn main() -> anyhow::Result<()> {
    let engine = Engine::default();
    let component = Component::from_file(&engine, repository().join("dist/fairlead.wasm"))?;
    let mut store = Store::new(&engine, ());
    let plugin = Plugin::instantiate(&mut store, &component, &Linker::new(&engine))?;
    timing::time_requests("wasmtime", |request| {
        plugin.fairlead_plugin_engine().call_call(&mut store, request).expect("the component does not trap")
    });
    Ok(())
}
