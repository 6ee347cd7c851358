//! `cluster.balancer`: a `type`, and that type's own fields.

use crate::document::report_unknown;
use crate::findings::Findings;
use crate::rules::input::unknown_field;
use crate::syntax::path::Path;
use crate::syntax::{Node, Value};
use crate::words::{names, quoted};

/// Declares the list of balancers, as the enums `Type` and `Settings`.
macro_rules! balancers {
    ($($variant:ident($settings:ty) = $word:literal,)+) => {
        choice! {
            pub enum Type {
                $($variant = $word,)+
            }
        }

        impl Type {
            pub const ALL: &[Type] = &[$(Type::$variant),+];

            pub fn entry(self) -> Entry {
                match self { $(Self::$variant => <$settings>::default().entry(),)+ }
            }

            fn fields(self) -> &'static [&'static str] {
                match self { $(Self::$variant => <$settings>::FIELDS,)+ }
            }
        }

        /// The balancer's type, and that type's own fields.
        #[derive(Clone)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Balancer", tag = "type"))]
        pub enum Settings {
            $(#[cfg_attr(test, schemars(rename = $word))] $variant($settings),)+
        }

        impl Settings {
            pub fn balancer(&self) -> &dyn Balancer {
                match self { $(Self::$variant(balancer) => balancer,)+ }
            }

            pub fn kind(&self) -> Type {
                match self { $(Self::$variant(_) => Type::$variant,)+ }
            }
        }

        impl<'a> $crate::document::Decode<'a> for Settings {
            fn decode(
                node: &'a $crate::syntax::Node<'a>,
                path: $crate::syntax::path::Path,
                findings: &mut $crate::findings::Findings,
            ) -> Option<Self> {
                let (kind, fields) = settings::split(node, path, findings)?;
                match kind { $(Type::$variant => <$settings>::decode(&fields, path, findings).map(Self::$variant),)+ }
            }

            fn tidy(node: &$crate::syntax::Node, path: $crate::syntax::path::Path) -> serde_json::Value {
                use $crate::values::Scalar;
                let Some(kind) = node.get("type").str().and_then(Type::parse) else {
                    return $crate::document::without_secrets(node);
                };
                let mut tidy = match kind { $(Type::$variant => <$settings>::tidy(node, path),)+ };
                if let Some(fields) = tidy.as_object_mut() {
                    fields.shift_insert(0, "type".into(), kind.to_json());
                }
                tidy
            }
        }
    };
}
pub(super) use balancers;

use super::Type;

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
            None if owners.is_empty() && stated.is_blank() => report_unknown(entry, path, &["type"], findings),
            _ => own.push(entry.clone()),
        }
    }
    Some((kind?, Node { value: Value::Map(own), span: node.span }))
}
