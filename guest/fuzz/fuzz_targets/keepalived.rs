//! keepalived's config with its includes, and the audit of it.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fairlead_fuzz::audit("global_defs {\n}\n", text));
