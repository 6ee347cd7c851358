//! The partitions after the root, and the mount of the node-local one.

use crate::document::Disk;

pub const MOUNT_POINT: &str = "/mnt/disks/node-local-storage";

/// Has the script find the disk that holds the root, whose name depends on the platform and the machine's type.
const ROOT_DISK: &str = "root";

/// A disk that has a partition besides the root. Sizes are in GiB.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Layout<'a> {
    device: &'a str,
    root: u32,
    node_local: u32,
    ceph: u32,
}

impl<'a> Layout<'a> {
    pub fn of(disk: &'a Disk) -> Option<Self> {
        let (device, [node_local, ceph]) = (disk.device.as_deref().unwrap_or(ROOT_DISK), disk.extra_gib());
        (node_local + ceph > 0).then_some(Self { device, root: disk.root_gib?.0, node_local, ceph })
    }

    /// For [`script`]. parted places GiB exactly, but may move GB.
    pub fn arguments(&self) -> Vec<String> {
        let &Self { device, root, node_local, ceph } = self;
        let border = root + node_local;
        let node_local_end = if ceph > 0 { format!("{border}GiB") } else { "100%".into() };
        let mut arguments = vec![device.into(), root.to_string(), (border + ceph).to_string()];
        arguments.extend((node_local > 0).then(|| format!("mkpart node-local ext4 {root}GiB {node_local_end}")));
        arguments.extend((ceph > 0).then(|| format!("mkpart ceph {border}GiB 100%")));
        arguments
    }

    /// A line of fstab, by the label that the script gives.
    pub fn mount(&self) -> Option<[&'static str; 6]> {
        (self.node_local > 0).then_some(["LABEL=node-local", MOUNT_POINT, "ext4", "defaults,nofail", "0", "2"])
    }
}

pub fn script() -> String {
    let is_code = |line: &&str| !line.is_empty() && !line.trim_start().starts_with('#');
    include_str!("partition.sh").lines().filter(is_code).flat_map(|line| [line, "\n"]).collect()
}
