//! Balancers that already run: reading their files, judging them, adopting them, and whole fleets.

mod adopt;
mod corpus;
mod files;
mod fleet;
mod keepalived;
mod kube_vip;
mod ports;
mod proxies;
mod samples;
