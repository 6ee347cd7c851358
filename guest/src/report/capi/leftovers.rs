//! Which of a control plane's files and commands belong to its old balancer, and so must go.

use super::additions::Additions;
use super::shell::{self, Command};
use crate::findings::{Findings, Severity};
use crate::observe::pod::Pod;
use crate::read::cluster_api::{COMMAND_MARK, ControlPlane, MachineFile};
use crate::read::rules::{conflicting_bootstrap, replaced_bootstrap};
use crate::syntax::{Node, Span};
use crate::words::quoted;

pub const COMMAND_LISTS: [&str; 2] = ["preKubeadmCommands", "postKubeadmCommands"];
const USUAL_MANIFEST: &str = "/etc/kubernetes/manifests/kube-vip.yaml";

/// For each item of the object's lists, whether it goes.
pub struct Leftovers {
    pub files: Vec<bool>,
    pub commands: [Vec<bool>; 2],
}

/// A command or a file, which may be a script.
struct Piece<'p> {
    text: &'p str,
    span: Span,
    file: Option<&'p MachineFile>,
    commands: Vec<Command>,
    is_own: bool,
    goes: bool,
}

impl<'p> Piece<'p> {
    fn new(text: &'p str, span: Span, file: Option<&'p MachineFile>, is_own: bool) -> Self {
        let is_script = file.is_none_or(|file| file.path.ends_with(".sh") || text.starts_with("#!"));
        let commands = if is_script { shell::commands(text) } else { Vec::new() };
        Self { text, span, file, commands, is_own, goes: is_own }
    }

    fn only(&self, does: impl Fn(&Command) -> bool) -> bool {
        let is_idle = |it: &Command| it.only_reads() || (self.file.is_some() && it.steers_script());
        self.commands.iter().any(&does) && self.commands.iter().all(|it| does(it) || is_idle(it))
    }

    fn name(&self) -> String {
        self.file.map_or("this command".into(), |file| quoted(&file.path))
    }
}

pub fn find(plane: &ControlPlane, new: &Additions, findings: &mut Findings) -> Leftovers {
    let of_files =
        plane.files.iter().map(|it| Piece::new(it.text.as_deref().unwrap_or_default(), it.span, Some(it), it.is_own));
    let lists = COMMAND_LISTS.map(|key| plane.config().get(key).items());
    let of_commands = lists.iter().copied().flatten().map(|node| {
        let text = node.str().unwrap_or_default();
        Piece::new(text, node.span, None, is_own_command(text, plane, new))
    });
    let mut pieces: Vec<_> = of_files.chain(of_commands).collect();

    let new_manifest = new.pod.as_ref().map(|(path, _)| &**path);
    let old_pods: Vec<_> = plane.files.iter().filter(|file| is_replaced_pod(file, new)).collect();
    let mut manifests: Vec<_> = old_pods.iter().map(|file| &*file.path).chain(new_manifest).collect();
    manifests.extend((!new.files.is_empty()).then_some(USUAL_MANIFEST));
    let is_switch = |command: &Command| manifests.iter().any(|path| command.switches_kubeconfig(path));
    for piece in &mut pieces {
        piece.goes |= piece.file.is_some_and(|file| old_pods.iter().any(|pod| pod.path == file.path));
    }
    let hosts_files: Vec<_> = old_pods.iter().filter_map(|file| hosts_file(&file.pod.as_ref()?.0)).collect();
    for at in 0..pieces.len() {
        let is_hosts_file = pieces[at].file.is_some_and(|file| hosts_files.contains(&file.path));
        if !pieces[at].goes && (is_hosts_file || pieces[at].only(is_switch)) {
            take_unless_needed(&mut pieces, at);
        }
    }

    let taken = pieces.iter().filter(|piece| piece.goes && !piece.is_own);
    findings.extend(replaced_bootstrap::finding(taken.map(|piece| (piece.file.map(|it| &*it.path), piece.span))));
    let ignition = plane.config().at("ignition.containerLinuxConfig.additionalConfig");
    let boot_commands = plane.config().get("bootCommands").items().iter().chain([ignition]);
    let fixed: Vec<_> =
        boot_commands.map(|it| Piece::new(it.raw().unwrap_or_default(), it.span, None, false)).collect();
    for piece in pieces.iter().chain(&fixed).filter(|piece| !piece.goes) {
        report_rest(piece, &manifests, new_manifest, findings);
    }
    let mut goes = pieces.iter().map(|piece| piece.goes);
    let files = goes.by_ref().take(plane.files.len()).collect();
    Leftovers { files, commands: lists.map(|list| goes.by_ref().take(list.len()).collect()) }
}

