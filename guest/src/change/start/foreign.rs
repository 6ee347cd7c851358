//! The part of the hosts' balancer that is somebody else's work.

use crate::observe::{HostFiles, facts};
use crate::state::installed::{HostGroup, OwnedFile, Program};
use crate::state::{Installed, Purpose};

/// What was found, without the programs that either side describes or that fairlead wrote: to drop one of those is the
/// user's choice.
pub fn foreign(found: &Installed, shown: &HostFiles, base: &Installed, to: &Installed) -> Installed {
    let stated = |group: &HostGroup| [base, to].map(|side| side.setup_of(&group.hosts[0]));
    let is_own = |group: &HostGroup, file: &OwnedFile| {
        shown.get(&group.hosts[0]).is_some_and(|files| facts::is_own(files, &file.path))
    };
    let is_known_file = |group: &HostGroup, file: &OwnedFile| {
        is_own(group, file) || stated(group).iter().any(|setup| setup.files.contains(file))
    };
    let is_known = |group: &HostGroup, program: &Program| {
        // A DaemonSet's files are on one of its servers.
        let homes = if program.is_daemon_set() { &found.hosts[..] } else { std::slice::from_ref(group) };
        let files = homes.iter().flat_map(|home| home.setup.files.iter().map(move |file| (home, file)));
        let files = files.filter(|(_, file)| file.belongs_to(program) && file.purpose != Purpose::CheckScript);
        let is_stated = stated(group).iter().any(|setup| setup.programs.contains(program))
            || (program.is_daemon_set()
                && base.programs().chain(to.programs()).any(|other| other.claims == program.claims));
        let mut of_pods =
            files.clone().filter(|(_, file)| matches!(file.purpose, Purpose::StaticPod | Purpose::Workload));
        (is_stated && of_pods.all(|(home, file)| is_known_file(home, file)))
            || (files.clone().next().is_some() && files.clone().all(|(home, file)| is_own(home, file)))
    };
    let rest = |group: &HostGroup| {
        let mut rest = group.clone();
        rest.setup.programs.retain(|program| !is_known(group, program));
        rest.setup.files.retain(|file| !is_known_file(group, file));
        rest
    };
    Installed { hosts: found.hosts.iter().map(rest).collect(), ..found.clone() }
}
