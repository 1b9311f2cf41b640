//! Making and reading property values without spelling out the `oneof`.

use std::collections::BTreeMap;

use crate::v1::{Value, ValueList, ValueMap, value::Kind};

impl Value {
    /// The null value. In a merge patch it removes a property.
    pub const NULL: Self = Self { kind: None };

    /// A reference to the entity with this id.
    pub fn entity(id: u64) -> Self {
        Kind::Entity(id).into()
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        self.kind.is_none()
    }

    /// The bool, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        match self.kind {
            Some(Kind::Bool(value)) => Some(value),
            _ => None,
        }
    }

    /// The integer, if this is one. A float is not, even if it is whole.
    pub fn as_i64(&self) -> Option<i64> {
        match self.kind {
            Some(Kind::Int(value)) => Some(value),
            _ => None,
        }
    }

    /// The number, if this is a float or an integer. An integer beyond 2^53 is rounded.
    pub fn as_f64(&self) -> Option<f64> {
        match self.kind {
            Some(Kind::Float(value)) => Some(value),
            Some(Kind::Int(value)) => Some(value as f64),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Some(Kind::String(value)) => Some(value),
            _ => None,
        }
    }

    /// The bytes, if this is bytes.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match &self.kind {
            Some(Kind::Bytes(value)) => Some(value),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        match &self.kind {
            Some(Kind::List(list)) => Some(&list.items),
            _ => None,
        }
    }

    /// The entries, if this is a map.
    pub fn as_map(&self) -> Option<&BTreeMap<String, Value>> {
        match &self.kind {
            Some(Kind::Map(map)) => Some(&map.entries),
            _ => None,
        }
    }

    /// The id, if this is a reference to an entity.
    pub fn as_entity(&self) -> Option<u64> {
        match self.kind {
            Some(Kind::Entity(id)) => Some(id),
            _ => None,
        }
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind: Some(kind) }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Kind::Bool(value).into()
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Kind::Int(value).into()
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Kind::Float(value).into()
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        value.to_owned().into()
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Kind::String(value).into()
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        Kind::List(ValueList { items }).into()
    }
}

impl From<BTreeMap<String, Value>> for Value {
    fn from(entries: BTreeMap<String, Value>) -> Self {
        Kind::Map(ValueMap { entries }).into()
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    #[test]
    fn a_value_reads_back_as_what_it_was_made_from() {
        assert_eq!(Value::from(true).as_bool(), Some(true));
        assert_eq!(Value::from(-3).as_i64(), Some(-3));
        assert_eq!(Value::from(0.5).as_f64(), Some(0.5));
        assert_eq!(Value::from("axe").as_str(), Some("axe"));
        assert_eq!(Value::from(Kind::Bytes(vec![1])).as_bytes(), Some(&[1][..]));
        assert_eq!(Value::entity(7).as_entity(), Some(7));
        assert_eq!(Value::from(vec![Value::NULL]).as_list(), Some(&[Value::NULL][..]));
        let entries = BTreeMap::from([("hand".to_owned(), Value::entity(7))]);
        assert_eq!(Value::from(entries.clone()).as_map(), Some(&entries));
    }

    #[test]
    fn an_integer_is_a_number_but_no_other_kinds_mix() {
        assert_eq!(Value::from(2).as_f64(), Some(2.0));
        assert_eq!(Value::from(2.0).as_i64(), None);
        assert_eq!(Value::from(2).as_entity(), None);
        assert_eq!(Value::entity(2).as_i64(), None);
        assert_eq!(Value::NULL.as_bool(), None);
    }

    #[test]
    fn empty_values_do_not_become_null_on_the_wire() {
        for value in [false.into(), 0.into(), "".into(), Value::from(Vec::new())] {
            assert!(!Value::decode(value.encode_to_vec().as_slice()).unwrap().is_null());
        }
        assert!(Value::decode(&[][..]).unwrap().is_null());
    }
}
