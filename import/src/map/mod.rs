//! Quake `.map` files, as TrenchBroom and its forebears save them.

mod brushes;
mod entities;
mod keys;
mod lights;
mod materials;
mod mechanisms;
mod notes;
mod read;
mod write;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use demesne_level::Level;
use glam::DVec3;

use self::notes::Notes;
pub use crate::notes::Note;

/// Quake's scale, at which a player is 1.75 m tall.
pub const UNITS_PER_METRE: f64 = 32.0;
const SCALES: RangeInclusive<f64> = 4.0..=256.0;

/// `docs/importing.md` lists them.
mod limits {
    pub(super) const BYTES: u64 = 64 << 20;
    pub(super) const ENTITIES: usize = 65_536;
    pub(super) const KEYS: usize = 1024;
    pub(super) const FACES: usize = demesne_level::limits::FACES;
    /// Doors that are tested for touching each other.
    pub(super) const DOORS: usize = 4096;
}

/// A map as a level, and as a world folder in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The level.
    pub level: Level,
    /// The text of each file, by its path in the folder.
    pub files: BTreeMap<String, String>,
    /// How its faces were written.
    pub dialect: Dialect,
    /// One note for each kind of thing that was not carried over as it was, the gravest first.
    pub notes: Vec<Note>,
}

/// The ways in which a face may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Dialect {
    /// Quake's own.
    Standard,
    /// With the axes of each texture.
    Valve220,
    /// Either of those, with flags.
    Quake2,
}

/// Why a map gives no world. Its text may quote the file, so escape it for a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read, or is too large.
    #[error("cannot read {path:?}: {cause}")]
    Unreadable {
        /// Which.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The file is no map, or is over a limit.
    #[error("{}:{line}: {cause}", path.display())]
    Malformed {
        /// Which.
        path: PathBuf,
        /// Where, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// There is nothing to stand on.
    #[error("{0:?} holds no solid brush{1}")]
    Empty(PathBuf, String),
    /// The scale is out of range.
    #[error("{0} units a metre is not from 4 to 256")]
    Scale(f64),
}

/// Converts the map in `file`, which is z-up and has so many units to a metre.
///
/// # Errors
/// If it cannot be read, is malformed or over a limit, or has nothing to stand on.
pub fn import(file: &Path, units_per_metre: f64) -> Result<Imported, Error> {
    if !SCALES.contains(&units_per_metre) {
        return Err(Error::Scale(units_per_metre));
    }
    let bytes = crate::text::read(file, limits::BYTES)
        .map_err(|cause| Error::Unreadable { path: file.to_owned(), cause })?;
    let (notes, scale) = (Notes::default(), Scale(units_per_metre));
    let map = read::map(&crate::text::decode(&bytes), &notes)
        .map_err(|(line, cause)| Error::Malformed { path: file.to_owned(), line, cause })?;
    let level = entities::level(&map, scale, &notes);
    let notes = notes.finish();
    if !level.brushes.iter().any(|brush| brush.solid) {
        let skipped = notes.iter().find(|note| note.kind == "skipped-brush");
        let why = skipped.map(|note| format!(" ({})", note.subjects[0])).unwrap_or_default();
        return Err(Error::Empty(file.to_owned(), why));
    }
    Ok(Imported { files: write::files(&level, scale), level, dialect: map.dialect, notes })
}

/// Units to a metre.
#[derive(Clone, Copy)]
struct Scale(f64);

impl Scale {
    fn metres(self, units: f64) -> f64 {
        tidy(units / self.0)
    }

    fn point(self, units: DVec3) -> DVec3 {
        upright(units).map(|it| self.metres(it))
    }
}

/// From z-up to y-up.
fn upright(DVec3 { x, y, z }: DVec3) -> DVec3 {
    DVec3::new(x, z, 0.0 - y)
}

/// Without the digits that only rounding made.
fn tidy(number: f64) -> f64 {
    (number * 1e9).round() / 1e9 + 0.0
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Standard => "standard",
            Self::Valve220 => "valve-220",
            Self::Quake2 => "quake-2",
        })
    }
}
