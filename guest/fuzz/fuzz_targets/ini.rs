//! Ansible's INI, its host patterns and the references in its variables.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fairlead_fuzz::import("hosts.ini", &format!("[kube_node]\n{text}")));
