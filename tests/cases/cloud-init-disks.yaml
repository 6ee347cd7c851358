# Every combination of sizes, every way to name a partition, and keys whose text YAML or a shell could misread.
cluster:
  balancer: {type: external}
  cloudInit:
    elasticIP: 2001:db8::80
    dhcpInterfaces: [eth1, "no", "10"]
    sshAuthorizedKeys:
      - "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH ops: #1 {{ é }} $(id)"
      - 'from="192.0.2.0/24",command="echo a b" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH'
hosts:
  - {name: neither, roles: [control-plane], disk: {rootGiB: 2, nodeLocalGiB: 0, cephGiB: 0}}
  - {name: node-local, roles: [worker], disk: {rootGiB: 2, nodeLocalGiB: 1}}
  - {name: ceph, roles: [worker], disk: {device: /dev/xvda, rootGiB: 2, cephGiB: 3}}
  - {name: both, roles: [worker], disk: {device: /dev/nvme0n1, rootGiB: 2, nodeLocalGiB: 1, cephGiB: 3}}
  - name: by-path
    roles: [worker]
    disk: {device: "/dev/disk/by-path/pci-0000:00:04.0", rootGiB: 2, nodeLocalGiB: 1, cephGiB: 3}
  - {name: outsider, roles: []}
  - {name: retired, roles: [worker], state: absent}
