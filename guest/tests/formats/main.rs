//! The formats that are read, tested through `call`.

mod advice;
mod audit;
mod cluster_api;
mod corpus;
mod kubespray;
mod limits;
mod networks;
mod nodes;
mod providers;
mod rancher;
mod round_trip;
mod saved_as;
mod sip;
mod support;
