//! The balancer for the machines of a Cluster API control plane: in the user's object, or as a part of one.

mod additions;
mod conflicts;
mod edit;
mod leftovers;
mod losses;
mod merge;
mod shell;

use serde_json::json;

use crate::findings::Findings;
use crate::job::Rendering;
use crate::model::Cluster;
use crate::read::cluster_api::{ADDED_FILES, ADDED_NAMES, ClusterApi};
use crate::yaml_text;
use additions::Additions;

pub fn kubeadm_control_plane(
    cluster: &Cluster,
    rendering: &Rendering,
    ClusterApi { control_plane, variables, .. }: &ClusterApi,
    findings: &mut Findings,
) -> Option<String> {
    // An object's name has no capitals and no underscores.
    let own_name = || variables.restore(&cluster.name.to_lowercase().replace('_', "-"));
    let name = control_plane.as_ref().map(|plane| plane.name().to_owned()).filter(|name| !name.is_empty());
    let secret_name = format!("{}-fairlead", name.unwrap_or_else(own_name));
    let new = Additions::of(cluster, rendering, variables, secret_name).map_err(|it| findings.add(*it)).ok()?;
    let Some(plane) = control_plane else { return Some(part(&variables.restore(cluster.name), &new)) };

    merge::check_lists(plane).map_err(|finding| findings.add(*finding)).ok()?;
    let leftovers = leftovers::find(plane, &new, findings);
    losses::check(cluster, plane, &new, findings);
    conflicts::of_files(plane, &new, &leftovers, findings);
    conflicts::of_endpoint(cluster, plane, variables, findings);
    conflicts::of_elections(plane, &new, findings);
    conflicts::of_patches(plane, findings);
    merge::merge(plane, &new, &leftovers).map_err(|finding| findings.add(*finding)).ok()
}

/// A control plane that has nothing but the balancer.
fn part(name: &str, new: &Additions) -> String {
    let mut spec = json!({"files": new.files, "preKubeadmCommands": new.before, "postKubeadmCommands": new.after});
    if let Some(fields) = spec.as_object_mut() {
        // A list may not be present and empty.
        fields.retain(|_, list| list.as_array().is_some_and(|list| !list.is_empty()));
    }
    if !new.names.is_empty() {
        spec["clusterConfiguration"] = json!({"apiServer": {"certSANs": new.names}});
    }
    let mut metadata = json!({"name": name});
    for (annotation, list) in
        [(ADDED_FILES, new.paths().collect()), (ADDED_NAMES, new.names.iter().map(String::as_str).collect::<Vec<_>>())]
    {
        if !list.is_empty() {
            metadata["annotations"][annotation] = list.join(",").into();
        }
    }
    let control_plane = json!({
        "apiVersion": "controlplane.cluster.x-k8s.io/v1beta2",
        "kind": "KubeadmControlPlane",
        "metadata": metadata,
        "spec": {"kubeadmConfigSpec": spec},
    });
    let objects: Vec<_> = [control_plane].iter().chain(&new.secret(None)).map(yaml_text::document).collect();
    objects.join("---\n")
}
