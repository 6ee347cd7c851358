//! Trees to typed fields. Unlike serde, this goes on after a fault, so that one pass reports them all.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json};

use super::View;
use crate::findings::input::{invalid_value, missing_field};
use crate::findings::{Finding, Findings};
use crate::order::IntoOrdered;
use crate::secrets::{self, passwords};
use crate::syntax::path::Path;
use crate::syntax::{Entry, Node, Span, Value};
use crate::values::{Scalar, Secret};
use crate::words::quoted;

pub trait Decode<'a>: Sized {
    /// The value, or `None` after reporting why there is none.
    fn decode(node: &'a Node<'a>, path: Path, findings: &mut Findings) -> Option<Self>;

    /// The value in its usual spelling and without secrets, for `import`. An invalid one stays as it was written.
    fn normalize(node: &Node, path: Path) -> Json;

    /// Nothing for a secret, or for a part in another program's format.
    fn view(_: Option<&Self>) -> View {
        View::NOTHING
    }

    /// A placeholder for an invalid item of a list, so that findings about later items have the right index.
    fn stand_in() -> Option<Self> {
        None
    }
}

pub fn invalid(node: &Node, path: Path, message: String, hint: impl Into<String>) -> Finding {
    invalid_value::RULE.finding(path, message, hint).span(node.span).invalidates(path)
}

/// Whether the node `is_right`, after reporting that it should be `expected` if not.
#[inline(always)]
pub fn expect(is_right: bool, expected: &str, node: &Node, path: Path, findings: &mut Findings) -> Option<()> {
    if !is_right {
        report_wrong_kind(expected, node, path, findings);
    }
    is_right.then_some(())
}

#[cold]
#[inline(never)]
fn report_wrong_kind(expected: &str, node: &Node, path: Path, findings: &mut Findings) {
    if findings.count_if_flooded(&invalid_value::RULE) {
        return;
    }
    let message = format!("`{path}` must be {expected}, but it is {}", node.kind());
    findings.add(invalid(node, path, message, format!("Write it as {expected}; check its indentation.")));
}

/// A blank value is no fault: it counts as left out.
#[inline(never)]
pub fn decode_field<'a, T: Decode<'a>>(entry: &'a Entry<'a>, parent: Path, findings: &mut Findings) -> Option<T> {
    if entry.node.is_blank() { None } else { T::decode(&entry.node, Path::Key(&parent, &entry.key), findings) }
}

/// Adds one field of a record, as `import` writes it.
#[inline(never)]
pub fn normalize_field(
    fields: &mut Map<String, Json>,
    record: &Node,
    path: Path,
    key: &str,
    normalize: fn(&Node, Path) -> Json,
) {
    if !record.get(key).is_blank() {
        fields.insert(key.into(), normalize(record.get(key), Path::Key(&path, key)));
    }
}

fn parse<T: Scalar>(text: &str, node: &Node, path: Path, findings: &mut Findings) -> Option<T> {
    let parsed = T::parse(text);
    if parsed.is_none() {
        report_invalid(text, T::hint, node, path, findings);
    }
    parsed
}

#[cold]
#[inline(never)]
fn report_invalid(text: &str, hint: fn(&str) -> String, node: &Node, path: Path, findings: &mut Findings) {
    if !findings.count_if_flooded(&invalid_value::RULE) {
        findings.add(invalid(node, path, format!("{} is not valid for `{path}`", quoted(text)), hint(text)));
    }
}

/// What `import` wrote in a password's place must not reach a config.
fn refuse_placeholder(text: &str, node: &Node, path: Path, findings: &mut Findings) -> Option<()> {
    if !Secret::has_placeholder(text) {
        return Some(());
    }
    let hint = format!("Put the secret in its place, or give the whole value with `--set '{path}=...'`.");
    let finding = missing_field::RULE.finding(path, format!("`{path}` still holds a placeholder for a secret"), hint);
    findings.add(finding.span(node.span).invalidates(path));
    None
}

fn without_passwords(text: &str, path: Path) -> Json {
    // The quotes of a path such as `templates["haproxy.cfg"]` could end the string that the password stood in.
    passwords::replace(text, &Secret::placeholder(path).replace('"', "")).into()
}

/// A tree without the fields that may hold secrets.
pub fn without_secrets(node: &Node) -> Json {
    match &node.value {
        Value::List(items) => items.iter().map(without_secrets).collect(),
        Value::Map(entries) => {
            let public = entries.iter().filter(|entry| !secrets::is_secret_key(&entry.key));
            public.map(|entry| (&*entry.key, without_secrets(&entry.node))).collect()
        }
        Value::Plain(text) | Value::Quoted(text)
            if secrets::scrub(text).contains(secrets::MASK) || passwords::any_in(text) =>
        {
            secrets::MASK.into()
        }
        _ => node.to_json(),
    }
}

