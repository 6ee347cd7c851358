//! User data passes cloud-init's schema and netplan, and its commands do their work on disk images.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fairlead_host_test::cases::{self, Artifact};
use fairlead_host_test::programs::isolated;
use serde::Deserialize;
use tempfile::{TempDir, tempdir};

const GIB: u64 = 1 << 30;
const DISKS: &str = "cloud-init-disks";

#[derive(Default, Deserialize)]
#[serde(default)]
struct UserData {
    ssh_authorized_keys: Vec<String>,
    bootcmd: Vec<Vec<String>>,
    mounts: Vec<Vec<String>>,
    write_files: Vec<WrittenFile>,
    runcmd: Vec<String>,
}

#[derive(Deserialize)]
struct WrittenFile {
    path: String,
    permissions: Option<String>,
    encoding: Option<String>,
    content: String,
}

fn all_user_data() -> Result<Vec<Artifact>> {
    cases::artifacts(|artifact| artifact.kind == "cloud-init")
}

fn artifacts_of(case: &str, host: &str) -> Result<Vec<Artifact>> {
    let case = cases::all()?.into_iter().find(|known| known.name == case).context("no such case")?;
    let artifacts: Vec<Artifact> = serde_json::from_value(case.expected()?.response["artifacts"].take())?;
    Ok(artifacts.into_iter().filter(|artifact| artifact.hosts.iter().any(|name| name == host)).collect())
}

impl UserData {
    fn of(case: &str, host: &str) -> Result<Self> {
        let artifact = artifacts_of(case, host)?.into_iter().find(|artifact| artifact.kind == "cloud-init");
        Ok(serde_saphyr::from_str(&artifact.context("no user data")?.content)?)
    }

    /// A scratch root that holds `write_files`.
    fn root(&self) -> Result<TempDir> {
        let root = tempdir()?;
        for file in &self.write_files {
            let mode = u32::from_str_radix(file.permissions.as_deref().unwrap_or("0644"), 8)?;
            let unpack = ["sh", "-c", "echo \"$0\" | base64 -d | gzip -d", &file.content];
            let content = if file.encoding.is_some() { run(root.path(), &unpack)?.1 } else { file.content.clone() };
            write(&root.path().join(&file.path[1..]), &content, mode)?;
        }
        Ok(root)
    }
}

fn write(path: &Path, content: &str, mode: u32) -> Result<()> {
    fs::create_dir_all(path.parent().context("no folder")?)?;
    fs::write(path, content)?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(mode))?)
}

/// Runs a command with the stand-ins of `folder` first in its path. Gives its success, and all that it printed.
fn run(folder: &Path, command: &[impl AsRef<str>]) -> Result<(bool, String)> {
    let path = format!("{}/bin:{}:/usr/sbin:/sbin", folder.display(), std::env::var("PATH")?);
    let output =
        Command::new("env").args(command.iter().map(AsRef::as_ref)).env("PATH", path).current_dir(folder).output()?;
    Ok((output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()))
}

fn stand_in(folder: &Path, program: &str, commands: &str) -> Result<()> {
    write(&folder.join("bin").join(program), &format!("#!/bin/sh\n{commands}\n"), 0o755)
}

#[test]
fn cloud_init_accepts_all_user_data() -> Result<()> {
    for artifact in all_user_data()? {
        let folder = tempdir()?;
        fs::write(folder.path().join("user-data"), &artifact.content)?;
        let printed =
            isolated(folder.path(), "cloud-init schema --config-file user-data").context(artifact.case.clone())?;
        assert!(
            printed.contains("Valid") && !printed.to_lowercase().contains("deprecat"),
            "{}: {printed}",
            artifact.case
        );

        let files = serde_saphyr::from_str::<UserData>(&artifact.content)?.write_files;
        assert_eq!(files.iter().map(|file| &file.path).collect::<HashSet<_>>().len(), files.len(), "{}", artifact.case);
    }
    Ok(())
}

