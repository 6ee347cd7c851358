//! A `BareMetalHost`.

use crate::document::Role;
use crate::syntax::{Node, Span};
use crate::words::{names, quoted};

#[derive(Clone, Copy, PartialEq)]
pub struct Tenant<'n> {
    pub namespace: &'n str,
    pub name: &'n str,
}

pub struct Machine<'n, 'a> {
    pub object: &'n Node<'a>,
    pub namespace: &'n str,
    pub name: &'n str,
}

/// SIP's word for a role, in any of its versions.
pub fn role(word: &str) -> Option<Role> {
    match &*word.to_lowercase() {
        "controlplane" | "control-plane" | "master" => Some(Role::ControlPlane),
        "worker" => Some(Role::Worker),
        _ => None,
    }
}

impl<'n, 'a> Machine<'n, 'a> {
    pub fn new(object: &'n Node<'a>, default_namespace: &'n str) -> Self {
        let namespace = object.at("metadata.namespace").str().unwrap_or(default_namespace);
        Self { object, namespace, name: object.at("metadata.name").str().unwrap_or_default() }
    }

    pub fn span(&self) -> Span {
        self.object.at("metadata.name").span.or(self.object.span)
    }

    pub fn labels(&self) -> &'n Node<'a> {
        self.object.at("metadata.labels")
    }

    pub fn label(&self, key: &str) -> Option<&'n str> {
        self.labels().entry(key).map(|label| label.node.str().unwrap_or_default())
    }

    /// The cluster that its labels give it to. Early labels name no namespace.
    pub fn owner(&self, default_namespace: &'n str) -> Option<Tenant<'n>> {
        let label = |key| self.labels().get(key).str();
        let is_free = ["sip.airshipit.org/scheduled", "sip.airshipit.org/sip-scheduled"]
            .into_iter()
            .any(|key| label(key) == Some("false"));
        let early = label("sip.airshipit.org/workload-cluster").filter(|_| !is_free);
        let (namespace, name) = match label("sip.airshipit.org/cluster-name").or(early) {
            Some(name) => (label("sip.airshipit.org/cluster-namespace").unwrap_or(default_namespace), name),
            None => label("sip.airshipit.org/cluster")?.split_once('_')?,
        };
        Some(Tenant { namespace, name })
    }

    /// The role that it was claimed for.
    pub fn claimed_role(&self) -> Option<Role> {
        role(self.label("sip.airshipit.org/node-type")?)
    }

    /// The role that a label such as `vino.airshipit.org/flavor` suggests.
    pub fn flavor(&self) -> Option<Role> {
        self.labels()
            .entries()
            .iter()
            .filter(|label| label.key.ends_with("flavor"))
            .find_map(|label| role(label.node.str()?))
    }

    /// Why Cluster API would not take it. A manifest that is yet to be applied has no state.
    pub fn obstacle(&self) -> Option<&'static str> {
        let has = |path| !self.object.at(path).is_blank();
        let is_annotated = |key| self.object.at("metadata.annotations").entry(key).is_some();
        let state = self.object.at("status.provisioning.state");
        let obstacles = [
            (has("metadata.deletionTimestamp"), "it is being deleted"),
            (has("status.errorMessage"), "it reports an error"),
            (is_annotated("baremetalhost.metal3.io/paused"), "it is paused"),
            (
                is_annotated("capm3.metal3.io/unhealthy") || is_annotated("capi.metal3.io/unhealthy"),
                "it is marked unhealthy",
            ),
            (!state.is_blank() && !state.is("ready") && !state.is("available"), "its state is not `available`"),
        ];
        obstacles.into_iter().find_map(|(applies, cause)| applies.then_some(cause))
    }

    /// Whether it runs something already.
    pub fn is_in_use(&self) -> bool {
        let state = self.object.at("status.provisioning.state");
        !self.object.at("spec.consumerRef").is_blank()
            || self.object.at("spec.externallyProvisioned").is_true()
            || ["provisioning", "provisioned", "externally provisioned"].iter().any(|running| state.is(running))
    }
}

/// A few of their names, for a message.
pub fn listed(machines: &[&Machine]) -> String {
    names(machines.iter().map(|machine| quoted(machine.name)))
}
