//! What has become of the objects in a cluster or at a provider.

use super::Proof;
use crate::state::Action;
use crate::state::installed::OwnedObject;

impl Proof<'_> {
    pub(super) fn is_deleted(&self, old: &OwnedObject) -> bool {
        self.done_to_objects.iter().any(|action| match action {
            Action::Delete { objects, .. } => objects.contains(&old.object),
            Action::HttpRequest { method, url, .. } => method == "DELETE" && old.url.as_ref() == Some(url),
            _ => false,
        })
    }

    /// One that no artifact makes needs no applying.
    pub(super) fn is_applied(&self, new: &OwnedObject) -> bool {
        let (subject, Some(version)) = (self.facts.subject, &new.sha256) else { return true };
        let makes_it = |id: &str| subject.artifacts.iter().any(|file| file.id == id && file.sha256 == *version);
        subject.from.objects.iter().any(|old| old.sha256 == new.sha256)
            || self
                .done_to_objects
                .iter()
                .any(|action| matches!(action, Action::Apply { artifact } if makes_it(artifact)))
    }
}
