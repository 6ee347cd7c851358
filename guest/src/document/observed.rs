use std::collections::BTreeMap;

use super::{RawTree, Text, record};
use crate::values::HostName;

record! {
    /// What the host program saw. `import` keeps only `digitalocean`.
    pub struct Observed<'a> {
        /// DigitalOcean's response to listing load balancers; a list of its pages; or a plain list of all the
        /// account's balancers.
        "digitalocean" digitalocean: RawTree<'a>,
        /// The cluster's NodeList, or a list of its pages.
        "nodes" nodes: RawTree<'a>,
        /// Host name to absolute path to the file's present text.
        "files" files: BTreeMap<HostName, BTreeMap<String, Text<'a>>>,
        /// Host name to what the script of a `survey` told beside its files. Such a host's `files` are all that it has.
        "facts" facts: BTreeMap<HostName, BTreeMap<String, Text<'a>>>,
        /// The hosts that a `survey` and a `plan` go on without.
        "skipped" skipped: Vec<HostName>,
        /// What came of connecting to the endpoint and the backends.
        "probes" probes: Vec<Probe>,
    }
}

record! {
    /// One attempt at a TLS handshake.
    pub struct Probe {
        /// The `host:port` that was dialled.
        "address" address: String,
        /// Why no handshake completed.
        "error" error: String,
        /// The DNS names and addresses in the server's certificate.
        "certNames" cert_names: Vec<String>,
    }
}
