//! The files of a running balancer, parsed. Every word has its place in the input.

use super::kube_vip::KubeVip;
use super::stated::Stated;
use crate::syntax::Span;
use crate::syntax::configs::{Directive, Unread};
use crate::values::choice;

choice! {
    /// A program whose setup is audited.
    pub enum Program {
        Haproxy = "haproxy",
        Keepalived = "keepalived",
        Nginx = "nginx",
        KubeVip = "kube-vip",
    }
}

#[derive(Default)]
pub struct Running {
    pub configs: Vec<Config>,
    pub kube_vips: Vec<KubeVip>,
    /// The names of the given check scripts that stop keepalived, which moves the VIP whatever their weight.
    pub stopping_scripts: Vec<String>,
}

/// What one haproxy, keepalived or nginx reads, with its includes in place.
pub struct Config {
    pub program: Program,
    /// Its main file.
    pub span: Span,
    pub directives: Vec<Directive<'static>>,
    pub unread: Vec<(Span, Unread)>,
    pub missing_includes: Vec<MissingInclude>,
    /// The last line of each file that does not end with a newline.
    pub unended_lines: Vec<Span>,
}

pub struct MissingInclude {
    pub pattern: Stated,
    /// Whether it is in a place where it can hold nothing of the API's.
    pub is_harmless: bool,
}

impl Running {
    pub fn is_empty(&self) -> bool {
        self.configs.is_empty() && self.kube_vips.is_empty()
    }

    pub fn of(&self, program: Program) -> impl Iterator<Item = &Config> {
        self.configs.iter().filter(move |config| config.program == program)
    }
}

impl Config {
    /// The top-level directives of this name.
    pub fn all(&self, name: &'static str) -> impl DoubleEndedIterator<Item = &Directive<'static>> {
        self.directives.iter().filter(move |directive| directive.name() == name)
    }

    /// Whether what it seems to lack may be in a part that was not read.
    pub fn is_incomplete(&self) -> bool {
        self.missing_includes.iter().any(|include| !include.is_harmless)
            || self.unread.iter().any(|(_, why)| *why == Unread::Dynamic)
    }
}
