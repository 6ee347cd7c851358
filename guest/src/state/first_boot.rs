//! What new machines do by themselves. No runner gives them an order, so each waits for what it needs.

use std::net::IpAddr;

use super::Step;
use crate::values::{HostName, HostSet};

#[derive(Clone, Default)]
pub struct FirstBoot {
    pub steps: Vec<Step>,
    pub succession: Option<Succession>,
    /// Whether `finish` waits until every node of the cluster has done `joined`.
    pub waits_for_every_node: bool,
}

/// The VIP's first holder stops for a moment in `joined`. So it waits until one of its heirs has done that phase.
#[derive(Clone)]
pub struct Succession {
    pub vip: IpAddr,
    pub holder: HostName,
    pub heirs: HostSet,
}
