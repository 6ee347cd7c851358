//! Compares the clusters of one repository: what two of them cannot both have.

mod holdings;
pub mod rules;

pub use holdings::Holdings;
