//! The part of the hosts' balancer that is somebody else's work.

use crate::observe::{HostFiles, facts};
use crate::state::installed::{OwnedFile, Program};
use crate::state::{Installed, Purpose};

/// What was found, without the programs that either side describes or that fairlead wrote: to drop one of those is the
/// user's choice.
pub fn foreign(found: &Installed, shown: &HostFiles, base: &Installed, to: &Installed) -> Installed {
    let mut found = found.clone();
    let (mut workloads, mut own_workloads) = (Vec::new(), Vec::new());
    for group in &found.hosts {
        for file in group.setup.files.iter().filter(|file| file.purpose == Purpose::Workload) {
            let is_own = shown.get(&group.hosts[0]).is_some_and(|files| facts::is_own(files, &file.path));
            own_workloads.extend(is_own.then(|| file.clone()));
            workloads.push(file.clone());
        }
    }
    for group in &mut found.hosts {
        let stated = || [base, to].into_iter().filter_map(|side| side.on(&group.hosts[0]));
        let is_own =
            |file: &OwnedFile| shown.get(&group.hosts[0]).is_some_and(|files| facts::is_own(files, &file.path));
        let is_stated = |file: &_| is_own(file) || stated().any(|setup| setup.files.contains(file));
        let files = &group.setup.files;
        let has_stated_files = |program: &Program| {
            program.manifest().is_none_or(|path| files.iter().any(|file| file.path == path && is_stated(file)))
        };
        let has_stated_workload = files.iter().filter(|file| file.purpose == Purpose::Workload).all(is_stated);
        let has_stated_claims =
            |program: &Program| base.programs().chain(to.programs()).any(|other| other.claims == program.claims);
        let has_own_files = |program: &Program| {
            let is_its = |file: &&OwnedFile| file.belongs_to(program) && file.purpose != Purpose::CheckScript;
            // A DaemonSet's files are on one of its servers.
            let mut its =
                if program.is_daemon_set() { workloads.iter() } else { files.iter() }.filter(is_its).peekable();
            its.peek().is_some() && its.all(|file| is_own(file) || own_workloads.contains(file))
        };
        let is_known = |program: &Program| {
            has_own_files(program)
                || (stated().any(|setup| setup.programs.contains(program))
                    || (program.is_daemon_set() && has_stated_claims(program)))
                    && has_stated_files(program)
                    && has_stated_workload
        };
        let programs: Vec<_> = group.setup.programs.iter().filter(|program| !is_known(program)).cloned().collect();
        let files = files.iter().filter(|file| !is_stated(file)).cloned().collect();
        (group.setup.programs, group.setup.files) = (programs, files);
    }
    found
}
