//! Reads the parts of a value, as people write them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{LookError, Rgb};
use crate::v1::Value;

pub(super) type Result<T> = std::result::Result<T, LookError>;

/// A map, and the keys that have been asked of it.
pub(super) struct Table<'a> {
    entries: &'a BTreeMap<String, Value>,
    known: Vec<&'static str>,
}

/// Reads a map, and refuses any key of it that `read` did not ask for.
pub(super) fn table<T>(value: &Value, read: impl FnOnce(&mut Table<'_>) -> Result<T>) -> Result<T> {
    let mut table = Table { entries: entries(value)?, known: Vec::new() };
    let outcome = read(&mut table)?;
    let Table { entries, known } = table;
    match entries.keys().find(|key| !known.iter().any(|known| same_word(key, known))) {
        None => Ok(outcome),
        Some(key) => Err(LookError::new(format!(
            "there is no key {key:?}; its keys are {}",
            known.join(", ")
        ))),
    }
}

impl Table<'_> {
    pub(super) fn read<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&Value) -> Result<T>,
    ) -> Result<Option<T>> {
        self.known.push(key);
        let found = self.entries.iter().find(|(written, _)| same_word(written, key));
        found.map(|(written, it)| read(it).map_err(|error| error.under(written))).transpose()
    }

    pub(super) fn number(
        &mut self,
        key: &'static str,
        range: RangeInclusive<f32>,
    ) -> Result<Option<f32>> {
        self.read(key, |value| number(value, range))
    }

    /// Zero unless it is given.
    pub(super) fn point(&mut self, key: &'static str) -> Result<[f32; 3]> {
        Ok(self.read(key, |value| triple(value, -1000.0..=1000.0))?.unwrap_or_default())
    }

    /// False unless it is given.
    pub(super) fn flag(&mut self, key: &'static str) -> Result<bool> {
        let flag = |value: &Value| value.as_bool().ok_or_else(|| expected("true or false"));
        Ok(self.read(key, flag)?.unwrap_or_default())
    }
}

pub(super) fn entries(value: &Value) -> Result<&BTreeMap<String, Value>> {
    value.as_map().ok_or_else(|| expected("a table"))
}

/// Anything but a list counts as a list of one.
pub(super) fn list<T>(
    value: &Value,
    most: usize,
    read: impl Fn(&Value) -> Result<T>,
) -> Result<Vec<T>> {
    let items = value.as_list().unwrap_or(std::slice::from_ref(value));
    if items.len() > most {
        return Err(expected(&format!("at most {most} items")));
    }
    (1..).zip(items).map(|(at, item)| read(item).map_err(|error| error.under(at))).collect()
}

pub(super) fn number(value: &Value, range: RangeInclusive<f32>) -> Result<f32> {
    let number = value.as_f64().map(|it| it as f32).filter(|it| range.contains(it));
    number.ok_or_else(|| expected(&format!("a number from {} to {}", range.start(), range.end())))
}

/// One number for all three axes, or one for each.
pub(super) fn size(value: &Value) -> Result<[f32; 3]> {
    const RANGE: RangeInclusive<f32> = 0.001..=1000.0;
    value.as_list().map_or_else(|| Ok([number(value, RANGE)?; 3]), |_| triple(value, RANGE))
}

pub(super) fn text(value: &Value) -> Result<String> {
    value.as_str().map(|it| it.trim().to_owned()).ok_or_else(|| expected("text in quotes"))
}

pub(super) fn keyword<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Result<T> {
    let found =
        choices.iter().find(|(word, _)| value.as_str().is_some_and(|it| same_word(it, word)));
    found.map(|&(_, meaning)| meaning).ok_or_else(|| {
        expected(&format!("one of {}", Vec::from_iter(choices.iter().map(|it| it.0)).join(", ")))
    })
}

pub(super) fn color(value: &Value) -> Result<Rgb> {
    let written = value.as_str().and_then(|text| {
        let digits = text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16));
        match *digits.collect::<Option<Vec<_>>>()? {
            [r, g, b] => Some((r << 16 | g << 8 | b) * 0x11),
            ref six @ [_, _, _, _, _, _] => Some(six.iter().fold(0, |all, digit| all << 4 | digit)),
            _ => None,
        }
    });
    let whole = || value.as_i64()?.try_into().ok().filter(|&it| it <= 0xff_ffff);
    written.or_else(whole).ok_or_else(|| expected("a colour such as \"#88aa44\""))
}

fn triple(value: &Value, range: RangeInclusive<f32>) -> Result<[f32; 3]> {
    let Some([x, y, z]) = value.as_list() else { return Err(expected("[x, y, z]")) };
    Ok([number(x, range.clone())?, number(y, range.clone())?, number(z, range)?])
}

fn expected(what: &str) -> LookError {
    LookError::new(format!("expected {what}"))
}

fn same_word(written: &str, known: &str) -> bool {
    let plain = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    plain(written).replace("colour", "color") == plain(known)
}
