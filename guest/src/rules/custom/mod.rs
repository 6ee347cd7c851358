//! The user's own rules.

use crate::document::{Text, record};
use crate::findings::Findings;
use crate::model::Cluster;

record! {
    pub struct CustomRule<'a> {
        "code" code: String,
        "assert" assert: Text<'a>,
    }
}

pub fn check(_: &Cluster, _: &mut Findings) {}
