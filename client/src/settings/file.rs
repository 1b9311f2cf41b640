//! `settings.toml`, as it is saved and as people edit it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use toml::de::{DeArray, DeTable, DeValue};
use toml::{Spanned, Table, Value};

use super::{Settings, replace_file};
use crate::input::Control;

const MOST_BYTES: u64 = 1 << 20;
const BINDINGS: &str = "bindings";

/// What is wrong, and the bytes of the text that it is about.
type Fault = (Range<usize>, String);

impl Settings {
    /// The defaults, if there is no such file.
    pub(crate) fn load(path: &Path, controls: &[Control]) -> Result<Self> {
        let (mut bytes, shown) = (Vec::new(), path.display());
        match File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            read => read.with_context(|| format!("cannot read {shown}"))?,
        };
        ensure!(bytes.len() as u64 <= MOST_BYTES, "{shown} is over the limit of 1 MiB");
        let (text, undecoded) = demesne_server::folder::decode_text(&bytes);
        let undecoded = undecoded.map(|at| (at..at, "the file is not in UTF-8".to_owned()));
        undecoded.map_or_else(|| Self::parse(&text, controls), Err).map_err(|(span, message)| {
            let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
            anyhow!("{shown}:{line}: {message}; mend that line, or delete the file")
        })
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let text = toml::to_string(&as_written(Value::try_from(self)?))?;
        replace_file(path, text.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn parse(text: &str, controls: &[Control]) -> Result<Self, Fault> {
        let fault =
            |error: toml::de::Error| (error.span().unwrap_or(0..0), error.message().to_owned());
        let mut known = Table::try_from(Self::default()).expect("settings are a table");
        let unbound = controls.iter().map(|it| (it.name.to_owned(), Value::Array(Vec::new())));
        known.insert(BINDINGS.into(), Value::Table(unbound.collect()));
        let mut document = DeTable::parse(text).map_err(fault)?;
        respell(document.get_mut(), &known)?;
        Self::deserialize(toml::de::Deserializer::from(document)).map_err(fault)
    }
}

/// Gives keys and values the form that those of `known` have, and keeps their places.
fn respell(table: &mut DeTable<'_>, known: &Table) -> Result<(), Fault> {
    let plain = |key: &str| key.to_lowercase().replace(['-', '_', ' '], "");
    for (key, mut value) in std::mem::take(table) {
        let (written, span) = (key.get_ref(), key.span());
        let Some((name, usual)) = known.iter().find(|(name, _)| plain(name) == plain(written))
        else {
            let names = Vec::from_iter(known.keys().map(|it| it.replace('_', "-"))).join(", ");
            return Err((span, format!("there is no setting {written:?} here, only {names}")));
        };
        conform(name, &mut value, usual)?;
        if table.insert(Spanned::new(span.clone(), name.clone().into()), value).is_some() {
            return Err((span, format!("{written:?} is set twice")));
        }
    }
    Ok(())
}

fn conform(name: &str, value: &mut Spanned<DeValue<'_>>, usual: &Value) -> Result<(), Fault> {
    let span = value.span();
    match (value.get_mut(), usual) {
        (DeValue::Table(inner), Value::Table(known)) => respell(inner, known)?,
        (DeValue::String(word), _) if name == "antialiasing" => {
            *word = word.trim().to_lowercase().into();
        }
        (only @ DeValue::String(_), Value::Array(_)) => {
            *only = DeValue::Array(DeArray::from_iter([Spanned::new(span, only.clone())]));
        }
        (number, Value::Float(_)) => {
            let range = match name {
                "field_of_view" => Settings::FIELD_OF_VIEW,
                "view_distance" => Settings::VIEW_DISTANCE,
                "sensitivity" => Settings::SENSITIVITY,
                "volume" => Settings::VOLUME,
                // The renderer holds its own settings to their ranges.
                _ => 0.0..=100_000.0,
            };
            let digits = number.as_float().map(|it| it.as_str());
            let digits = digits.or(number.as_integer().map(|it| it.as_str()));
            if !digits.and_then(|it| it.parse().ok()).is_some_and(|it: f32| range.contains(&it)) {
                let (name, (low, high)) = (name.replace('_', "-"), range.into_inner());
                return Err((span, format!("{name} is a number from {low} to {high}")));
            }
        }
        _ => {}
    }
    Ok(())
}

/// With `-` between the words of keys, and numbers as short as they were typed.
fn as_written(value: Value) -> Value {
    match value {
        Value::Float(number) => Value::Float((number as f32).to_string().parse().unwrap_or(number)),
        Value::Table(table) => {
            let entries =
                table.into_iter().map(|(key, it)| (key.replace('_', "-"), as_written(it)));
            Value::Table(entries.collect())
        }
        other => other,
    }
}
