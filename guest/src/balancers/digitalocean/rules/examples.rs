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
