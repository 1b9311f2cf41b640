//! The world's values as Luau's, and back.

use std::collections::BTreeMap;
use std::ptr;

use demesne_domains::{Code, EntityId, Error, Value, Vec3, limits};
use mlua::{LightUserData, Lua, Table, Value as LuaValue, Vector};

use crate::machine::spend;

/// The greatest whole number below which a Luau number holds every other.
const EXACT: f64 = 9_007_199_254_740_992.0;
/// More parts than fit in one property.
const PARTS: usize = limits::VALUE_BYTES / 8;

/// An entity is its id and no object, so two of the same are equal and hash alike.
pub(crate) fn entity(id: EntityId) -> LuaValue {
    LuaValue::LightUserData(LightUserData(ptr::without_provenance_mut(id.0 as usize)))
}

pub(crate) fn id_of(value: &LuaValue) -> Option<EntityId> {
    let LuaValue::LightUserData(LightUserData(pointer)) = value else { return None };
    Some(EntityId(pointer.addr() as u64))
}

pub(crate) fn vector(Vec3 { x, y, z }: Vec3) -> LuaValue {
    LuaValue::Vector(Vector::new(x, y, z))
}

pub(crate) fn to_lua(lua: &Lua, value: &Value) -> mlua::Result<LuaValue> {
    spend(1);
    Ok(match value {
        Value::Null => LuaValue::Nil,
        Value::Bool(value) => LuaValue::Boolean(*value),
        Value::Int(number) => LuaValue::Number(*number as f64),
        Value::Float(number) => LuaValue::Number(*number),
        Value::String(text) => {
            spend(text.len() / 256);
            LuaValue::String(lua.create_string(text)?)
        }
        Value::Bytes(bytes) => LuaValue::Buffer(lua.create_buffer(bytes)?),
        Value::Entity(id) => entity(*id),
        Value::List(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            (items.iter().zip(1..))
                .try_for_each(|(it, at)| table.raw_seti(at, to_lua(lua, it)?))?;
            LuaValue::Table(table)
        }
        Value::Map(entries) => {
            let table = lua.create_table_with_capacity(0, entries.len())?;
            entries
                .iter()
                .try_for_each(|(key, it)| table.raw_set(key.as_str(), to_lua(lua, it)?))?;
            LuaValue::Table(table)
        }
    })
}

/// A whole number becomes an integer, a vector a list of three, and an empty table an empty map.
pub(crate) fn from_lua(value: &LuaValue) -> Result<Value, Error> {
    let mut parts = 0;
    let read = read(value, 0, &mut parts);
    spend(parts);
    read
}

fn read(value: &LuaValue, depth: usize, parts: &mut usize) -> Result<Value, Error> {
    *parts += 1;
    if *parts > PARTS || depth > limits::VALUE_DEPTH {
        return Err(invalid("the value is too large or too deep for a property, or holds itself"));
    }
    let mut sized = |bytes: usize| {
        *parts += bytes / 256;
        let is_small = bytes <= limits::VALUE_BYTES;
        is_small.then_some(()).ok_or_else(|| invalid("the value is over 64 KiB"))
    };
    Ok(match value {
        LuaValue::Nil => Value::Null,
        LuaValue::Boolean(value) => Value::Bool(*value),
        LuaValue::Integer(number) if (*number as f64).abs() <= EXACT => Value::Int(*number),
        LuaValue::Integer(number) => Value::Float(*number as f64),
        LuaValue::Number(number) if !number.is_finite() => {
            return Err(invalid("a number is not finite"));
        }
        LuaValue::Number(number) => Value::Float(*number),
        LuaValue::Vector(vector) => Vec3::new(vector.x(), vector.y(), vector.z()).into(),
        LuaValue::String(text) => {
            sized(text.as_bytes().len())?;
            (*text.to_str().map_err(|_| invalid("a text is not UTF-8"))?).into()
        }
        LuaValue::Buffer(buffer) => sized(buffer.len()).map(|()| Value::Bytes(buffer.to_vec()))?,
        LuaValue::Table(table) => read_table(table, depth, parts)?,
        other => id_of(other)
            .ok_or_else(|| invalid(format!("a {} cannot be kept in the world", other.type_name())))?
            .into(),
    })
}

fn read_table(table: &Table, depth: usize, parts: &mut usize) -> Result<Value, Error> {
    let mixed = || invalid("a table is either a list with no gaps, or has only names as keys");
    let (mut items, mut entries) = (BTreeMap::new(), BTreeMap::new());
    for pair in table.pairs::<LuaValue, LuaValue>() {
        let (key, item) = pair.map_err(|_| mixed())?;
        let item = read(&item, depth + 1, parts)?;
        match read(&key, limits::VALUE_DEPTH, parts) {
            Ok(Value::String(name)) => entries.insert(name, item),
            Ok(Value::Int(at)) => items.insert(at, item),
            _ => return Err(mixed()),
        };
    }
    match items.keys().copied().eq(1..=items.len() as i64) {
        _ if items.is_empty() => Ok(Value::Map(entries)),
        true if entries.is_empty() => Ok(Value::List(items.into_values().collect())),
        _ => Err(mixed()),
    }
}

/// The merge patch that turns `old` into `new`.
pub(crate) fn replacing(old: Option<&Value>, new: Value) -> Value {
    match (old, new) {
        (Some(Value::List(_)), Value::Map(new)) if new.is_empty() => Value::List(Vec::new()),
        (Some(Value::Map(old)), Value::Map(new)) => {
            let removed = old.keys().map(|key| (key.clone(), Value::Null));
            let written = new.into_iter().map(|(key, it)| (replacing(old.get(&key), it), key));
            Value::Map(removed.chain(written.map(|(it, key)| (key, it))).collect())
        }
        (_, new) => new,
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::Invalid, message)
}
