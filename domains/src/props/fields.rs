//! Reads the numbers, points and keyed maps that known properties are made of.

use std::ops::RangeInclusive;

use demesne_physics::{Aabb, MAX_COORDINATE, Quat, Vec3};

use crate::error::Quoted;
use crate::op::{check_pose, unit};
use crate::{Code, EntityId, Error, Value};

/// The entries of a map whose keys are known. Letter case does not matter in them, nor `_` for `-`.
pub(crate) struct Fields<'a>(Vec<(&'static str, &'a Value)>);

impl<'a> Fields<'a> {
    pub(crate) fn of(value: &'a Value, keys: &[&'static str]) -> Result<Self, Error> {
        let entries = value.as_map().ok_or_else(|| {
            expected("a map", value).with_hint(format!("its keys are {}", keys.join(", ")))
        })?;
        let mut fields = Self(Vec::new());
        for (written, value) in entries {
            let key = keys.iter().find(|key| is_key(written, key));
            let unknown = || Error::unknown(Code::Invalid, "key", written, keys.iter().copied());
            let key = *key.ok_or_else(unknown)?;
            if fields.has(key) {
                return Err(Error::invalid(format!("the key {key:?} is given twice")));
            }
            fields.0.push((key, value));
        }
        Ok(fields)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.iter().any(|&(known, _)| known == key)
    }

    /// What `read` makes of the value under `key`, if there is one. An error names the key.
    pub(crate) fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Value) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let found = self.0.iter().find(|&&(known, _)| known == key);
        found.map(|&(_, value)| read(value).map_err(|error| under(key, error))).transpose()
    }
}

pub(crate) fn is_key(written: &str, key: &str) -> bool {
    let fold = |byte: u8| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    written.trim().bytes().map(fold).eq(key.bytes())
}

/// What `read` makes of each entry of a map whose keys are the author's own.
pub(crate) fn each_entry<'a, T>(
    value: &'a Value,
    mut read: impl FnMut(&'a str, &'a Value) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let entries = value.as_map().ok_or_else(|| expected("a map", value))?;
    entries.iter().map(|(key, value)| read(key, value).map_err(|error| under(key, error))).collect()
}

/// Says which key's value `error` is about.
pub(crate) fn under(key: &str, mut error: Error) -> Error {
    error.message = format!("{}: {}", Quoted(key), error.message);
    error
}

pub(crate) fn expected(what: &str, value: &Value) -> Error {
    Error::invalid(format!("expected {what}, not {}", value.kind()))
}

pub(crate) fn text(value: &Value) -> Result<&str, Error> {
    value.as_str().ok_or_else(|| expected("a string", value))
}

/// The one of `choices` that `value` is, whatever its letter case.
pub(crate) fn word<'a>(
    what: &str,
    value: &Value,
    choices: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> Result<&'a str, Error> {
    let (word, choices) = (text(value)?, choices.into_iter());
    let found = choices.clone().find(|choice| choice.eq_ignore_ascii_case(word.trim()));
    found.ok_or_else(|| Error::unknown(Code::Invalid, what, word, choices))
}

pub(crate) fn number(value: &Value, range: RangeInclusive<f64>) -> Result<f64, Error> {
    let number = value.as_f64().ok_or_else(|| expected("a number", value))?;
    if range.contains(&number) {
        return Ok(number);
    }
    Err(Error::invalid(format!("{number:?} is not from {} to {}", range.start(), range.end())))
}

pub(crate) fn count(value: &Value, range: RangeInclusive<u64>) -> Result<u64, Error> {
    let number = number(value, *range.start() as f64..=*range.end() as f64)?;
    if number.fract() == 0.0 {
        return Ok(number as u64);
    }
    Err(Error::invalid(format!("{number} is not a whole number")))
}

pub(crate) fn length(value: &Value) -> Result<f32, Error> {
    let far = f64::from(MAX_COORDINATE);
    number(value, -far..=far).map(|length| length as f32)
}

/// A list of `N` coordinates, which a message shows as `form`.
pub(crate) fn lengths<const N: usize>(value: &Value, form: &str) -> Result<[f32; N], Error> {
    let count = ["no", "one", "two", "three", "four", "five", "six"][N];
    let numbers: [f32; N] = value
        .as_floats()
        .ok_or_else(|| Error::invalid(format!("expected {count} numbers, {form}")))?;
    if numbers.iter().any(|number| number.abs() > MAX_COORDINATE) {
        return Err(Error::invalid(format!("each number must be within ±{MAX_COORDINATE}")));
    }
    Ok(numbers)
}

pub(crate) fn point(value: &Value) -> Result<Vec3, Error> {
    lengths(value, "[x, y, z]").map(Vec3::from_array)
}

pub(crate) fn rotation(value: &Value) -> Result<Quat, Error> {
    let rotation = Quat::from_array(lengths(value, "a quaternion [x, y, z, w]")?);
    check_pose(None, Some(rotation)).map(|()| unit(rotation))
}

pub(crate) fn bbox(value: &Value) -> Result<Aabb, Error> {
    const ORDER: &str = "[min x, min y, min z, max x, max y, max z]";
    let [a, b, c, d, e, f] = lengths(value, ORDER)?;
    let bbox = Aabb::new(Vec3::new(a, b, c), Vec3::new(d, e, f));
    match (0..3).find(|&axis| bbox.min[axis] > bbox.max[axis]) {
        Some(axis) => {
            let axis = ["x", "y", "z"][axis];
            Err(Error::invalid(format!("min {axis} is above max {axis}"))
                .with_hint(format!("the order is {ORDER}")))
        }
        None => Ok(bbox),
    }
}

/// A reference, or an id as a number or as the text that JSON carries it in.
pub(crate) fn entity(value: &Value) -> Result<EntityId, Error> {
    let id = match value {
        Value::Entity(id) => Some(id.0),
        Value::Int(id) => u64::try_from(*id).ok(),
        Value::String(id) => id.trim().parse().ok(),
        _ => None,
    };
    id.map(EntityId).ok_or_else(|| expected("an entity reference or an id", value))
}
