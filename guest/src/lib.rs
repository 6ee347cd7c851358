//! fairlead's engine: a pure function from a cluster's description to its API load balancer.
//!
//! docs/architecture.md lists the modules, in the order in which they may import each other.
//! The modules in `src/bin` are its WebAssembly builds.

#![warn(clippy::disallowed_methods)]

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
mod order;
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

use std::io::{self, Read, Write};

#[doc(hidden)]
pub use change::prove_again;
pub use limits::INPUT_BYTES;
pub use ops::refuse_unless_json;
pub use response::Response;
pub use state::{Run, RunKind, When};

/// Answers a request. Bad input is a diagnostic in the response.
pub fn call(request: &[u8]) -> Response {
    ops::call(request)
}

/// `call` for a command. Tells whether the response is `ok`.
pub fn answer(input: impl Read, mut output: impl Write) -> io::Result<bool> {
    let mut request = Vec::new();
    // One byte over the limit is enough for the engine to refuse it.
    input.take(INPUT_BYTES as u64 + 1).read_to_end(&mut request)?;
    let response = call(&request);
    output.write_all(response.to_json().as_bytes())?;
    output.flush()?;
    Ok(response.ok)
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
