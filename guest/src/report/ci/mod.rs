//! Diagnostics for code scanning and for CI logs.

mod github;
mod sarif;

pub use github::github;
pub use sarif::sarif;

/// A file's name as a repository spells it.
fn repository_path(source: &str) -> String {
    source.replace('\\', "/").trim_start_matches("./").to_owned()
}
