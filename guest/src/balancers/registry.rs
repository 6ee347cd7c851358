//! Turns the list of balancers into types, and decodes `cluster.balancer`: a `type`, and that type's own fields.

use super::Type;
use crate::findings::Findings;
use crate::findings::input::unknown_field;
use crate::syntax::path::Path;
use crate::syntax::{Node, Value};
use crate::words::{names, quoted};

/// Declares the list of balancers, as the enums `Type` and `Settings`.
macro_rules! balancers {
    ($($variant:ident($settings:ty) = $word:literal,)+) => {
        $crate::values::choice! {
            pub enum Type {
                $($variant = $word,)+
            }
        }

        impl Type {
            pub const ALL: &[Type] = &[$(Type::$variant),+];

            /// The balancer with all its defaults.
            fn bare(self) -> Settings {
                match self { $(Self::$variant => Settings::$variant(<$settings>::default()),)+ }
            }

            pub fn entry(self) -> $crate::model::Entry {
                self.bare().installer().entry()
            }

            pub fn rules(self) -> Option<&'static $crate::rules::RuleSet> {
                self.bare().installer().rules()
            }

            fn fields(self) -> &'static [&'static str] {
                match self { $(Self::$variant => <$settings>::FIELDS,)+ }
            }
        }

        /// The balancer's type, and that type's own fields.
        #[derive(Clone)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Balancer", tag = "type"))]
        #[allow(clippy::large_enum_variant, reason = "a cluster has only one")]
        pub enum Settings {
            $(#[cfg_attr(test, schemars(rename = $word))] $variant($settings),)+
        }

        impl Settings {
            fn installer(&self) -> &dyn installer::Installer {
                match self { $(Self::$variant(balancer) => balancer,)+ }
            }

            pub fn stated(&self) -> $crate::model::StatedBalancer<'_> {
                let kind = match self { $(Self::$variant(_) => $word,)+ };
                (kind, self.installer())
            }
        }

        /// The cluster's balancer. With none stated, nothing is installed.
        pub fn installer<'a>(cluster: &$crate::model::Cluster<'a>) -> &'a dyn installer::Installer {
            $(if let Some(balancer) = cluster.settings::<$settings>() {
                return balancer;
            })+
            external::UNSTATED
        }

        /// The fields of every type, so that one rule fits any cluster. Those of the cluster's own type have their values.
        pub fn view(cluster: &$crate::model::Cluster) -> $crate::document::View {
            use $crate::document::{Decode, View};
            let mut fields = View::Record(vec![("type", View::Value(cluster.balancer_type.into()))]);
            $(fields.complete(<$settings>::view(cluster.settings()));)+
            if let Some(tuning) = cluster.balancer.tuning(cluster) {
                fields.update(&tuning.to_json());
            }
            fields.update(&serde_json::json!({"localProxy": cluster.has_proxy_beside}));
            fields.update(&installer(cluster).in_force(cluster));
            fields
        }

        impl<'a> $crate::document::Decode<'a> for Settings {
            fn decode(
                node: &'a $crate::syntax::Node<'a>,
                path: $crate::syntax::path::Path,
                findings: &mut $crate::findings::Findings,
            ) -> Option<Self> {
                let (kind, fields) = registry::split(node, path, findings)?;
                match kind { $(Type::$variant => <$settings>::decode(&fields, path, findings).map(Self::$variant),)+ }
            }

            fn normalize(node: &$crate::syntax::Node, path: $crate::syntax::path::Path) -> serde_json::Value {
                use $crate::values::Scalar;
                let Some(kind) = node.get("type").str().and_then(Type::parse) else {
                    return $crate::document::without_secrets(node);
                };
                let mut normalize = match kind { $(Type::$variant => <$settings>::normalize(node, path),)+ };
                if let Some(fields) = normalize.as_object_mut() {
                    fields.shift_insert(0, "type".into(), kind.to_json());
                }
                normalize
            }
        }
    };
}
pub(super) use balancers;

/// The type, and the fields that are its own. Those of other types are reported as such.
pub(super) fn split<'a>(node: &'a Node<'a>, path: Path, findings: &mut Findings) -> Option<(Type, Node<'a>)> {
    use crate::document::Decode;

    crate::document::expect(node.is_map(), "a mapping such as `{type: haproxy}`", node, path, findings)?;
    let stated = node.get("type");
    let kind = if stated.is_blank() { None } else { Type::decode(stated, Path::Key(&path, "type"), findings) };
    let mut own = Vec::new();
    for entry in node.entries().iter().filter(|entry| entry.key != "type") {
        let owners: Vec<_> = Type::ALL.iter().filter(|other| other.fields().contains(&&*entry.key)).collect();
        match kind {
            Some(kind) if !owners.is_empty() && !owners.contains(&&kind) => {
                let message = format!("the {kind} balancer has no field {}", quoted(&entry.key));
                let hint = format!("Remove it, or change `type`: it belongs to {}.", names(owners));
                findings
                    .add(unknown_field::RULE.finding(Path::Key(&path, &entry.key), message, hint).span(entry.key_span));
            }
            None if owners.is_empty() && stated.is_blank() => unknown_field::report(entry, path, &["type"], findings),
            _ => own.push(entry.clone()),
        }
    }
    Some((kind?, Node { value: Value::Map(own), span: node.span }))
}
