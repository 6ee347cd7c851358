//! One host's steps as a self-contained POSIX shell script.

mod call;
pub mod errands;
pub mod first_boot;
mod quote;
mod runtime;
mod writer;

use crate::state::{Artifact, Step};
use runtime::Machine;
use writer::{Frame, Writer};

/// What a script runs when it is given no phase.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unnamed<'u> {
    /// `prepare` where this file is missing, and else `joined`.
    ByJoinedFile(&'u str),
    Joined,
    /// `prepare`, and then `joined`.
    Both,
}

/// The script for one host's `steps`. It does not name the host, so that hosts with the same steps share it.
pub fn script(steps: &[&Step], artifacts: &[Artifact], unnamed: Unnamed) -> String {
    let joined_file = match unnamed {
        Unnamed::ByJoinedFile(file) => file,
        Unnamed::Joined => "",
        Unnamed::Both => "both",
    };
    Writer::new(steps, artifacts, Machine::Any).script("main", joined_file, |_| Frame::default()).text()
}
