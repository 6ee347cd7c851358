//! KubeKey 4: an `Inventory` of hosts, and a `Config` of variables.

mod config;
mod hosts;

use crate::findings::Findings;
use crate::read::formats::fields::is_object;
use crate::read::merge::overlay;
use crate::read::pile::Pile;
use crate::syntax::Node;

pub fn read<'a>(pile: &mut Pile<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let [inventories, configs] =
        ["Inventory", "Config"].map(|kind| pile.take_documents(|_, node| is_object(node, "kubekey.", kind)));
    pile.refuse_rivals(&inventories, "KubeKey Inventory");
    pile.refuse_rivals(&configs, "KubeKey Config");
    let Some(span) = inventories.iter().chain(&configs).map(|(_, object)| object.span).min() else { return Vec::new() };

    // The Config's variables beat the inventory's.
    let mut variables = Node::default();
    let stated = inventories.iter().map(|(_, inventory)| inventory.at("spec.vars"));
    stated
        .chain(configs.iter().map(|(_, config)| config.get("spec")))
        .for_each(|layer| overlay(&mut variables, layer.clone()));
    let states_balancer = !configs.is_empty() || variables.at("kubernetes.control_plane_endpoint").is_map();

    let specs = inventories.iter().map(|(_, inventory)| inventory.get("spec"));
    let hosts = match hosts::read(specs, &mut pile.doubts, findings) {
        Ok(hosts) => hosts,
        Err(refusal) => {
            pile.refuse(*refusal);
            return Vec::new();
        }
    };
    let mut cluster = config::Config { variables: &variables, doubts: &mut pile.doubts };
    let cluster = cluster.read(states_balancer, &hosts, findings);
    let hosts = if inventories.is_empty() { Node::default() } else { Node::list(hosts.list, inventories[0].1.span) };
    vec![Node::map([("cluster", cluster), ("hosts", hosts)], span)]
}
