//! Faults that any stage may meet in what it reads, and reports in its own words.

pub mod invalid_syntax;
pub mod invalid_template;
pub mod invalid_value;
pub mod limit_exceeded;
pub mod missing_field;
pub mod unknown_field;
pub mod unknown_format;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &invalid_syntax::RULE,
    &unknown_format::RULE,
    &unknown_field::RULE,
    &invalid_value::RULE,
    &missing_field::RULE,
    &limit_exceeded::RULE,
    &invalid_template::RULE,
];
