//! The filters that make a value pay for its size.

use std::sync::Arc;

use minijinja::value::{Enumerator, Object, Tuple, ValueKind};
use minijinja::{Error, ErrorKind, State, Value, filters};

use crate::limits::{EXPRESSION_DEPTH, OUTPUT_BYTES};
use crate::templates::fault::OverLimit;

/// The name of [`weigh`] in a template.
pub const WHOLE: &str = "_weigh";
/// The name of [`weigh_text`] in a template.
pub const TEXT: &str = "_weigh_text";

const BYTES_PER_FUEL: usize = 64;

/// Pays for a value and all that it holds, and gives a copy of plain lists and mappings. The copy is not lazy and
/// cannot change, so no chain of iterators and no cycle can grow out of it.
pub fn weigh(state: &State, value: &Value) -> Result<Value, Error> {
    if state.fuel_levels().is_none() {
        return Ok(value.clone());
    }
    Scale { state, text_bytes: 0 }.copy(value, 0)
}

/// Indexing a text walks through it, while indexing a list does not.
pub fn weigh_text(state: &State, value: &Value) -> Result<Value, Error> {
    if value.as_str().is_some() { weigh(state, value) } else { Ok(value.clone()) }
}

/// minijinja's own `split` and `lines` make all their pieces before they are paid for.
pub fn split(state: &State, text: &Value, separator: Option<Arc<str>>, most: Option<i64>) -> Result<Value, Error> {
    let whole = text.as_str().unwrap_or_default();
    let pieces =
        separator.as_ref().map_or_else(|| whole.split_whitespace().count(), |mark| whole.split(&**mark).count());
    state.consume_fuel(pieces as u64)?;
    filters::split(text, separator, most)
}

pub fn lines(state: &State, text: &Value) -> Result<Value, Error> {
    state.consume_fuel(text.as_str().unwrap_or_default().lines().count() as u64)?;
    filters::lines(text)
}

struct Scale<'s, 'template, 'env> {
    state: &'s State<'template, 'env>,
    text_bytes: usize,
}

impl Scale<'_, '_, '_> {
    fn copy(&mut self, value: &Value, depth: usize) -> Result<Value, Error> {
        let record = value.downcast_object_ref::<Record>();
        let text_bytes = value.as_str().map_or(0, str::len);
        let bytes = record.map_or(text_bytes, |record| record.bytes);
        self.state.consume_fuel((usize::from(depth > 0) + bytes / BYTES_PER_FUEL) as u64)?;
        self.text_bytes += text_bytes;
        if self.text_bytes > OUTPUT_BYTES {
            return Err(Error::new(ErrorKind::InvalidOperation, "a value is too large").with_source(OverLimit));
        }
        if depth > EXPRESSION_DEPTH {
            return Err(Error::new(ErrorKind::InvalidOperation, "a value is nested too deeply").with_source(OverLimit));
        }
        match value.kind() {
            ValueKind::Map if record.is_none() => {
                let mut pair =
                    |key: Value| Ok((self.copy(&key, depth + 1)?, self.copy(&value.get_item(&key)?, depth + 1)?));
                let pairs: Result<Vec<_>, Error> = value.try_iter()?.checked().map(|key| pair(key?)).collect();
                Ok(Value::from_pairs(pairs?))
            }
            ValueKind::Seq | ValueKind::Iterable => {
                let items = value.try_iter()?.checked().map(|item| self.copy(&item?, depth + 1));
                let items = items.collect::<Result<Vec<_>, _>>()?;
                Ok(match value.get_attr("grouper") {
                    Ok(grouper) if !grouper.is_undefined() => Value::from_object(Group(items)),
                    _ if value.is_tuple() => Tuple::new(items).into(),
                    _ => items.into(),
                })
            }
            _ => Ok(value.clone()),
        }
    }
}

/// The copy of an item that `groupby` gave: a pair that also has attributes.
#[derive(Debug)]
struct Group(Vec<Value>);

impl Object for Group {
    fn repr(self: &Arc<Self>) -> minijinja::value::ObjectRepr {
        minijinja::value::ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let index = key.as_usize().or_else(|| ["grouper", "list"].iter().position(|name| key.as_str() == Some(name)));
        self.0.get(index?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.0.len())
    }
}

/// A mapping that the engine made. It knows its size, so it is weighed without being copied.
#[derive(Debug)]
pub struct Record {
    fields: Box<[(&'static str, Value)]>,
    bytes: usize,
}

impl Record {
    pub fn of(fields: impl Into<Box<[(&'static str, Value)]>>) -> Value {
        let fields = fields.into();
        let bytes = fields.iter().map(|(_, value)| size(value)).sum();
        Value::from_object(Self { fields, bytes })
    }

    pub fn field_names(&self) -> Vec<&'static str> {
        self.fields.iter().map(|(name, _)| *name).collect()
    }
}

fn size(value: &Value) -> usize {
    const BYTES_PER_VALUE: usize = 8;
    let held = match value.as_object() {
        Some(object) => object.try_iter_pairs().into_iter().flatten().map(|(key, item)| size(&key) + size(&item)).sum(),
        None => value.as_str().map_or(0, str::len),
    };
    BYTES_PER_VALUE + held
}

impl Object for Record {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        self.fields.iter().find(|(name, _)| *name == key).map(|(_, value)| value.clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.fields.iter().map(|(name, _)| Value::from(*name)).collect())
    }
}
