cluster:
  balancer: {type: external}
  cloudInit:
    platform: exoscale
    elasticIP: 192.0.2.11
    privateNetwork: 172.0.10.0/24
    dhcpInterfaces: [lo]
    sshAuthorizedKeys:
      - ssh-rsa put-your-key-here
      - |
        -----BEGIN OPENSSH PRIVATE KEY-----
        bm90IGEgcmVhbCBrZXk=
        -----END OPENSSH PRIVATE KEY-----
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11, disk: {rootGiB: 9}}
  - {name: worker-1, roles: [worker], disk: {nodeLocalGiB: 20}}
  - {name: worker-2, roles: [worker], disk: {rootGiB: 50, cephGiB: 51151}}
  - {name: worker-3, roles: [worker], disk: {device: "/dev/vda; reboot", rootGiB: 5, nodeLocalGiB: -1, cephGiB: 1.5}}