impl<'a, T: Scalar> Decode<'a> for T {
    fn decode(node: &Node, path: Path, findings: &mut Findings) -> Option<Self> {
        expect(!node.is_map() && !node.is_list(), "a single value", node, path, findings)?;
        let text = node.str().unwrap_or_default();
        if T::MAY_HOLD_PASSWORD {
            refuse_placeholder(text, node, path, findings)?;
        }
        parse(text, node, path, findings)
    }

    fn normalize(node: &Node, path: Path) -> Json {
        let is_named_as_secret = matches!(path, Path::Key(_, key) if secrets::is_secret_key(key));
        match node.str().filter(|text| !secrets::is_private_key(text)).map(|text| (text, T::parse(text))) {
            Some((text, _)) if T::MAY_HOLD_PASSWORD && Secret::has_placeholder(text) => text.into(),
            // Only a host's label can have a secret's name here. Templates see such a label masked too.
            Some(_) if T::MAY_HOLD_PASSWORD && is_named_as_secret => secrets::MASK.into(),
            Some((text, Some(_))) if T::MAY_HOLD_PASSWORD => without_passwords(text, path),
            Some((_, Some(value))) => value.to_json(),
            _ => without_secrets(node),
        }
    }

    fn view(value: Option<&Self>) -> View {
        let json = value.map(T::to_json).unwrap_or_default();
        View::Value(json.as_str().filter(|_| T::MAY_HOLD_PASSWORD).map(masked).unwrap_or(json))
    }
}

fn masked(text: &str) -> Json {
    if secrets::is_private_key(text) { secrets::MASK.into() } else { passwords::replace(text, secrets::MASK).into() }
}

/// A lone value counts as a list of one, and blank items are passed over.
impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    fn decode(node: &'a Node<'a>, path: Path, findings: &mut Findings) -> Option<Self> {
        expect(!node.is_map(), "a list", node, path, findings)?;
        let mut items = Vec::with_capacity(node.items().len());
        for (index, item) in node.one_or_more().iter().enumerate().filter(|(_, item)| !item.is_blank()) {
            let path = if node.is_list() { Path::Index(&path, index) } else { path };
            items.extend(T::decode(item, path, findings).or_else(T::stand_in));
        }
        Some(items)
    }

    fn normalize(node: &Node, path: Path) -> Json {
        let items = node.one_or_more().iter().filter(|item| !item.is_blank());
        items.enumerate().map(|(index, item)| T::normalize(item, Path::Index(&path, index))).collect()
    }

    fn view(items: Option<&Self>) -> View {
        View::Value(items.into_iter().flatten().map(|item| T::view(Some(item)).into_json()).collect())
    }
}

impl<'a, K: Scalar + Ord, V: Decode<'a>> Decode<'a> for BTreeMap<K, V> {
    fn decode(node: &'a Node<'a>, path: Path, findings: &mut Findings) -> Option<Self> {
        expect(node.is_map(), "a mapping", node, path, findings)?;
        let entries = node.entries().iter().filter_map(|entry| {
            let path = Path::Key(&path, &entry.key);
            let key = parse(entry.key.trim(), &Node::text("", entry.key_span), path, findings);
            key.zip(V::decode(&entry.node, path, findings))
        });
        Some(entries.into_map())
    }

    fn normalize(node: &Node, path: Path) -> Json {
        let entries = node.entries().iter();
        entries.map(|entry| (entry.key.trim(), V::normalize(&entry.node, Path::Key(&path, &entry.key)))).collect()
    }

    fn view(entries: Option<&Self>) -> View {
        let entry = |(key, value): (&K, &V)| {
            let key = key.to_json().as_str().unwrap_or_default().to_owned();
            let value =
                if secrets::is_secret_key(&key) { secrets::MASK.into() } else { V::view(Some(value)).into_json() };
            (key, value)
        };
        View::Value(entries.into_iter().flatten().map(entry).collect())
    }
}

impl<'a> Decode<'a> for Secret {
    fn decode(node: &Node, path: Path, findings: &mut Findings) -> Option<Self> {
        expect(!node.is_map() && !node.is_list(), "a single value", node, path, findings)?;
        let text = node.raw().unwrap_or_default();
        refuse_placeholder(text, node, path, findings)?;
        Some(Secret::new(text))
    }

    fn normalize(_: &Node, path: Path) -> Json {
        Secret::placeholder(path).into()
    }
}

/// A mapping's value that is a secret if its key sounds like one.
#[derive(Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct MaybeSecret(#[cfg_attr(test, schemars(extend("type" = ["string", "number", "boolean"])))] pub Secret);

impl<'a> Decode<'a> for MaybeSecret {
    fn decode(node: &'a Node<'a>, path: Path, findings: &mut Findings) -> Option<Self> {
        Secret::decode(node, path, findings).map(Self)
    }

