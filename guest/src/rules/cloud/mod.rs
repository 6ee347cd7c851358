//! Rules for DigitalOcean and for user data.

use crate::findings::Findings;
use crate::model::Cluster;

super::rules![];

pub fn check_for_removal(_: &Cluster, _: &mut Findings) {}
