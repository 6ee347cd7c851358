use std::collections::BTreeMap;

use super::record;
use crate::rules::custom::CustomRule;
use crate::values::choice;

record! {
    /// What your team counts as a fault.
    pub struct Policy<'a> {
        /// Rule code to severity. Any rule can be raised; a built-in error cannot be lowered.
        "severity" severity: BTreeMap<String, Level>,
        /// Your own rules.
        "rules" rules: Vec<CustomRule<'a>>,
    }
}

choice! {
    /// A severity, or `off` to silence a rule.
    pub enum Level {
        Error = "error",
        Warning = "warning",
        Note = "note",
        // YAML 1.1 tools turn a bare `off` into `false`.
        Off = "off" | "false",
    }
}
