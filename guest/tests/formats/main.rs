//! The formats that are read, tested through `call`.

mod corpus;
mod kubespray;
mod limits;
mod nodes;
mod providers;
mod round_trip;
mod saved_as;
mod sip;
mod support;
