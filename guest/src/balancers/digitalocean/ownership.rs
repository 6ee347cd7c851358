//! Which of the account's balancers is this cluster's. Only the exact name together with the exact tag makes it so.

use super::listing::{Listed, Listing};
use super::settings::DigitalOcean;
use crate::document::Document;
use crate::model::Cluster;

pub enum Ownership<'a> {
    /// The document lacks the name or the tag.
    Unidentified,
    Unobserved,
    /// None matches, but the listing is incomplete for this reason.
    Unsure(String),
    Absent,
    /// None has the recorded id.
    Gone,
    /// Several have the name.
    Several(Vec<Listed<'a>>),
    /// It has the name or the id, but not the tag.
    Foreign(Listed<'a>),
    /// It has the tag, but the document's `field` is not what it has: `actual`.
    Changed {
        field: &'static str,
        actual: &'a str,
    },
    Ours(Listed<'a>),
}

impl DigitalOcean {
    pub fn ownership<'a>(&self, cluster: &Cluster<'a>) -> Ownership<'a> {
        self.ownership_in(cluster.document)
    }

    fn ownership_in<'a>(&self, document: &Document<'a>) -> Ownership<'a> {
        let (Some(name), Some(tag)) = (self.name.as_deref(), self.droplet_tag.as_deref()) else {
            return Ownership::Unidentified;
        };
        let Some(Listing { balancers, gap }) = Listing::of(document) else { return Ownership::Unobserved };
        let has_id = |listed: &Listed| self.id.as_ref().is_some_and(|id| id.eq_ignore_ascii_case(listed.id()));
        let mut matches: Vec<_> = balancers.iter().copied().filter(has_id).collect();
        if matches.is_empty() {
            matches.extend(balancers.iter().filter(|listed| listed.name() == name));
        }
        let changed = |field, actual| Ownership::Changed { field, actual };
        match (&matches[..], gap) {
            ([], Some(gap)) => Ownership::Unsure(gap),
            ([], None) if self.id.is_some() => Ownership::Gone,
            // The API ignores the case of tags, so this one would share the droplets.
            ([], None) => match balancers.iter().find(|listed| listed.tag().eq_ignore_ascii_case(tag)) {
                Some(renamed) => changed("name", renamed.name()),
                None => Ownership::Absent,
            },
            (&[one], _) if one.tag() != tag => Ownership::Foreign(one),
            (&[one], _) if one.name() != name => changed("name", one.name()),
            (&[one], _) if self.id.is_some() && !has_id(&one) => changed("id", one.id()),
            (&[one], _) if self.region.as_deref().is_some_and(|region| region != one.region()) => {
                changed("region", one.region())
            }
            (&[one], _) => Ownership::Ours(one),
            _ => Ownership::Several(matches),
        }
    }

    pub fn ours<'a>(&self, cluster: &Cluster<'a>) -> Option<Listed<'a>> {
        self.ours_in(cluster.document)
    }

    pub fn ours_in<'a>(&self, document: &Document<'a>) -> Option<Listed<'a>> {
        if let Ownership::Ours(ours) = self.ownership_in(document) { Some(ours) } else { None }
    }
}
