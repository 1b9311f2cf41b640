//! Spells what JSON lacks as an object of one key, such as `{"$entity": "12"}`. A real key that
//! starts with `$` gets another in front, so no map is ever taken for one of these.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

use super::{LineError, Plain};
use crate::Value;

pub(super) const ENTITY: &str = "$entity";
const BYTES: &str = "$bytes";
const INT: &str = "$int";
const SINGLE: &str = "$f32";

/// A reader that holds every number as a double keeps integers up to this.
pub(super) const EXACT: i128 = 1 << 53;

/// Spells one level: the items of a list or a map must be spelt already.
pub(super) fn spell(plain: Plain) -> Plain {
    match plain {
        Plain::Int(int) if int.abs() > EXACT => {
            Plain::map_of_one(INT, Plain::Text(int.to_string()))
        }
        Plain::Single(single) => Plain::map_of_one(SINGLE, widen(single)),
        Plain::Bytes(bytes) => Plain::map_of_one(BYTES, Plain::Text(BASE64_STANDARD.encode(bytes))),
        Plain::Map(mut entries) => {
            for (key, _) in entries.iter_mut().filter(|(key, _)| key.starts_with('$')) {
                key.insert(0, '$');
            }
            Plain::Map(entries)
        }
        other => other,
    }
}

/// Undoes [`spell`].
pub(super) fn unspell(plain: Plain) -> Result<Plain, LineError> {
    let Plain::Map(mut entries) = plain else { return Ok(plain) };
    if let [(tag, value)] = &entries[..] {
        let read = match tag.as_str() {
            BYTES => Some(read_bytes(value)),
            INT => Some(
                (u64::deserialize(value.clone()).map(i128::from))
                    .or_else(|_| i64::deserialize(value.clone()).map(i128::from))
                    .map(Plain::Int),
            ),
            SINGLE => Some(f32::deserialize(value.clone()).map(Plain::Single)),
            _ => None,
        };
        if let Some(read) = read {
            return read.map_err(|error| error.within(tag));
        }
    }
    for (key, _) in entries.iter_mut().filter(|(key, _)| key.starts_with('$')) {
        if !key.starts_with("$$") {
            let cause = format!(
                "only {ENTITY} (in a property), {BYTES}, {INT} and {SINGLE} start with $, each \
                 alone in its object; for a key that really does, write $$"
            );
            return Err(LineError::new(cause).within(key));
        }
        key.remove(0);
    }
    Ok(Plain::Map(entries))
}

/// Spells every level. `None` if it holds a number that is not finite.
pub(super) fn spell_all(plain: Plain) -> Option<Plain> {
    Some(spell(match plain {
        Plain::Single(single) if !single.is_finite() => return None,
        Plain::Float(float) if !float.is_finite() => return None,
        Plain::List(items) => Plain::List(items.into_iter().map(spell_all).collect::<Option<_>>()?),
        Plain::Map(entries) => {
            let spelt = entries.into_iter().map(|(key, value)| Some((key, spell_all(value)?)));
            Plain::Map(spelt.collect::<Option<_>>()?)
        }
        other => other,
    }))
}

/// Undoes [`spell_all`].
pub(super) fn unspell_all(plain: Plain) -> Result<Plain, LineError> {
    Ok(match unspell(plain)? {
        Plain::List(items) => {
            let read = |(index, item)| unspell_all(item).map_err(|error| error.at(index));
            Plain::List(items.into_iter().enumerate().map(read).collect::<Result<_, _>>()?)
        }
        Plain::Map(entries) => {
            let read = |(key, value): (String, _)| match unspell_all(value) {
                Ok(value) => Ok((key, value)),
                Err(error) => Err(error.within(&key)),
            };
            Plain::Map(entries.into_iter().map(read).collect::<Result<_, _>>()?)
        }
        other => other,
    })
}

/// The shortest decimal that narrows to the same bits.
pub(super) fn widen(single: f32) -> Plain {
    Plain::Float(Value::from(single).as_f64().expect("a float is a number"))
}

fn read_bytes(value: &Plain) -> Result<Plain, LineError> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(value.clone())?);
    bytes.map(Plain::Bytes).map_err(|error| LineError::new(format!("bad base64: {error}")))
}
