use std::collections::BTreeMap;

use super::{Text, record};
use crate::findings::Severity;
use crate::spelling::spelled_with;
use crate::values::{checked_text, choice};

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

record! {
    /// A rule of your own.
    pub struct CustomRule<'a> {
        /// Names the fault, such as `needs-rack`. Required.
        "code" code: RuleCode,
        "for" subject: RuleSubject,
        /// An expression. Where it is false, the rule does not apply.
        "when" when: Text<'a>,
        /// An expression that must be true. Required.
        "assert" assert: Text<'a>,
        /// Default: `error`.
        "severity" severity: Severity,
        /// A template that says what is wrong.
        "message" message: Text<'a>,
        /// A template that says what to change.
        "hint" hint: Text<'a>,
    }
}

checked_text!(RuleCode, "Write up to 64 letters, digits and `-_./`, such as `needs-rack`.", |text| {
    spelled_with(text, "-_./", 64)
});

choice! {
    /// What a rule is about. Default: `cluster`.
    pub enum RuleSubject {
        /// It is evaluated once.
        Cluster = "cluster",
        /// It is evaluated for each `host` that is not absent.
        Host = "host" | "hosts",
    }
}

impl<'a> CustomRule<'a> {
    /// Its expressions and templates, by their fields' names.
    pub fn texts(&self) -> impl Iterator<Item = (&'static str, Text<'a>)> {
        let texts = [("when", self.when), ("assert", self.assert), ("message", self.message), ("hint", self.hint)];
        texts.into_iter().filter_map(|(field, text)| Some((field, text?)))
    }
}
