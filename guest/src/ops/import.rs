//! `import`: any input as a fairlead document.

use serde_json::{Value as Json, json};

use super::cluster::{BALANCER, check, with_cluster};
use crate::balancers::Settings;
use crate::document::{Decode, Document, LATEST_REVISION};
use crate::findings::Findings;
use crate::read::Reading;
use crate::report::Outcome;
use crate::request::{Input, Options};
use crate::response::Response;
use crate::syntax::path::Path;
use crate::syntax::{Node, Sources};

pub fn run<'a>(input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let response = with_cluster(input, options, sources, &mut findings, |Reading { tree, .. }, cluster, findings| {
        check(cluster, options, findings);
        Response { document: Some(as_document(tree)), ..Response::default() }
    });
    Outcome { findings, response: response.unwrap_or_default(), work: None }
}

/// The merged input in its usual spelling, and without secrets.
pub fn as_document(tree: &Node) -> Json {
    let mut document = Document::normalize(tree, Path::Root);
    if let Some(fields) = document.as_object_mut() {
        if !fields.contains_key("cluster") {
            fields.shift_insert(0, "cluster".into(), json!({}));
        }
        if let Some(balancer) = fields["cluster"].get_mut("balancer") {
            *balancer = Settings::normalize(tree.at("cluster.balancer"), BALANCER);
        }
        fields["cluster"]["revision"] = LATEST_REVISION.into();
        // Only what a provider holds is needed to render the same bytes, and the rest may hold secrets.
        let listing =
            fields.shift_remove("observed").and_then(|mut observed| observed.as_object_mut()?.remove("digitalocean"));
        fields.extend(listing.map(|listing| ("observed".into(), json!({"digitalocean": listing}))));
    }
    document
}
