//! The documents that these rules' examples start from.

macro_rules! digitalocean {
    ($listing:literal) => {
        concat!(
            "cluster:
  balancer:
    type: digitalocean
    name: api-prod
    region: fra1
    dropletTag: prod-control-plane
hosts:
  - {name: cp-1, roles: [control-plane]}
",
            $listing
        )
    };
}

pub const UNOBSERVED: &str = digitalocean!("");

pub const EMPTY_ACCOUNT: &str = digitalocean!(
    "observed:
  digitalocean: {load_balancers: [], meta: {total: 0}}
"
);

pub const EXISTING: &str = digitalocean!(
    "observed:
  digitalocean:
    load_balancers:
      - id: 0a1b2c3d-0000-4000-8000-000000000001
        name: api-prod
        tag: prod-control-plane
        region: {slug: fra1}
        status: active
        ip: 203.0.113.9
"
);

pub const USER_DATA: &str = "\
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
