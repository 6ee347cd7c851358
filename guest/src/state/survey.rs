//! What only a survey of the hosts tells of a state.

use std::net::IpAddr;

use crate::values::HostSet;

#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// The addresses of the servers that were skipped. Nothing may count on an answer there.
    pub silent: Vec<IpAddr>,
    /// Hosts on which a killed script has left a restart or a test undone, though their files look right.
    pub unsettled: HostSet,
    /// Hosts that are out of the cluster, and still have a Node in it.
    pub lingering: HostSet,
    /// Whether the API servers' certificates could be read.
    pub has_certificates: bool,
}
