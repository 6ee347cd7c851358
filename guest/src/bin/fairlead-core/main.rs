//! The core module, which is also the inside of the component.
#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(target_family = "wasm"))]
fn main() {}

#[cfg(target_family = "wasm")]
mod engine;
#[cfg(target_family = "wasm")]
mod typed;

#[cfg(target_family = "wasm")]
struct Plugin;

#[cfg(target_family = "wasm")]
mod bindings {
    use crate::Plugin;

    wit_bindgen::generate!({ path: "../wit", world: "plugin" });
    export!(Plugin with_types_in self);

    /// Not part of the WIT interface. The Go library calls it once, and starts every call from the memory that it leaves.
    #[unsafe(no_mangle)]
    extern "C" fn fairlead_warm_up() {
        /// Enough that a call for some hundreds of hosts need not grow the memory.
        const SPARE_BYTES: usize = 384 << 10;
        ::fairlead::warm_up();
        std::hint::black_box(Vec::<u8>::with_capacity(SPARE_BYTES));
    }
}
