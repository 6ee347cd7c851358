//! Faster stand-ins for two parts of the standard library's WebAssembly runtime. All unsafe code of the engine is here.

mod allocator;
mod compare;
