//! A document's values as the user's rules see them.

use serde_json::Value as Json;

/// Unlike JSON, it tells a record, whose fields are known even if they are not stated, from a mapping.
#[derive(Clone)]
pub enum View {
    Value(Json),
    Record(Vec<(&'static str, View)>),
}

impl View {
    pub const NOTHING: Self = Self::Value(Json::Null);

    pub fn into_json(self) -> Json {
        match self {
            Self::Value(value) => value,
            Self::Record(fields) => fields.into_iter().map(|(name, field)| (name, field.into_json())).collect(),
        }
    }

    /// Adds another's fields, and its values where this has none.
    pub fn complete(&mut self, other: Self) {
        match (self, other) {
            (Self::Record(fields), Self::Record(others)) => {
                for (name, other) in others {
                    match fields.iter_mut().find(|(own, _)| *own == name) {
                        Some((_, field)) => field.complete(other),
                        None => fields.push((name, other)),
                    }
                }
            }
            (empty @ Self::Value(Json::Null), other) => *empty = other,
            _ => {}
        }
    }

    /// Replaces the values that `values` has too.
    pub fn update(&mut self, values: &Json) {
        match self {
            _ if values.is_null() => {}
            Self::Record(fields) => fields.iter_mut().for_each(|(name, field)| field.update(&values[*name])),
            Self::Value(value) => *value = values.clone(),
        }
    }
}
