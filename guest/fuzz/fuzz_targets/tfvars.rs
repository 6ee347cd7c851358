//! Terraform's variables.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fairlead_fuzz::import(
    "default.tfvars",
    &format!("{text}\nmachines = {{}}\n")
));
