//! The inventories of the playbooks that install k3s and RKE2.

mod endpoint;
mod installer;
mod k3s;
mod rke2;
mod rules;

use crate::read::format::Format;
use installer::read;

pub const K3S: Format = Format {
    name: "k3s-ansible",
    kinds: &[],
    lists_hosts: false,
    rules: Some(&rules::RULES),
    advice: k3s::ADVICE,
    read: |inputs, findings| read(&k3s::INSTALLER, inputs, findings),
};

pub const RKE2: Format = Format {
    name: "the RKE2 roles",
    kinds: &[],
    lists_hosts: false,
    rules: None,
    advice: rke2::ADVICE,
    read: |inputs, findings| read(&rke2::INSTALLER, inputs, findings),
};
