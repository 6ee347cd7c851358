//! From what is installed to what is wanted: what differs, and the smallest safe plan between the two.

mod before;
mod differences;
mod narrow;
pub mod rules;
mod saved;
mod takeover;
mod transition;
mod unified;
mod versions;

pub use before::Before;
pub use differences::{changes, restarts};
pub use takeover::take_over;
pub use transition::transition;
pub use versions::{allow_own, allow_shown};
