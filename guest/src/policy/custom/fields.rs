//! What a rule sees: the values that templates see, and every other field of the document but the secrets.

use minijinja::Value;
use minijinja::value::Serde;

use crate::balancers;
use crate::document::{self, Decode, View};
use crate::model::Cluster;
use crate::secrets::{MASK, passwords};
use crate::templates::context;
use crate::templates::sandbox::Record;

pub fn cluster(cluster: &Cluster) -> Value {
    let mut stated = document::Cluster::view(Some(cluster.stated));
    stated.complete(View::Record(vec![("balancer", balancers::view(cluster))]));
    completed(&context::cluster(cluster), stated)
}

/// Each override's name, and its text without passwords.
pub fn templates(cluster: &Cluster) -> Value {
    let overrides = cluster.document.templates.iter().flatten();
    Value::from_pairs(overrides.map(|(name, text)| (name.clone(), Value::from(passwords::replace(text.0, MASK)))))
}

/// One value for each of [`Cluster::present`]. `texts` are the rules': the other fields cost time on a large cluster, so
/// they are added only if one of their names is there.
pub fn hosts<'t>(cluster: &Cluster, mut texts: impl Iterator<Item = &'t str>) -> Vec<Value> {
    let hosts = context::hosts(cluster);
    let is_missing =
        |field: &&&str| hosts.first().is_some_and(|host| host.get_attr(field).is_ok_and(|it| it.is_undefined()));
    let others: Vec<_> = document::Host::FIELDS.iter().filter(is_missing).collect();
    if !texts.any(|text| others.iter().any(|field| text.contains(**field))) {
        return hosts;
    }
    hosts
        .iter()
        .zip(cluster.present())
        .map(|(known, host)| completed(known, document::Host::view(Some(host.stated))))
        .collect()
}

fn completed(known: &Value, stated: View) -> Value {
    let stated = match stated {
        View::Value(value) => return if known.is_undefined() { Serde(&value).into() } else { known.clone() },
        View::Record(fields) => fields,
    };
    let field = |name| known.get_attr(name).unwrap_or_default();
    let mut names = known.downcast_object_ref().map(Record::field_names).unwrap_or_default();
    names.retain(|name| stated.iter().all(|(other, _)| other != name));
    let stated = stated.into_iter().map(|(name, view)| (name, completed(&field(name), view)));
    Record::of(stated.chain(names.into_iter().map(|name| (name, field(name)))).collect::<Vec<_>>())
}
