//! The component and the command from `dist/`, under the limits that a careful host sets.

use anyhow::{Context, Result};
use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime::{Config, Engine, Store, StoreLimits, StoreLimitsBuilder};
use wasmtime_wasi::p2::bindings::sync::Command;
use wasmtime_wasi::p2::pipe::{MemoryInputPipe, MemoryOutputPipe};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

pub use current::Plugin;
pub use current::exports::fairlead::plugin::typed;
pub use released::exports::fairlead::plugin::engine::Rendering;

use crate::repository;

mod current {
    wasmtime::component::bindgen!({ path: "../wit", world: "plugin", additional_derives: [serde::Serialize] });

    // Flags get no derives, but the request that holds them does.
    impl serde::Serialize for exports::fairlead::plugin::typed::Switches {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.as_array().serialize(serializer)
        }
    }
}

/// `engine` is called as by a host that knows nothing newer.
mod released {
    wasmtime::component::bindgen!({ path: "released.wit", world: "plugin", additional_derives: [serde::Serialize] });
}

const FUEL: u64 = 20_000_000_000;
const MEMORY_BYTES: usize = 256 << 20;

pub struct Components {
    engine: Engine,
    plugin: Component,
    command: Component,
}

/// One instance of the plugin. It may be called many times.
pub struct Instance {
    store: Store<State>,
    current: Plugin,
    released: released::Plugin,
}

struct State {
    limits: StoreLimits,
    wasi: WasiCtx,
    table: ResourceTable,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl Components {
    pub fn load() -> Result<Self> {
        let engine = Engine::new(Config::new().consume_fuel(true).cranelift_opt_level(wasmtime::OptLevel::None))?;
        let load = |name| {
            let component = Component::from_file(&engine, repository().join("dist").join(name));
            component.map_err(anyhow::Error::from).with_context(|| format!("loading dist/{name}; run `make engine`"))
        };
        Ok(Self { plugin: load("fairlead.wasm")?, command: load("fairlead-cli.wasm")?, engine })
    }

    fn store(&self, wasi: WasiCtx) -> Result<Store<State>> {
        let limits = StoreLimitsBuilder::new().memory_size(MEMORY_BYTES).build();
        let mut store = Store::new(&self.engine, State { limits, wasi, table: ResourceTable::new() });
        store.limiter(|state| &mut state.limits);
        store.set_fuel(FUEL)?;
        Ok(store)
    }

    /// The linker is empty: the plugin imports nothing.
    pub fn instantiate(&self) -> Result<Instance> {
        let mut store = self.store(WasiCtx::builder().build())?;
        let instance = Linker::new(&self.engine).instantiate(&mut store, &self.plugin)?;
        let current = Plugin::new(&mut store, &instance)?;
        let released = released::Plugin::new(&mut store, &instance)?;
        Ok(Instance { store, current, released })
    }

    /// What the command printed, and whether it succeeded.
    pub fn run_command(&self, request: &[u8]) -> Result<(Vec<u8>, bool)> {
        let stdout = MemoryOutputPipe::new(MEMORY_BYTES);
        let mut store = self
            .store(WasiCtx::builder().stdin(MemoryInputPipe::new(request.to_vec())).stdout(stdout.clone()).build())?;
        let mut linker = Linker::new(&self.engine);
        wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
        let status = Command::instantiate(&mut store, &self.command, &linker)?.wasi_cli_run().call_run(&mut store)?;
        Ok((stdout.contents().into(), status.is_ok()))
    }
}

impl Instance {
    pub fn call(&mut self, request: &str) -> Result<String> {
        Ok(self.released.fairlead_plugin_engine().call_call(&mut self.store, request)?)
    }

    pub fn render(&mut self, cluster: &str, hosts: &str) -> Result<Rendering> {
        Ok(self.released.fairlead_plugin_engine().call_render(&mut self.store, cluster, hosts)?)
    }

    pub fn answer(&mut self, request: &typed::Request) -> Result<typed::Response> {
        Ok(self.current.fairlead_plugin_typed().call_answer(&mut self.store, request)?)
    }
}
