//! haproxy's config, and the audit of it.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fairlead_fuzz::audit("defaults\n  mode tcp\n", text));
