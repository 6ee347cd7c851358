//! haproxy and nginx: the node-local balancers, and the haproxy inside other balancers.

pub mod config;
mod in_place;
mod local;
mod tuning;

pub use local::{Haproxy, KUBEKEY_CONFIG_DIR, Nginx};
pub use tuning::{HealthCheck, Program, Timeouts, Tuning};
