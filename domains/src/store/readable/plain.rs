//! Data with no type: what lies between our structs and JSON, or a record's MessagePack.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A [`Line`](super::Line) holds neither `Single` nor `Bytes`: [`tags`](super::tags) spells them.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Plain {
    Null,
    Bool(bool),
    /// An `i64` or a `u64`.
    Int(i128),
    Single(f32),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Plain>),
    /// In the order written. A key comes once.
    Map(Vec<(String, Plain)>),
}

impl Plain {
    pub(super) fn map_of_one(key: impl Into<String>, value: Self) -> Self {
        Self::Map(vec![(key.into(), value)])
    }
}

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Int(value @ 0..) => serializer.serialize_u64(*value as u64),
            Self::Int(value) => serializer.serialize_i64(*value as i64),
            Self::Single(value) => serializer.serialize_f32(*value),
            Self::Float(value) => serializer.serialize_f64(*value),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(entries) => serializer.collect_map(entries.iter().map(|(k, v)| (k, v))),
        }
    }
}

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Anything)
    }
}

struct Anything;

macro_rules! visit {
    ($($method:ident($source:ty) => $variant:ident),*) => {$(
        fn $method<E>(self, value: $source) -> Result<Plain, E> {
            Ok(Plain::$variant(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Anything {
    type Value = Plain;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("plain data")
    }

    visit!(
        visit_bool(bool) => Bool, visit_i64(i64) => Int, visit_u64(u64) => Int,
        visit_f32(f32) => Single, visit_f64(f64) => Float, visit_str(&str) => Text,
        visit_bytes(&[u8]) => Bytes
    );

    fn visit_unit<E>(self) -> Result<Plain, E> {
        Ok(Plain::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Plain, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(Plain::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Plain, A::Error> {
        let mut entries = Vec::<(String, Plain)>::new();
        while let Some(entry) = access.next_entry()? {
            entries.push(entry);
        }
        let mut keys: Vec<_> = entries.iter().map(|(key, _)| key).collect();
        keys.sort_unstable();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(A::Error::custom(format!("the field {:?} comes twice", pair[0]))),
            None => Ok(Plain::Map(entries)),
        }
    }
}
