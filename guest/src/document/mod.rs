//! The document, field by field, as the user wrote it. The comments are the schema's descriptions.

mod cluster;
mod decode;
mod host;
mod observed;
mod policy;

use std::collections::BTreeMap;

pub use cluster::{Cluster, Distribution, KubeProxy, LATEST_REVISION};
pub(crate) use decode::record;
pub use decode::{
    Decode, Foreign, MaybeSecret, Text, decode_field, expect, invalid, report_unknown, tidy_field, without_secrets,
};
pub use host::{Host, Role, State};
pub use observed::{Observed, Probe};
pub use policy::{Level, Policy};

record! {
    /// A Kubernetes cluster, its hosts, and the load balancer that it should have in front of its API servers.
    pub struct Document<'a> {
        "cluster" cluster: Cluster,
        /// The machines. Their order does not matter.
        "hosts" hosts: Vec<Host<'a>>,
        "observed" observed: Observed<'a>,
        "policy" policy: Policy<'a>,
        /// Template name to text, replacing or extending a built-in template.
        "templates" templates: BTreeMap<String, Text<'a>>,
    }
}
