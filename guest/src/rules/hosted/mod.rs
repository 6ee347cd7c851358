//! Rules for the hosted balancer.

use crate::balancers::Settings;
use crate::balancers::hosted::Hosted;
use crate::model::Cluster;

super::rules![node_port_out_of_range, invalid_object,];

fn settings<'a>(cluster: &Cluster<'a>) -> Option<&'a Hosted> {
    if let Some(Settings::Hosted(settings)) = cluster.settings() { Some(settings) } else { None }
}
