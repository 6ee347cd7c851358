//! The plain data that a rendering is made of.

mod action;
mod artifact;
pub mod installed;
mod statement;
mod step;

pub use action::{Action, Condition, Container, ObjectRef, RouteServers, Served};
pub use artifact::{Artifact, Kind, MANAGED_BY, Purpose, RENDERED_BY, sha256};
pub use installed::Installed;
pub use statement::{Fact, Statement};
pub use step::{OnFailure, Phase, Step, Target, When};
