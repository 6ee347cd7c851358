//! Diagnostics for code scanning and for CI logs.

use crate::response::Diagnostic;

pub fn sarif(_: &[Diagnostic]) -> String {
    String::new()
}

pub fn github(_: &[Diagnostic]) -> String {
    String::new()
}
