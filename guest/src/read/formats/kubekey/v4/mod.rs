//! KubeKey 4: an `Inventory` of hosts, and a `Config` of variables.

mod config;
mod hosts;

use super::defaults::API_GROUP;
use crate::findings::Findings;
use crate::read::format::{Format, ObjectKind};
use crate::read::inputs::Inputs;
use crate::read::merge::overlay;
use crate::syntax::Node;

const INVENTORY: ObjectKind = ObjectKind { groups: &[API_GROUP], name: "Inventory" };
const CONFIG: ObjectKind = ObjectKind { groups: &[API_GROUP], name: "Config" };

pub const FORMAT: Format = Format {
    name: "KubeKey",
    kinds: &[INVENTORY, CONFIG],
    lists_hosts: false,
    rules: None,
    advice: super::advice::VERSION_4,
    read,
};

fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let [inventories, configs] = [INVENTORY, CONFIG].map(|kind| inputs.take_documents(|_, node| kind.matches(node)));
    inputs.refuse_several(&inventories, "KubeKey Inventory");
    inputs.refuse_several(&configs, "KubeKey Config");
    let Some(span) = inventories.iter().chain(&configs).map(|(_, object)| object.span).min() else { return Vec::new() };

    // The Config's variables beat the inventory's.
    let mut variables = Node::default();
    let stated = inventories.iter().map(|(_, inventory)| inventory.at("spec.vars"));
    stated
        .chain(configs.iter().map(|(_, config)| config.get("spec")))
        .for_each(|layer| overlay(&mut variables, layer.clone()));
    let states_balancer = !configs.is_empty() || variables.at("kubernetes.control_plane_endpoint").is_map();

    let specs = inventories.iter().map(|(_, inventory)| inventory.get("spec"));
    let hosts = match hosts::read(specs, inputs.with_logins, &mut inputs.deferred, findings) {
        Ok(hosts) => hosts,
        Err(refusal) => {
            inputs.refuse(*refusal);
            return Vec::new();
        }
    };
    let mut cluster = config::Config { variables: &variables, deferred: &mut inputs.deferred };
    let cluster = cluster.read(states_balancer, &hosts, findings);
    let hosts = if inventories.is_empty() { Node::default() } else { Node::list(hosts.list, inventories[0].1.span) };
    vec![Node::map([("cluster", cluster), ("hosts", hosts)], span)]
}
