//! The properties that say how a world looks and sounds: `look`, `sky`, `ground-look` and `sounds`.
//!
//! They are ordinary properties, to which the simulation gives no meaning. A server reads them here
//! to tell an author of mistakes, and a client to draw. `docs/looks.md` describes each key.

mod setting;
mod sound;
mod table;
mod thing;

use std::fmt;

pub use self::{
    setting::{GroundLook, Sky},
    sound::{Sound, Tone, Wave, read_sounds},
    thing::{Biped, Form, Grip, Light, Look, Plume, Quadruped, Rig, Solid},
};
use crate::v1::Value;

/// The names of the properties.
pub const PROPERTIES: &[&str] = &["look", "sky", "ground-look", "sounds"];

/// A colour in sRGB, as `0xRRGGBB`.
pub type Rgb = u32;

/// What is wrong with a value, and where in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LookError {
    /// The keys that lead to it, from the outside in. Items of lists are numbered from 1.
    pub path: Vec<String>,
    /// The fault.
    pub message: String,
}

/// Refuses a value that a client could not read as the property `name`. Any other property passes.
pub fn check(name: &str, value: &Value) -> Result<(), LookError> {
    match name {
        "look" => Look::read(value).map(drop),
        "sky" => Sky::read(value).map(drop),
        "ground-look" => GroundLook::read(value).map(drop),
        "sounds" => read_sounds(value).map(drop),
        _ => Ok(()),
    }
}

impl LookError {
    fn new(message: impl Into<String>) -> Self {
        Self { path: Vec::new(), message: message.into() }
    }

    fn under(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }
}

impl fmt::Display for LookError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path.join(".").escape_debug())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for LookError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
        std::collections::BTreeMap::from(entries.map(|(key, it)| (key.to_owned(), it))).into()
    }

    fn numbers<const N: usize>(numbers: [i64; N]) -> Value {
        Vec::from(numbers.map(Value::from)).into()
    }

    #[test]
    fn keys_keywords_and_colours_are_read_however_they_are_spelt() {
        let ball =
            map([("Ball", 2.into()), ("COLOUR", " #F80 ".into()), ("at", numbers([0, 1, 0]))]);
        let look = map([("shapes", ball), ("Sound_Every", 3.into()), ("plume", "Fire".into())]);
        let look = Look::read(&look).unwrap();
        let Solid { form, size, at, color, .. } = look.shapes[0];
        assert_eq!((form, size, at, color), (Form::Ball, [2.0; 3], [0.0, 1.0, 0.0], 0xff8800));
        assert_eq!((look.sound_every_s, look.plume), (3.0, Some(Plume::Fire)));
    }

    #[test]
    fn a_mistake_is_named_with_the_keys_that_lead_to_it() {
        let shapes = |second| map([("shapes", vec![map([("box", 1.into())]), second].into())]);
        for (name, value, words) in [
            ("look", "red".into(), "expected a table"),
            ("look", map([("color", "red".into())]), "color: expected a colour"),
            ("look", map([("sclae", 2.into())]), "no key \"sclae\"; its keys are"),
            ("look", map([("scale", f64::NAN.into())]), "scale: expected a number from 0.001"),
            ("look", shapes(map([("box", numbers([1, 2]))])), "shapes.2.box: expected [x, y, z]"),
            ("look", shapes(map([])), "shapes.2: it needs one of box, ball"),
            ("look", map([("biped", map([])), ("quadruped", map([]))]), "not both"),
            ("sky", map([("hour", 25.into())]), "hour: expected a number from 0 to 24"),
            ("sounds", map([("baa", map([("wave", "sin".into())]))]), "baa.1.wave: expected one"),
        ] {
            let message = check(name, &value).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        }
    }

    #[test]
    fn the_day_goes_round_once_in_its_length_or_stands_still_with_none() {
        let sky =
            |length: i64| Sky::read(&map([("day-length", length.into()), ("hour", 6.into())]));
        let times = [0.0, 150.0, 600.0].map(|seconds| sky(600).unwrap().time_of_day(seconds));
        assert_eq!(times, [0.25, 0.5, 0.25]);
        assert_eq!(sky(0).unwrap().time_of_day(150.0), 0.25);
    }
}
