//! What a balancer builds its steps from: their order, a route to the API, and what clients dial.

pub mod dials;
pub mod duties;
mod order;
mod route;

pub use route::Route;

use crate::order::Order;
use crate::state::Step;

/// The group of the steps that give a server of k3s or RKE2 new names.
pub const CERTIFICATES_GROUP: &str = "certificates";
/// The groups of steps that may make a host give the VIP up.
pub const VIP_GROUP: &str = "vip";
pub const EARLY_VIP_GROUP: &str = "prepare-vip";

/// Steps in the order of their adding. [`Plan::into_steps`] puts them in running order.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
}

impl Plan {
    /// A step for no hosts is left out.
    pub fn add(&mut self, step: Step) {
        if !step.runs_on_hosts() || !step.hosts.is_empty() {
            self.steps.push(step);
        }
    }

    /// Makes the steps added since there were `start` a group that goes through the hosts one at a time.
    pub fn roll_since(&mut self, start: usize, group: &str) {
        for step in &mut self.steps[start..] {
            (step.group, step.max_parallel) = (Some(group.into()), Some(1));
        }
    }

    /// Lets a host that lacks something stop before its first change.
    pub fn put_checks_first(&mut self) {
        self.steps.order_by_key(|step| !(step.action.is_precondition() && step.when.is_known_at_start()));
    }

    pub fn into_steps(self) -> Vec<Step> {
        order::sort_and_link(self.steps)
    }
}
