//! The trees of JSON and YAML, every reader behind them, and the table of nodes.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fairlead_fuzz::import("input", text));
