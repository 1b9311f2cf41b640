//! The properties `sky` and `ground-look`, which the holder of a physical domain has.

use std::collections::BTreeMap;

use super::Rgb;
use super::table::{Result, color, table};
use crate::v1::Value;

/// The day and the weather.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// The seconds from one noon to the next. With 0, the sun stands still.
    pub day_length_s: f32,
    /// The time at tick 0, from 0 to 24.
    pub hour: f32,
    /// How much of it is cloud, from 0 to 1.
    pub clouds: f32,
    /// How far the noon sun leans from overhead towards +z, in radians.
    pub latitude: f32,
}

/// What covers the terrain. What is `None` is left to the client.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are those of the renderer's terrain")]
pub struct GroundLook {
    pub grass: Option<Rgb>,
    pub dry_grass: Option<Rgb>,
    pub soil: Option<Rgb>,
    pub rock: Option<Rgb>,
    pub sand: Option<Rgb>,
    pub snow: Option<Rgb>,
    pub sand_height: Option<f32>,
    pub snow_height: Option<f32>,
    pub rock_slope: Option<f32>,
    pub grass_height: Option<f32>,
}

impl Sky {
    /// Reads the property `sky`.
    pub fn read(value: &Value) -> Result<Self> {
        table(value, |it| {
            Ok(Self {
                day_length_s: it.number("day-length", 0.0..=1e8)?.unwrap_or(1800.0),
                hour: it.number("hour", 0.0..=24.0)?.unwrap_or(9.0),
                clouds: it.number("clouds", 0.0..=1.0)?.unwrap_or(0.45),
                latitude: it.number("latitude", -1.5..=1.5)?.unwrap_or(0.6),
            })
        })
    }

    /// The time when the world has run for so many seconds, from 0 at midnight to 1 at the next.
    pub fn time_of_day(&self, seconds: f64) -> f64 {
        let length = f64::from(self.day_length_s);
        let days = if length > 0.0 { seconds / length } else { 0.0 };
        (f64::from(self.hour) / 24.0 + days).rem_euclid(1.0)
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self::read(&BTreeMap::new().into()).expect("every key is optional")
    }
}

impl GroundLook {
    /// Reads the property `ground-look`.
    pub fn read(value: &Value) -> Result<Self> {
        table(value, |it| {
            Ok(Self {
                grass: it.read("grass", color)?,
                dry_grass: it.read("dry-grass", color)?,
                soil: it.read("soil", color)?,
                rock: it.read("rock", color)?,
                sand: it.read("sand", color)?,
                snow: it.read("snow", color)?,
                sand_height: it.number("sand-height", -32768.0..=32768.0)?,
                snow_height: it.number("snow-height", -32768.0..=32768.0)?,
                rock_slope: it.number("rock-slope", 0.0..=1.6)?,
                grass_height: it.number("grass-height", 0.0..=2.0)?,
            })
        })
    }
}
