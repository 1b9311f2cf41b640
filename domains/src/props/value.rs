//! What a property can hold.

use std::collections::BTreeMap;

use demesne_physics::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::{EntityId, Error, limits};

/// The value of a property. The short serde names are part of the save format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// Nothing. In a patch, it removes.
    #[default]
    #[serde(rename = "n")]
    Null,
    /// True or false.
    #[serde(rename = "b")]
    Bool(bool),
    /// A whole number. It is accepted wherever a float is.
    #[serde(rename = "i")]
    Int(i64),
    /// A finite number.
    #[serde(rename = "f")]
    Float(f64),
    /// Text.
    #[serde(rename = "s")]
    String(String),
    /// Bytes.
    #[serde(rename = "y", with = "serde_bytes")]
    Bytes(Vec<u8>),
    /// Values in order.
    #[serde(rename = "l")]
    List(Vec<Value>),
    /// Values by name.
    #[serde(rename = "m")]
    Map(BTreeMap<String, Value>),
    /// A reference to an entity, which may since have gone.
    #[serde(rename = "e")]
    Entity(EntityId),
}

impl Value {
    /// A map of these entries.
    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// The bool, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The whole number, if it is one.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    /// The number, whether it is an integer or a float.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(*value as f64),
            Self::Float(value) => Some(*value),
            _ => None,
        }
    }

    /// The text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(value) = self { Some(value) } else { None }
    }

    /// The items, if it is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The entries, if it is a map.
    pub fn as_map(&self) -> Option<&BTreeMap<String, Value>> {
        if let Self::Map(entries) = self { Some(entries) } else { None }
    }

    /// The id, if it is an entity reference.
    pub fn as_entity(&self) -> Option<EntityId> {
        if let Self::Entity(id) = self { Some(*id) } else { None }
    }

    /// The value under `key`, if it is a map that has one.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// The vector, if it is a list of three numbers.
    pub fn as_vec3(&self) -> Option<Vec3> {
        self.as_floats().map(Vec3::from_array)
    }

    pub(crate) fn as_floats<const N: usize>(&self) -> Option<[f32; N]> {
        let items: &[Value; N] = self.as_list()?.try_into().ok()?;
        let mut floats = [0.0; N];
        for (float, item) in floats.iter_mut().zip(items) {
            *float = item.as_f64()? as f32;
        }
        Some(floats)
    }

    /// What it is, as a message would say it.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a bool",
            Self::Int(_) | Self::Float(_) => "a number",
            Self::String(_) => "a string",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Entity(_) => "an entity reference",
        }
    }

    /// Its size in bytes, or the reason why a world cannot hold it.
    pub(crate) fn measure(&self) -> Result<usize, Error> {
        let mut bytes = 0;
        self.measure_into(&mut bytes, 0)?;
        Ok(bytes)
    }

    fn measure_into(&self, bytes: &mut usize, depth: usize) -> Result<(), Error> {
        *bytes += 8;
        match self {
            Self::Float(value) if !value.is_finite() => {
                return Err(Error::invalid(format!("{value} is not a finite number")));
            }
            Self::List(_) | Self::Map(_) if depth == limits::VALUE_DEPTH => {
                return Err(Error::limit("the value's depth", limits::VALUE_DEPTH, "levels"));
            }
            Self::String(text) => *bytes += text.len(),
            Self::Bytes(data) => *bytes += data.len(),
            Self::List(items) => {
                items.iter().try_for_each(|item| item.measure_into(bytes, depth + 1))?;
            }
            Self::Map(entries) => {
                for (key, item) in entries {
                    *bytes += key.len();
                    item.measure_into(bytes, depth + 1)?;
                }
            }
            _ => {}
        }
        if *bytes > limits::VALUE_BYTES {
            return Err(Error::limit("the value's size", limits::VALUE_BYTES, "bytes"));
        }
        Ok(())
    }

    /// Applies `self` to `base` as a merge patch (RFC 7386). `None` means removed.
    pub(crate) fn merged_over(self, base: Option<&Value>) -> Option<Value> {
        match self {
            Self::Null => None,
            Self::Map(patch) => {
                let mut entries = base.and_then(Value::as_map).cloned().unwrap_or_default();
                for (key, item) in patch {
                    let old = entries.remove(&key);
                    entries.extend(item.merged_over(old.as_ref()).map(|new| (key, new)));
                }
                Some(Self::Map(entries))
            }
            other => Some(other),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(
    bool => Bool, i32 => Int, i64 => Int, f64 => Float, &str => String,
    String => String, Vec<Value> => List, BTreeMap<String, Value> => Map, EntityId => Entity
);

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<f32> for Value {
    /// Widens by way of the shortest decimal, so that 0.6 reads back as 0.6 and not as 0.60000002.
    fn from(value: f32) -> Self {
        let decimal = value.to_string().parse::<f64>().ok();
        Self::Float(decimal.filter(|&decimal| decimal as f32 == value).unwrap_or(value.into()))
    }
}

impl From<Vec3> for Value {
    fn from(vector: Vec3) -> Self {
        vector.to_array().into()
    }
}

impl From<Quat> for Value {
    fn from(rotation: Quat) -> Self {
        rotation.to_array().into()
    }
}
