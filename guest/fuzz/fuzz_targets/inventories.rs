//! The inventories of k3s-ansible and of the RKE2 roles, in INI or YAML.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fairlead_fuzz::import("hosts", text));
