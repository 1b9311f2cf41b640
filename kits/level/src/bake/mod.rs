//! Works out a level's light, and what can be seen from where.
//!
//! Every texel, point and cell is worked out by itself, from random numbers of its own. So the
//! result is the same on any number of threads: those of rayon's present pool.

mod grid;
mod lamps;
mod lightmap;
mod probes;
mod rgbm;
mod sites;
mod tracer;

use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

pub use grid::LightGrid;
pub use lightmap::Lightmap;
pub use probes::BakedProbe;
pub use rgbm::decode_rgbm;

use crate::packing::{pack, unpack};
use crate::{Scenery, UnpackError, Visibility};

const MARK: &[u8; 8] = b"DMSNBAKE";

/// What `level.bake` holds: light and visibility, each with the fingerprint of what it is for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bake {
    pub(crate) light: Option<(u64, BakedLight)>,
    pub(crate) sight: Option<(u64, Visibility)>,
}

/// All of a level's light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BakedLight {
    /// On its surfaces.
    pub lightmap: Lightmap,
    /// In the air, for what moves through it.
    pub grid: LightGrid,
    /// What its reflection probes see.
    pub probes: Vec<BakedProbe>,
}

/// How far a bake has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What it is working on.
    pub stage: Stage,
    /// How much of that is done.
    pub done: u64,
    /// How much there is.
    pub total: u64,
}

/// The parts of a bake, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Dividing space into cells.
    Cells,
    /// What each cell sees.
    Sight,
    /// Lamps and the sun.
    Direct,
    /// The bounce of this number, counted from 1.
    Bounce(u32),
    /// The light in the air.
    Grid,
    /// Reflection probes.
    Probes,
}

/// Counts the work of one stage, from any thread.
pub(crate) struct Meter<'a> {
    stage: Stage,
    done: AtomicU64,
    total: u64,
    report: Reporter<'a>,
}

pub(crate) type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);

impl Scenery {
    /// Bakes it, telling `report` now and then, from any thread, how far that has got.
    pub fn bake(&self, report: impl Fn(Progress) + Sync) -> Bake {
        let (_, visibility) = rayon::join(|| self.layout(), || Visibility::of(self, &report));
        let lit = lightmap::Lit::of(self, &report);
        let (grid, probes) = (grid::of(&lit, &report), probes::of(&lit, &report));
        let light = BakedLight { lightmap: lit.lightmap(), grid, probes };
        Bake {
            light: Some((self.light_fingerprint(), light)),
            sight: Some((self.sight_fingerprint(), visibility)),
        }
    }
}

impl Bake {
    /// Its light.
    pub fn light(&self) -> Option<&BakedLight> {
        self.light.as_ref().map(|(_, light)| light)
    }

    /// Its visibility.
    pub fn visibility(&self) -> Option<&Visibility> {
        self.sight.as_ref().map(|(_, visibility)| visibility)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(MARK, self, 6)
    }

    /// From the bytes of its file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, UnpackError> {
        unpack::<Self>(MARK, bytes)?.checked()
    }

    pub(crate) fn fresh_for(self, scenery: &Scenery) -> Self {
        Self {
            light: self.light.filter(|(print, _)| *print == scenery.light_fingerprint()),
            sight: self.sight.filter(|(print, _)| *print == scenery.sight_fingerprint()),
        }
    }

    pub(crate) fn checked(self) -> Result<Self, UnpackError> {
        let is_lit = self.light.iter().all(|(_, BakedLight { lightmap, grid, probes })| {
            lightmap.is_sound() && grid.is_sound() && probes.iter().all(BakedProbe::is_sound)
        });
        match is_lit && self.sight.iter().all(|(_, visibility)| visibility.is_sound()) {
            true => Ok(self),
            false => Err(UnpackError::Damaged("its parts do not fit each other".to_owned())),
        }
    }
}

impl<'a> Meter<'a> {
    pub(crate) fn new(stage: Stage, total: usize, report: Reporter<'a>) -> Self {
        Self { stage, done: AtomicU64::new(0), total: total as u64, report }
    }

    pub(crate) fn add(&self, count: usize) {
        let done = self.done.fetch_add(count as u64, Ordering::Relaxed) + count as u64;
        (self.report)(Progress { stage: self.stage, done, total: self.total });
    }
}
