//! A mistake in a declaration, and its place.

use std::fmt;

use crate::{Code, Error};

/// A place in a declaration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spot {
    /// Its file, if it is from one.
    pub file: Option<String>,
    /// Its line, counted from 1. A place in TOML has `keys` instead.
    pub line: Option<u32>,
    /// The keys that lead to it. The items of a list are numbered from 1.
    pub keys: Vec<String>,
}

impl Spot {
    /// A whole file.
    pub fn file(path: impl Into<String>) -> Self {
        Self { file: Some(path.into()), ..Self::default() }
    }

    /// A line of this file.
    #[must_use]
    pub fn line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// The value under `key` in this table.
    #[must_use]
    pub fn key(&self, key: impl fmt::Display) -> Self {
        let mut inner = self.clone();
        inner.keys.push(key.to_string());
        inner
    }

    /// The item of this list that Rust would find at `index`.
    #[must_use]
    pub fn item(&self, index: usize) -> Self {
        self.key(index + 1)
    }

    /// A mistake here.
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { at: self.clone(), message: message.into(), help: None, is_warning: false }
    }

    /// What is allowed here, but was probably not meant.
    pub fn warning(&self, message: impl Into<String>) -> Fault {
        Fault { is_warning: true, ..self.fault(message) }
    }

    /// The world's refusal of what is here.
    pub fn refusal(&self, error: Error) -> Fault {
        Fault { help: error.hint, ..self.fault(error.message) }
    }
}

/// Such as `level.toml: brushes.4.shadow`.
impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}"));
        let keys = (!self.keys.is_empty()).then(|| self.keys.join("."));
        let parts = Vec::from_iter([self.file.clone(), line, keys].into_iter().flatten());
        f.write_str(&parts.join(": "))
    }
}

/// One mistake in a declaration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Fault {
    /// Where it is.
    pub at: Spot,
    /// The cause.
    pub message: String,
    /// The remedy, where the cause does not imply it.
    pub help: Option<String>,
    /// Whether the world loads all the same.
    pub is_warning: bool,
}

impl Fault {
    /// Adds the remedy.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says which file it is in.
    #[must_use]
    pub fn in_file(mut self, path: &str) -> Self {
        self.at.file = Some(path.to_owned());
        self
    }

    fn placed_message(&self) -> String {
        match self.at == Spot::default() {
            true => self.message.clone(),
            false => format!("{}: {}", self.at, self.message),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.placed_message())?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self { code: Code::Invalid, message: fault.placed_message(), hint: fault.help }
    }
}
