//! Rules for user data.

crate::rules::rules! {
    checks: [
        invalid_ssh_key,
        missing_ssh_key,
        disk_size_out_of_range,
        elastic_ip_conflict,
        public_network_range,
        unused_disk,
    ],
    reported: [user_data_too_large],
}

/// The document that their examples start from.
const USER_DATA: &str = "\
cluster:
  endpoint: {address: 203.0.113.9}
  balancer: {type: external}
  cloudInit:
    platform: exoscale
    elasticIP: 203.0.113.10
    privateNetwork: 172.16.10.0/24
    sshAuthorizedKeys:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH
hosts:
  - {name: cp-1, roles: [control-plane]}
  - {name: worker-1, roles: [worker], disk: {rootGiB: 50}}
";
