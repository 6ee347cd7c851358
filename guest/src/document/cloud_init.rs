//! The fields of `cluster.cloudInit` and of a host's `disk`.

use std::net::IpAddr;

use super::record;
use crate::spelling::spelled_with;
use crate::values::{Bounded, Subnet, checked_text, choice};

const PEBIBYTE: u32 = 1 << 20;

record! {
    /// If present, each host also gets user data.
    pub struct CloudInit {
        "platform" platform: Platform,
        /// Public keys for the image's default user, each as a line of `authorized_keys`.
        "sshAuthorizedKeys" ssh_authorized_keys: Vec<String>,
        /// Interfaces to configure by DHCPv4, such as `eth1` for an Exoscale private network.
        "dhcpInterfaces" dhcp_interfaces: Vec<InterfaceName>,
        /// The range that those interfaces get their addresses from. fairlead only checks it.
        "privateNetwork" private_network: Subnet,
        /// The ingress address, not the API's. Workers get it on their loopback, so that they can reach it too.
        "elasticIP" elastic_ip: IpAddr,
    }
}

record! {
    /// How user data divides the boot disk. The last partition runs to the disk's end.
    pub struct Disk {
        /// The whole disk. Default: the one that holds the root file system, which is found at boot.
        "device" device: Device,
        /// Where the root partition ends. Required if there is another.
        "rootGiB" root_gib: Bounded<1, PEBIBYTE>,
        /// An ext4 partition, mounted at `/mnt/disks/node-local-storage`. Default: 0, for none.
        "nodeLocalGiB" node_local_gib: Bounded<0, PEBIBYTE>,
        /// A partition that is left raw for Ceph. Default: 0, for none.
        "cephGiB" ceph_gib: Bounded<0, PEBIBYTE>,
    }
}

choice! {
    /// Where the hosts run, which sets the most that user data may hold. Default: `generic`.
    pub enum Platform {
        Exoscale = "exoscale",
        DigitalOcean = "digitalocean",
        Ec2 = "ec2" | "aws",
        OpenStack = "openstack",
        /// Anywhere else. No size is checked.
        Generic = "generic" | "nocloud",
    }
}

checked_text!(
    InterfaceName,
    "Write the kernel's name for an interface other than `lo`, such as `eth1`: up to 15 letters, digits and `-_.`.",
    // netplan reads the key `renderer` as a setting.
    |text| spelled_with(text, "-_.", 15) && !text.starts_with(['-', '.']) && !matches!(text, "lo" | "renderer")
);
checked_text!(Device, "Write a whole disk's path, such as `/dev/vda` or `/dev/nvme0n1`.", |text| {
    text.starts_with('/') && !text.ends_with('/') && spelled_with(text, "/-_.:+=@#", 255)
});

impl Disk {
    /// The node-local and the Ceph partition's sizes.
    pub fn extra_gib(&self) -> [u32; 2] {
        [self.node_local_gib, self.ceph_gib].map(|size| size.map_or(0, |gib| gib.0))
    }
}
