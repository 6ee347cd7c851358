//! The plain data that a rendering is made of.

mod action;
mod artifact;
mod first_boot;
pub mod installed;
mod members;
mod run;
mod statement;
mod step;
mod survey;

pub use action::{Action, Condition, Container, ExpectedFile, ObjectRef, RouteServers, Served};
pub use artifact::{Artifact, EXCLUDED_LABEL, Kind, MANAGED_BY, Purpose, RENDERED_BY, is_marked, sha256};
pub use first_boot::{FirstBoot, Succession};
pub use installed::Installed;
pub use members::{ApiServer, Entrance, Members};
pub use run::{Duty, Interruption, Run, RunKind, Task};
pub use statement::{Fact, Statement};
pub use step::{OnFailure, Phase, Step, Target, When};
pub use survey::Survey;
