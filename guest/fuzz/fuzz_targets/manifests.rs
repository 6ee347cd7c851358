//! kube-vip's manifests, ConfigMaps, and Cluster API's objects with their variables.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fairlead_fuzz::audit("", text));
