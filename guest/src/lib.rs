//! fairlead's engine: a pure function from a cluster's description to its API load balancer.
//!
//! docs/architecture.md lists the modules, in the order in which they may import each other.
//! The modules in `src/bin` are its WebAssembly builds.

mod audit;
mod balancers;
mod change;
mod cloud_init;
mod document;
mod findings;
mod fleet;
#[cfg(test)]
mod generated;
mod job;
mod limits;
mod model;
mod observe;
mod ops;
mod plan;
mod policy;
mod read;
mod rendering;
mod report;
mod request;
mod resolve;
mod response;
mod rules;
#[cfg(test)]
mod samples;
mod script;
mod secrets;
mod spelling;
mod state;
mod syntax;
mod templates;
mod values;
mod words;
mod yaml_text;

#[doc(hidden)]
pub use change::prove_again;
#[cfg(target_family = "wasm")]
use fairlead_allocator as _;
pub use limits::INPUT_BYTES;
pub use response::Response;

/// Answers a request. Bad input is a diagnostic in the response.
pub fn call(request: &[u8]) -> Response {
    ops::call(request)
}

/// The `render` operation, on the JSON of a document's `cluster` and `hosts`.
pub fn render(cluster: &str, hosts: &str) -> Response {
    ops::render_inline(cluster, hosts)
}

/// Does the work that all calls share, so that a host can copy the instance's memory afterwards.
pub fn warm_up() {
    templates::compile_built_in();
}

impl Response {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a response has only string keys")
    }
}
