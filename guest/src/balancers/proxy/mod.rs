//! The configs of haproxy and nginx, for every balancer that runs one.

pub mod config;
mod in_place;
pub mod route;