#[test]
fn keys_keep_their_text() -> Result<()> {
    let keys = UserData::of(DISKS, "neither")?.ssh_authorized_keys;
    assert!(keys[0].ends_with(" ops: #1 {{ é }} $(id)"), "{}", keys[0]);
    assert!(keys[1].starts_with(r#"from="192.0.2.0/24",command="echo a b" ssh-ed25519 "#), "{}", keys[1]);
    Ok(())
}

/// What netplan makes for networkd, after any warnings.
fn networkd_files(user_data: &UserData) -> Result<String> {
    // netplan asks udev to reload, even with another root.
    let root = user_data.root()?;
    stand_in(root.path(), "udevadm", "")?;
    let commands = r#"mount -t tmpfs tmpfs /run; PATH=$PWD/bin:$PATH netplan generate --root-dir "$PWD"
        cat run/systemd/network/*.network; rm -r run"#;
    isolated(root.path(), commands)
}

#[test]
fn netplan_accepts_every_file_with_no_warning() -> Result<()> {
    let mut seen = HashSet::new();
    for artifact in all_user_data()? {
        let user_data: UserData = serde_saphyr::from_str(&artifact.content)?;
        let netplan = user_data.write_files.iter().find(|file| file.path.starts_with("/etc/netplan/"));
        if let Some(file) = netplan.filter(|file| seen.insert(file.content.clone())) {
            assert_eq!(file.permissions.as_deref(), Some("0600"));
            let printed = networkd_files(&user_data).context(artifact.case.clone())?;
            assert!(printed.starts_with("[Match]"), "{}: {printed}", artifact.case);
        }
    }
    assert!(seen.len() > 1);
    Ok(())
}

#[test]
fn all_hosts_get_dhcp_and_only_workers_the_elastic_ip() -> Result<()> {
    for (host, is_worker) in [("server-2", false), ("node-1", true)] {
        let files = networkd_files(&UserData::of("example-cloud-init", host)?)?;
        let link =
            |name: &str| files.split("[Match]").find(|file| file.contains(&format!("Name={name}\n"))).unwrap_or("");
        assert!(link("eth1").contains("DHCP=ipv4\n"), "{files}");
        assert_eq!(link("lo").contains("Address=203.0.113.80/32\n"), is_worker, "{files}");
    }
    Ok(())
}

#[test]
fn the_prepare_script_writes_the_rendered_files_and_maps_the_domain() -> Result<()> {
    let hosts = [
        ("example-cloud-init", "server-1", Some("/kubeadm.yaml")),
        ("example-cloud-init", "node-1", None),
        ("cloud-init-kube-vip", "server-1", Some("/kube-vip.yaml")),
        ("cloud-init-keepalived", "balancer-2", Some("/keepalived.conf")),
    ];
    for (case, host, file) in hosts {
        let user_data = UserData::of(case, host)?;
        let root = user_data.root()?;
        // As an image with manage_etc_hosts has them.
        let template = "etc/cloud/templates/hosts.debian.tmpl";
        for path in ["etc/hosts", template] {
            write(&root.path().join(path), &format!("# Made from /{template}\n127.0.0.1 localhost\n"), 0o644)?;
        }
        assert!(user_data.runcmd.iter().any(|command| command.starts_with("sh /etc/fairlead/prepare.sh prepare ")));
        let (ok, printed) = run(root.path(), &["FAIRLEAD_ROOT=.", "sh", "etc/fairlead/prepare.sh", "prepare"])?;
        assert!(ok, "{case}, {host}: {printed}");

        let read = |path: &str| fs::read_to_string(root.path().join(path)).unwrap_or_default();
        if let Some(file) = file {
            let is_written =
                |artifact: &Artifact| artifact.path.ends_with(file) && read(&artifact.path[1..]) == artifact.content;
            assert!(artifacts_of(case, host)?.iter().any(is_written), "{case}, {host}: {printed}");
        } else {
            assert!(["etc/hosts", template].iter().all(|path| read(path).contains("10.20.0.11 api.harbour.example\n")));
        }
    }
    Ok(())
}

#[test]
fn the_owner_changes_only_once_the_partition_is_mounted_and_any_failure_shows() -> Result<()> {
    let user_data = UserData::of(DISKS, "node-local")?;
    assert_eq!(
        user_data.mounts,
        [
            &["LABEL=node-local", "/mnt/disks/node-local-storage", "ext4", "defaults,nofail", "0", "2"][..],
            &["ephemeral0"]
        ]
    );
    let chown = "chown 65534:65534 /mnt/disks/node-local-storage\n";
    for (failing, expected) in [("", (true, chown)), ("mountpoint", (false, "")), ("netplan", (false, chown))] {
        let folder = tempdir()?;
        stand_in(folder.path(), "chown", r#"echo chown "$@""#)?;
        for program in ["netplan", "mountpoint"] {
            stand_in(folder.path(), program, if program == failing { "false" } else { "true" })?;
        }
        let (ok, printed) = run(folder.path(), &["sh", "-c", &user_data.runcmd.join("\n")])?;
        assert_eq!((ok, &*printed), expected);
    }
    Ok(())
}

/// A sparse image, as a cloud leaves it: a small image's GPT on a larger disk. A file beside it stands in for each
/// partition's device node, and appears when udev settles.
struct Disk {
    folder: TempDir,
    image: PathBuf,
    /// A partition's node, without its number.
    node_prefix: String,
    bootcmd: Vec<String>,
}

impl Disk {
    /// The image has a root partition and an EFI partition with the number 2.
    fn new(host: &str, kernel_name: &str, node_prefix: &str, gib: u64) -> Result<Self> {
        Self::booting(UserData::of(DISKS, host)?, kernel_name, node_prefix, gib)
    }

    fn booting(mut user_data: UserData, kernel_name: &str, node_prefix: &str, gib: u64) -> Result<Self> {
        let folder = tempdir()?;
        let image = folder.path().join(kernel_name);
        let mut bootcmd = user_data.bootcmd.pop().context("no bootcmd")?;
        if let Some(device) = bootcmd.iter_mut().find(|word| word.starts_with("/dev/")) {
            let stated = folder.path().join(Path::new(device).file_name().context("no name")?);
            if stated != image {
                symlink(&image, &stated)?;
            }
            *device = stated.display().to_string();
        }
        // The kernel knows nothing of an image file, so these answer for a root on its first partition.
        stand_in(folder.path(), "findmnt", &format!("echo /dev/{node_prefix}1"))?;
        let root = format!("/dev/{node_prefix}1");
        let lsblk =
            format!("case $* in *'TYPE {root}') echo part ;; *'PKNAME {root}') echo {} ;; esac", image.display());
        stand_in(folder.path(), "lsblk", &lsblk)?;

        let udev = format!(
            "partx -g -b -o NR,SIZE {kernel_name} | while read -r number size; do truncate -s $size {node_prefix}$number; done"
        );
        stand_in(folder.path(), "udevadm", &udev)?;
        File::create(&image)?.set_len(GIB)?;
        let disk = Self { folder, image, node_prefix: node_prefix.into(), bootcmd };
        disk.shell(r#"printf 'label: gpt\n2: start=1MiB, size=99MiB, name=efi\n1: start=100MiB, size=900MiB, name=root\n' | sfdisk -q --no-tell-kernel "$0""#)?;
        File::options().write(true).open(&disk.image)?.set_len(gib * GIB)?;
        Ok(disk)
    }

    /// The image is `$0`.
    fn shell(&self, commands: &str) -> Result<String> {
        let (ok, printed) = run(self.folder.path(), &["sh", "-c", commands, &self.image.display().to_string()])?;
        ensure!(ok, "{commands}: {printed}");
        Ok(printed)
    }

    fn boot(&self) -> Result<(bool, String)> {
        run(self.folder.path(), &self.bootcmd)
    }

    /// The name, first byte and end of each partition after the image's own. An end is rounded up to whole GiB.
    fn added_partitions(&self) -> Result<Vec<(String, u64, u64)>> {
        let parse = |line: &str| {
            let [start, end, name] = line.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
            Some((
                name.into(),
                start.parse::<u64>().ok()? * 512,
                ((end.parse::<u64>().ok()? + 1) * 512).next_multiple_of(GIB),
            ))
        };
        self.shell(r#"partx -g -o START,END,NAME "$0""#)?
            .lines()
            .skip(2)
            .map(|line| parse(line).context(line.to_owned()))
            .collect()
    }

    /// The number, type and label of each file system.
    fn file_systems(&self) -> Result<String> {
        let prefix = &self.node_prefix;
        self.shell(&format!(
            r#"for n in 1 2 3 4; do found=$(blkid -p -s TYPE -o value {prefix}$n 2>/dev/null) && echo $n $found $(blkid -p -s LABEL -o value {prefix}$n); done; :"#
        ))
    }
}

#[test]
fn a_disk_with_only_a_root_is_not_touched() -> Result<()> {
    let user_data = UserData::of(DISKS, "neither")?;
    assert!(user_data.bootcmd.is_empty() && user_data.mounts.is_empty());
    Ok(())
}

#[test]
fn each_layout_is_made_exactly_and_a_reboot_changes_nothing() -> Result<()> {
    let both = [("node-local", 2, 3), ("ceph", 3, 6)];
    let layouts: [(_, _, _, &[_]); 5] = [
        ("node-local", "vda", "vda", &[("node-local", 2, 6)]),
        ("node-local", "nvme0n1", "nvme0n1p", &[("node-local", 2, 6)]),
        ("ceph", "xvda", "xvda", &[("ceph", 2, 6)]),
        ("both", "nvme0n1", "nvme0n1p", &both),
        ("by-path", "sdb", "sdb", &both),
    ];
    for (host, kernel_name, node_prefix, partitions) in layouts {
        let disk = Disk::new(host, kernel_name, node_prefix, 6)?;
        let (ok, printed) = disk.boot()?;
        assert!(ok, "{host}: {printed}");
        let expected: Vec<_> =
            partitions.iter().map(|&(name, start, end)| (name.into(), start * GIB, end * GIB)).collect();
        assert_eq!(disk.added_partitions()?, expected, "{host}");
        assert_eq!(disk.file_systems()?, if host == "ceph" { "" } else { "3 ext4 node-local\n" }, "{host}");
        assert!(disk.shell(r#"sgdisk --verify "$0""#)?.contains("No problems found"), "{host}");

        stand_in(disk.folder.path(), "sgdisk", "false")?;
        stand_in(disk.folder.path(), "mkfs.ext4", "false")?;
        assert!(disk.boot()?.0, "{host}");
        assert_eq!(disk.added_partitions()?, expected, "{host}");
    }
    Ok(())
}

#[test]
fn a_root_that_is_no_partition_is_not_guessed_at() -> Result<()> {
    let disk = Disk::new("node-local", "vda", "vda", 6)?;
    stand_in(disk.folder.path(), "lsblk", "echo lvm")?;
    let (ok, printed) = disk.boot()?;
    assert!(!ok && printed.contains("state disk.device"), "{printed}");
    assert_eq!(disk.added_partitions()?, []);
    Ok(())
}

#[test]
fn cloud_init_unpacks_a_compressed_script_into_the_plain_one() -> Result<()> {
    let plain = UserData::of("cloud-init-keepalived", "balancer-2")?;
    let packed =
        artifacts_of("cloud-init-ec2", "balancer-2")?.into_iter().find(|artifact| artifact.kind == "cloud-init");
    let packed = packed.context("no user data")?.content;
    assert!(packed.len() <= 16_384 && packed.contains("gz+b64"));
    let folder = tempdir()?;
    fs::write(folder.path().join("user-data"), packed)?;
    let unpack = "import sys, yaml; from cloudinit.config import cc_write_files as w; \
        f = yaml.safe_load(open('user-data'))['write_files'][-1]; \
        sys.stdout.buffer.write(w.extract_contents(f['content'], w.canonicalize_extraction(f['encoding'])))";
    let (ok, script) = run(folder.path(), &["/usr/bin/python3", "-c", unpack])?;
    // Only the comments and the indentation are gone.
    let code = |text: &str| -> Vec<String> {
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("# ")).map(Into::into).collect()
    };
    assert!(ok && code(&script) == code(&plain.write_files.last().context("no script")?.content), "{script}");
    Ok(())
}

#[test]
fn systemd_accepts_the_unit() -> Result<()> {
    let root = UserData::of("example-cloud-init", "node-1")?.root()?;
    let (ok, printed) =
        run(root.path(), &["systemd-analyze", "verify", "etc/systemd/system/fairlead-first-boot.service"])?;
    assert!(ok && !printed.contains("fairlead"), "{printed}");
    Ok(())
}

#[test]
fn a_compressed_partition_script_does_the_same_and_fails_without_gzip() -> Result<()> {
    let user_data = || UserData::of("cloud-init-ec2-disk", "node-3");
    let (packed, plain) = (Disk::booting(user_data()?, "vda", "vda", 6)?, Disk::new("both", "vda", "vda", 6)?);
    assert!(packed.bootcmd[2].contains("gzip -d") && packed.boot()?.0 && plain.boot()?.0);
    assert_eq!(
        (packed.added_partitions()?, packed.file_systems()?),
        (plain.added_partitions()?, plain.file_systems()?)
    );
    stand_in(packed.folder.path(), "gzip", "exit 127")?;
    assert!(!packed.boot()?.0);
    Ok(())
}

#[test]
fn a_failed_step_formats_nothing() -> Result<()> {
    let replace = |program: &str, commands: &str| {
        format!(
            "printf '#!/bin/sh\\n%s\\nexec %s \"$@\"\\n' '{commands}' \"$(command -v {program})\" >new; chmod +x new; mv new bin/{program}"
        )
    };
    let faults = [
        (r#"rm "$0""#.into(), "no such disk"),
        (r#"truncate -s 5G "$0""#.into(), "smaller than 6 GiB"),
        (r#"echo 'label: dos' | sfdisk -q --no-tell-kernel --wipe always "$0""#.into(), "not a GPT"),
        (r#"echo ',+' | sfdisk -q --no-tell-kernel -N 1 "$0""#.into(), "reaches past 2 GiB"),
        (r#"sfdisk -q --no-tell-kernel --part-label "$0" 2 node-local"#.into(), "another layout"),
        (replace("sgdisk", "exit 1"), "cannot move"),
        (replace("parted", "case $* in *mkpart*) exit 1; esac"), "cannot make"),
        (replace("parted", "case $* in *mkpart*) exit 0; esac"), "was not made"),
        (replace("udevadm", "exit 1"), "nvme0n1p3 did not appear"),
        ("truncate -s 1G nvme0n1p3; mkswap -q nvme0n1p3".into(), "holds data"),
    ];
    for (fault, message) in faults {
        let disk = Disk::new("both", "nvme0n1", "nvme0n1p", 6)?;
        stand_in(disk.folder.path(), "mkfs.ext4", "touch formatted")?;
        disk.shell(&format!("udevadm settle; {fault}"))?;
        let (ok, printed) = disk.boot()?;
        assert!(!ok && printed.contains(message), "{fault}: {printed}");
        assert!(!disk.folder.path().join("formatted").exists(), "{fault}");
    }
    Ok(())
}