/// The first release wrote no mark.
fn is_own_command(text: &str, plane: &ControlPlane, new: &Additions) -> bool {
    let starts_own = |file: &MachineFile| {
        let service = file.path.strip_prefix("/etc/").and_then(|path| path.split('/').next()).unwrap_or_default();
        file.is_own && text == format!("systemctl enable {service} && systemctl restart {service}")
    };
    text.ends_with(COMMAND_MARK)
        || plane.files.iter().any(starts_own)
        || new.before.iter().any(|own| own.strip_suffix(COMMAND_MARK) == Some(text))
        || (plane.files.iter().any(|file| file.is_own)
            && text.starts_with("if [ -f /run/kubeadm/kubeadm.yaml ]; then ")
            && text.contains("/etc/kubernetes/kube-vip.new"))
}

/// A kube-vip that only serves Services may stay, unless kubelet could not tell it from the new one.
pub fn is_replaced_pod(file: &MachineFile, new: &Additions) -> bool {
    let new_manifest = new.pod.as_ref().map(|(path, _)| &**path);
    match &file.pod {
        // It may be the very balancer that the document calls somebody else's.
        _ if new.files.is_empty() && !file.is_own => false,
        _ if new_manifest == Some(&file.path) => true,
        Some((manifest, pod)) => {
            pod.serves_api() || (new_manifest.is_some() && manifest.at("metadata.name").is("kube-vip"))
        }
        None => file.path == USUAL_MANIFEST,
    }
}

/// The file that a pod mounts in place of its `/etc/hosts`.
pub fn hosts_file(manifest: &Node) -> Option<String> {
    let mut mounts = Pod::all_in(manifest, "").into_iter().flat_map(|pod| pod.mounts);
    mounts.find(|(inside, outside)| inside == "/etc/hosts" && inside != outside).map(|(_, outside)| outside)
}

/// Takes a piece, with the commands that only run it, unless anything else refers to its file or its variables.
fn take_unless_needed(pieces: &mut [Piece], at: usize) {
    let piece = &pieces[at];
    let (path, text) = (piece.file.map(|file| &*file.path), piece.text);
    let references: Vec<_> = match path.and_then(|path| path.rsplit_once('/')) {
        Some((folder, name)) => vec![name.into(), format!("{folder}/*")],
        None => piece.commands.iter().filter_map(Command::assigned).map(String::from).collect(),
    };
    // A later command that sets a variable anew does not need this one.
    let sets = |other: &Piece, name: &str| other.commands.iter().any(|command| command.assigned() == Some(name));
    let refers = |other: &Piece| references.iter().any(|it| other.text.contains(it) && !sets(other, it));
    let users: Vec<_> = (0..pieces.len())
        .filter(|it| *it != at && !pieces[*it].goes && pieces[*it].text != text && refers(&pieces[*it]))
        .collect();
    let only_runs = |user: &Piece| user.file.is_none() && path.is_some_and(|path| user.only(|it| it.runs(path)));
    if users.iter().all(|user| only_runs(&pieces[*user])) {
        users.into_iter().chain([at]).for_each(|it| pieces[it].goes = true);
    }
}

/// What every way to name a manifest has in it, also from another folder or as `.yml`.
fn core_of(path: &str) -> &str {
    if path == USUAL_MANIFEST { "manifests/kube-vip.y" } else { path }
}

/// What stays, and still deals with kube-vip's manifest.
fn report_rest(piece: &Piece, manifests: &[&str], new_manifest: Option<&str>, findings: &mut Findings) {
    let is_about_pod = |command: &&Command| manifests.iter().any(|path| command.mentions(core_of(path)));
    let concerned: Vec<_> = piece.commands.iter().filter(is_about_pod).collect();
    let is_harmless = |it: &&Command| it.only_reads() || new_manifest.is_some_and(|path| it.switches_kubeconfig(path));
    let (what, hint, severity) = match concerned.iter().all(is_harmless) {
        true if concerned.iter().all(|it| it.only_reads()) => return,
        true => (
            "switches kube-vip's kubeconfig, but is needed for more than that, so it stays",
            "Take that part out. fairlead's own commands make the switch.",
            Severity::Warning,
        ),
        false => (
            "writes or changes kube-vip's manifest, which is now fairlead's to write",
            "Take that part out. What it sets belongs in `cluster.balancer`.",
            Severity::Error,
        ),
    };
    let finding = conflicting_bootstrap::RULE.finding("", format!("{} {what}", piece.name()), hint);
    findings.add(finding.severity(severity).span(piece.span));
}
