//! Reading and making the values that Atlas and a world have in common.

use std::collections::BTreeMap;

use demesne_domains::{Value, limits};

pub(super) type Map = BTreeMap<String, Value>;

/// The key under which Atlas refers to an entity.
pub(super) const EID: &str = "$eid";

/// The entry `key` of a map.
pub(super) fn field<'a>(map: &'a Value, key: &str) -> Option<&'a Value> {
    map.as_map()?.get(key)
}

pub(super) fn map_of<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

/// A list of exactly `N` finite numbers.
pub(super) fn numbers<const N: usize>(list: &Value) -> Option<[f64; N]> {
    let numbers = list.as_list()?.iter().map(|it| it.as_f64().filter(|it| it.is_finite()));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A computed number, without the digits that only rounding made.
pub(super) fn tidy(number: f64) -> Value {
    Value::Float((number * 1e4).round() / 1e4 + 0.0)
}

pub(super) fn tidy_list<const N: usize>(numbers: [f64; N]) -> Value {
    numbers.map(tidy).into()
}

/// Atlas has no bools: any number but 0 is true.
pub(super) fn truth(value: &Value) -> Option<bool> {
    value.as_bool().or(value.as_f64().map(|number| number != 0.0))
}

/// An id or a type's name: text, a whole number, a reference, or the first of a list of those.
pub(super) fn id_in(value: &Value) -> Option<String> {
    match value {
        Value::String(id) => Some(id.trim().to_owned()).filter(|id| !id.is_empty()),
        Value::Int(id) => Some(id.to_string()),
        Value::List(items) => id_in(items.first()?),
        _ => id_in(field(value, EID)?),
    }
}

/// Text that a world accepts as the name of a type, a property or a slot, with room for a prefix.
pub(super) fn plain_name(text: &str) -> String {
    let name: String = text.trim().chars().map(|c| if c.is_control() { '_' } else { c }).collect();
    let name = name[..name.floor_char_boundary(limits::NAME_BYTES - 16)].trim();
    if name.is_empty() { "unnamed" } else { name }.to_owned()
}

/// Whether a property in a world folder can hold `value`.
pub(super) fn fits(value: &Value) -> bool {
    size(value, 0).is_some_and(|bytes| bytes <= limits::VALUE_BYTES)
}

/// Its bytes as a world counts them, if a world folder can hold such a value.
pub(super) fn size(value: &Value, depth: usize) -> Option<usize> {
    let inner: usize = match value {
        Value::Float(number) if !number.is_finite() => return None,
        Value::List(_) | Value::Map(_) if depth == limits::VALUE_DEPTH => return None,
        Value::String(text) => text.len(),
        Value::List(items) => items.iter().map(|it| size(it, depth + 1)).sum::<Option<_>>()?,
        Value::Map(entries) => (entries.iter())
            .map(|(key, item)| Some(key.len() + size(item, depth + 1)?))
            .sum::<Option<_>>()?,
        _ => 0,
    };
    Some(inner + 8)
}
