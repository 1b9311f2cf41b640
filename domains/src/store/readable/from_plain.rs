//! Reads what [`to_plain`](super::to_plain) writes. An error gathers the path to its field on the
//! way out. A whole number may be spelt `12`, `12.0` or `"12"`, and a float as a whole number.

use std::iter::Enumerate;
use std::vec::IntoIter;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde::forward_to_deserialize_any;

use super::to_plain::VALUE;
use super::{LineError, Plain, tags};

type Read<T> = Result<T, LineError>;

macro_rules! whole_numbers {
    ($($method:ident: $target:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            self.whole_number(<$target>::MIN.into(), <$target>::MAX.into())?.deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Plain {
    type Error = LineError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self {
            Self::Null => visitor.visit_unit(),
            Self::Bool(value) => visitor.visit_bool(value),
            Self::Int(value @ 0..) => visitor.visit_u64(value as u64),
            Self::Int(value) => visitor.visit_i64(value as i64),
            Self::Single(value) => visitor.visit_f32(value),
            Self::Float(value) => visitor.visit_f64(value),
            Self::Text(text) => visitor.visit_string(text),
            Self::Bytes(bytes) => visitor.visit_byte_buf(bytes),
            Self::List(items) => visitor.visit_seq(Items(items.into_iter().enumerate())),
            Self::Map(entries) => visitor.visit_map(Entries(entries.into_iter(), None)),
        }
    }

    whole_numbers!(
        deserialize_i8: i8, deserialize_i16: i16, deserialize_i32: i32, deserialize_i64: i64,
        deserialize_u8: u8, deserialize_u16: u16, deserialize_u32: u32, deserialize_u64: u64
    );

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self {
            Self::Int(value) => visitor.visit_f32(value as f32),
            Self::Float(value) if (value as f32).is_finite() => visitor.visit_f32(value as f32),
            other => Err(other.is_not("a number that 32 bits hold")),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match tags::unspell(self)? {
            Self::Bytes(bytes) => visitor.visit_byte_buf(bytes),
            other => Err(other.is_not(r#"bytes, such as {"$bytes": "AQID"}"#)),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self == Self::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Read<V::Value> {
        match &self {
            Self::List(items) if items.len() == length => self.deserialize_any(visitor),
            other => Err(other.is_not(&format!("a list of {length}"))),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let Self::Map(entries) = &self else { return Err(self.is_not("an object")) };
        if let Some((unknown, _)) = entries.iter().find(|(key, _)| !fields.contains(&&**key)) {
            let cause = format!("there is no such field; there are: {}", fields.join(", "));
            return Err(LineError::new(cause).within(unknown));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        if name == VALUE {
            return visitor.visit_enum(self.into_value_variant()?);
        }
        let expected = || format!("one of {}", variants.join(", ").to_ascii_lowercase());
        let (given, content) = match self {
            Self::Text(given) => (given, Self::Null),
            Self::Map(mut entries) if entries.len() == 1 => entries.remove(0),
            other => return Err(other.is_not(&expected())),
        };
        let Some(variant) = variants.iter().find(|it| it.eq_ignore_ascii_case(&given)) else {
            return Err(Self::Text(given).is_not(&expected()));
        };
        visitor.visit_enum(Variant(variant, content)).map_err(|error| error.within(&given))
    }

    forward_to_deserialize_any! {
        bool f64 char str string unit unit_struct seq map identifier ignored_any
    }
}

impl Plain {
    fn whole_number(self, least: i128, most: i128) -> Read<Self> {
        let number = match &self {
            Self::Int(value) => Some(*value),
            Self::Text(text) => text.trim().parse().ok(),
            // A larger float has been rounded by whatever wrote it.
            Self::Float(value) if value.fract() == 0.0 && value.abs() < tags::EXACT as f64 => {
                Some(*value as i128)
            }
            _ => None,
        };
        match number {
            Some(number) if (least..=most).contains(&number) => Ok(Self::Int(number)),
            _ => Err(self.is_not(&format!("a whole number from {least} to {most}"))),
        }
    }

    fn into_value_variant(self) -> Read<Variant> {
        if let Self::Map(entries) = &self
            && let [(tag, id)] = &entries[..]
            && tag == tags::ENTITY
        {
            let id = id.clone().whole_number(0, u64::MAX.into());
            return Ok(Variant("e", id.map_err(|error| error.within(tag))?));
        }
        let content = tags::unspell(self)?;
        let variant = match content {
            Self::Null => "n",
            Self::Bool(_) => "b",
            Self::Int(_) => "i",
            Self::Single(_) | Self::Float(_) => "f",
            Self::Text(_) => "s",
            Self::Bytes(_) => "y",
            Self::List(_) => "l",
            Self::Map(_) => "m",
        };
        Ok(Variant(variant, content))
    }

    fn is_not(&self, expected: &str) -> LineError {
        let found = match self {
            Self::Null => "null".to_owned(),
            Self::Bool(value) => value.to_string(),
            Self::Int(value) => value.to_string(),
            Self::Single(value) => format!("{value:?}"),
            Self::Float(value) => format!("{value:?}"),
            Self::Text(text) => format!("the text {}", crate::error::Quoted(text)),
            Self::Bytes(_) => "bytes".to_owned(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => "an object".to_owned(),
        };
        LineError::new(format!("expected {expected}, and found {found}"))
    }
}

struct Items(Enumerate<IntoIter<Plain>>);

impl<'de> SeqAccess<'de> for Items {
    type Error = LineError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        let read = |(index, item)| seed.deserialize(item).map_err(|it: LineError| it.at(index));
        self.0.next().map(read).transpose()
    }
}

/// Those that are left, and the one whose key has been read.
struct Entries(IntoIter<(String, Plain)>, Option<(String, Plain)>);

impl<'de> MapAccess<'de> for Entries {
    type Error = LineError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.1 = self.0.next();
        self.1.as_ref().map(|(key, _)| seed.deserialize(Plain::Text(key.clone()))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Read<V::Value> {
        let (key, value) = self.1.take().expect("serde asks for the key first");
        seed.deserialize(value).map_err(|error| error.within(&key))
    }
}

struct Variant(&'static str, Plain);

impl<'de> EnumAccess<'de> for Variant {
    type Error = LineError;
    type Variant = Plain;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Read<(V::Value, Plain)> {
        Ok((seed.deserialize(IntoDeserializer::<LineError>::into_deserializer(self.0))?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Plain {
    type Error = LineError;

    fn unit_variant(self) -> Read<()> {
        if self == Self::Null { Ok(()) } else { Err(self.is_not("null")) }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Read<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_struct("", fields, visitor)
    }
}
