//! One host's steps as a POSIX shell script.

use crate::artifact::Artifact;
use crate::plan::Step;

pub fn script(_steps: &[&Step], _artifacts: &[Artifact], _joined_file: Option<&str>) -> String {
    "#!/bin/sh\necho 'scripts cannot be rendered yet' >&2\nexit 2\n".into()
}
