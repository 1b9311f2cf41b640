//! The rows of a save as lines that a person can read and edit, and back again to the same digest.
//!
//! A [`Line`] is data for any self-describing serde format, such as JSON. `docs/storage.md` describes
//! each kind.

mod error;
mod export;
mod from_plain;
mod import;
mod kinds;
mod outline;
mod plain;
mod tags;
#[cfg(test)]
mod tests;
mod to_plain;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use error::LineError;
pub use export::Exporter;
pub use import::Importer;
pub use outline::{Outline, tick_in_row};
use plain::Plain;

const KIND: &str = "kind";

/// An object whose `kind` says what its other fields describe.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Line(Plain);

impl Line {
    /// A line of a kind that is not the world's, such as an account. A `u64` becomes a decimal
    /// string, since many readers of JSON round large numbers.
    ///
    /// # Panics
    ///
    /// Unless `fields` is a struct whose maps have text for keys.
    pub fn new(kind: &str, fields: &impl Serialize) -> Self {
        let Ok(Plain::Map(mut fields)) = fields.serialize(to_plain::ToPlain) else {
            panic!("the fields of a line of kind {kind} are not a plain struct");
        };
        fields.insert(0, (KIND.to_owned(), Plain::Text(kind.to_owned())));
        Self(Plain::Map(fields))
    }

    /// What it describes.
    pub fn kind(&self) -> Result<&str, LineError> {
        let Plain::Map(fields) = &self.0 else {
            return Err(LineError::new(r#"a line is an object, such as {"kind": "entity", …}"#));
        };
        match fields.iter().find(|(name, _)| name == KIND) {
            Some((_, Plain::Text(kind))) => Ok(kind),
            Some(_) => Err(LineError::new("it is not text").within(KIND)),
            None => Err(LineError::new("it is missing").within(KIND)),
        }
    }

    /// Reads the fields other than `kind`. One that `T` does not have is an error.
    pub fn read<T: DeserializeOwned>(mut self) -> Result<T, LineError> {
        if let Plain::Map(fields) = &mut self.0 {
            fields.retain(|(name, _)| name != KIND);
        }
        T::deserialize(self.0)
    }
}
