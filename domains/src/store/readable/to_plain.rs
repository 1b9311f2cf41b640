//! Writes any of our types as plain data, so that a new op or field needs no code here.
//!
//! It differs from serde's usual JSON in that a `u64` is a decimal string, a variant's name is in
//! lower case, and a [`Value`](crate::Value) is as an admin writes it, not tagged as a save has it.

use serde::Serialize;
use serde::ser::{self, Serializer};

use super::{LineError, Plain, tags};

/// Serde's name for [`Value`](crate::Value).
pub(super) const VALUE: &str = "Value";

pub(super) struct ToPlain;

/// A list or a map that is being written, inside a variant if it has one.
pub(super) struct Parts<T> {
    variant: Option<&'static str>,
    parts: Vec<T>,
}

type Items = Parts<Plain>;
type Entries = Parts<(String, Plain)>;
type Written<T = Plain> = Result<T, LineError>;

macro_rules! simple {
    ($($method:ident($source:ty) => $variant:ident),*) => {$(
        fn $method(self, value: $source) -> Written {
            Ok(Plain::$variant(value.into()))
        }
    )*};
}

impl Serializer for ToPlain {
    type Ok = Plain;
    type Error = LineError;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type SerializeStructVariant = Entries;

    simple!(
        serialize_bool(bool) => Bool, serialize_i8(i8) => Int, serialize_i16(i16) => Int,
        serialize_i32(i32) => Int, serialize_i64(i64) => Int, serialize_u8(u8) => Int,
        serialize_u16(u16) => Int, serialize_u32(u32) => Int, serialize_f64(f64) => Float,
        serialize_char(char) => Text, serialize_str(&str) => Text
    );

    fn serialize_u64(self, value: u64) -> Written {
        Ok(Plain::Text(value.to_string()))
    }

    fn serialize_f32(self, value: f32) -> Written {
        Ok(tags::widen(value))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        Ok(tags::spell(Plain::Bytes(bytes.to_vec())))
    }

    fn serialize_none(self) -> Written {
        Ok(Plain::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        Ok(Plain::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written {
        Ok(Plain::Null)
    }

    fn serialize_unit_variant(self, name: &'static str, _: u32, variant: &'static str) -> Written {
        Ok(if name == VALUE { Plain::Null } else { Plain::Text(variant.to_ascii_lowercase()) })
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, it: &T) -> Written {
        it.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        let value = value.serialize(self)?;
        Ok(match (name, variant) {
            (VALUE, "e") => Plain::map_of_one(tags::ENTITY, value),
            (VALUE, "i" | "m") => tags::spell(value),
            (VALUE, _) => value,
            _ => inside(Some(variant), value),
        })
    }

    fn serialize_seq(self, _: Option<usize>) -> Written<Items> {
        Parts::of(None)
    }

    fn serialize_tuple(self, _: usize) -> Written<Items> {
        Parts::of(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Written<Items> {
        Parts::of(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Written<Items> {
        Parts::of(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Written<Entries> {
        Parts::of(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Written<Entries> {
        Parts::of(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Written<Entries> {
        Parts::of(Some(variant))
    }
}

impl<T> Parts<T> {
    fn of(variant: Option<&'static str>) -> Written<Self> {
        Ok(Self { variant, parts: Vec::new() })
    }
}

macro_rules! items {
    ($($kind:ident::$method:ident),*) => {$(
        impl ser::$kind for Items {
            type Ok = Plain;
            type Error = LineError;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Written<()> {
                self.parts.push(item.serialize(ToPlain)?);
                Ok(())
            }

            fn end(self) -> Written {
                Ok(inside(self.variant, Plain::List(self.parts)))
            }
        }
    )*};
}

items!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! fields {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Entries {
            type Ok = Plain;
            type Error = LineError;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Written<()> {
                self.parts.push((name.to_owned(), value.serialize(ToPlain)?));
                Ok(())
            }

            fn end(self) -> Written {
                Ok(inside(self.variant, Plain::Map(self.parts)))
            }
        }
    )*};
}

fields!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Entries {
    type Ok = Plain;
    type Error = LineError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written<()> {
        let key = match key.serialize(ToPlain)? {
            Plain::Text(key) => key,
            Plain::Int(key) => key.to_string(),
            _ => return Err(LineError::new("a key is neither text nor a whole number")),
        };
        self.parts.push((key, Plain::Null));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
        self.parts.last_mut().expect("serde gives the key first").1 = value.serialize(ToPlain)?;
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Plain::Map(self.parts))
    }
}

fn inside(variant: Option<&str>, value: Plain) -> Plain {
    match variant {
        Some(variant) => Plain::map_of_one(variant.to_ascii_lowercase(), value),
        None => value,
    }
}