    fn normalize(node: &Node, path: Path) -> Json {
        let is_secret = matches!(path, Path::Key(_, key) if secrets::is_secret_key(key)) && !node.is_blank();
        if is_secret { Secret::normalize(node, path) } else { Text::normalize(node, path) }
    }

    fn view(value: Option<&Self>) -> View {
        View::Value(value.map(|value| masked(value.0.reveal())).unwrap_or_default())
    }
}

fn is_in_document(path: Path) -> bool {
    match path {
        Path::Key(Path::Root, key) => matches!(key, "templates" | "policy"),
        Path::Key(parent, _) | Path::Index(parent, _) => is_in_document(*parent),
        Path::Root => false,
    }
}

/// Text that keeps its spaces and line ends.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline, with = "String"))]
pub struct Text<'a>(pub &'a str, pub Span);

impl<'a> Decode<'a> for Text<'a> {
    fn decode(node: &'a Node<'a>, path: Path, findings: &mut Findings) -> Option<Self> {
        expect(!node.is_map() && !node.is_list(), "text", node, path, findings)?;
        let text = node.raw().unwrap_or_default();
        // The text of a source file is skipped here. Its placeholders are reported when its own fields are decoded.
        if is_in_document(path) {
            refuse_placeholder(text, node, path, findings)?;
        }
        Some(Self(text, node.span))
    }

    fn normalize(node: &Node, path: Path) -> Json {
        without_passwords(node.raw().unwrap_or_default(), path)
    }
}

/// A part in another program's format, which a later stage reads.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct RawTree<'a>(#[cfg_attr(test, schemars(with = "Json"))] pub &'a Node<'a>);

impl RawTree<'_> {
    /// One that is given as text. In base64 is how Go's JSON writes bytes, such as a Secret's.
    pub fn text(text: &str) -> Cow<'_, str> {
        let decoded = BASE64_STANDARD.decode(text.trim()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        match decoded {
            Some(decoded) => decoded.trim_start_matches('\u{feff}').to_owned().into(),
            None => text.trim_start_matches('\u{feff}').into(),
        }
    }
}

impl<'a> Decode<'a> for RawTree<'a> {
    fn decode(node: &'a Node<'a>, _: Path, _: &mut Findings) -> Option<Self> {
        Some(Self(node))
    }

    fn normalize(node: &Node, _: Path) -> Json {
        let Some(text) = node.raw() else { return without_secrets(node) };
        match crate::syntax::parse(&Self::text(text), node.span, &mut Default::default()).as_deref() {
            Ok([document]) => without_secrets(document),
            // Secrets cannot be told from the rest of a text that does not parse.
            _ => secrets::MASK.into(),
        }
    }
}

/// Declares a mapping with known fields. Each is optional here; rules and defaults come later.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident $(<$life:lifetime>)? {
        $($(#[$field_meta:meta])* $key:literal $field:ident: $type:ty,)*
    }) => {
        #[derive(Clone, Default)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
        $(#[$meta])*
        pub struct $name $(<$life>)? {
            $($(#[$field_meta])* #[cfg_attr(test, schemars(rename = $key))] pub $field: Option<$type>,)*
        }

        impl $(<$life>)? $name $(<$life>)? {
            pub const FIELDS: &'static [&'static str] = &[$($key),*];
        }

        #[allow(unused_mut, unused_variables, reason = "a record may have no fields")]
        impl<'a> $crate::document::Decode<'a> for $name $(<$life>)? {
            fn decode(
                node: &'a $crate::syntax::Node<'a>,
                path: $crate::syntax::path::Path,
                findings: &mut $crate::findings::Findings,
            ) -> Option<Self> {
                $crate::document::expect(node.is_map(), "a mapping", node, path, findings)?;
                let mut record = Self::default();
                for entry in node.entries() {
                    match &*entry.key {
                        $($key => record.$field = $crate::document::decode_field(entry, path, findings),)*
                        // A place to keep YAML anchors.
                        key if key.starts_with("x-") => {}
                        _ => $crate::findings::input::unknown_field::report(entry, path, Self::FIELDS, findings),
                    }
                }
                Some(record)
            }

            fn normalize(node: &$crate::syntax::Node, path: $crate::syntax::path::Path) -> serde_json::Value {
                let mut fields = serde_json::Map::new();
                $($crate::document::normalize_field(&mut fields, node, path, $key, <$type as $crate::document::Decode<'a>>::normalize);)*
                fields.into()
            }

            fn view(record: Option<&Self>) -> $crate::document::View {
                $crate::document::View::Record(vec![
                    $(($key, <$type as $crate::document::Decode<'a>>::view(record.and_then(|record| record.$field.as_ref()))),)*
                ])
            }

            fn stand_in() -> Option<Self> {
                Some(Self::default())
            }
        }
    };
}
pub(crate) use record;
