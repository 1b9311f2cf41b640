//! Worlds of blocks: their looks, a greedy mesher, and the regions in which chunks are drawn.
//!
//! A cell is a metre wide, and the one at (x, y, z) has that as its least corner.

mod cells;
mod look;
mod mesher;
mod palette;
pub(crate) mod quads;
pub(crate) mod regions;
mod shapes;
mod survey;
mod workers;

use std::time::Duration;

use glam::{DVec3, IVec2, IVec3, Vec2};
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use self::cells::Cells;
pub use self::look::{BlockLook, Paint, Piece, Sides, Surface};
pub use self::mesher::Mesher;
pub(crate) use self::palette::PaletteData;
pub use self::palette::{Palette, TooManyPaints};
pub use self::quads::ChunkMesh;
use self::{cells::Light, regions::Regions, workers::Workers};
use crate::{Color, Water};

/// The cells along a chunk's side.
pub const CHUNK: usize = 16;

/// The blocks of a [`Scene`](crate::Scene). They also light its meshes.
pub struct Blocks {
    /// The light of a cell at the brightest that blocks make it.
    pub lamplight: Color,
    /// The light where there is no other.
    pub gloom: Color,
    /// How much of its light the deepest corner loses, from 0 to 1.
    pub occlusion: f32,
    /// The liquid that the eye is in. All is seen through it, and its own surface is not drawn.
    pub immersion: Option<Water>,
    pub(crate) palette: Palette,
    pub(crate) regions: Regions,
    budget: Duration,
    workers: Workers,
    chunks: FxHashMap<IVec3, Chunk>,
    /// How many of each region's chunks are being meshed.
    awaited: FxHashMap<IVec2, usize>,
    serial: u64,
    chunks_built: u64,
}

/// The serials of the last request and of the last that was answered.
struct Chunk {
    asked: u64,
    answered: u64,
    light: Option<Light>,
}

/// How [`Blocks`] spends its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockSettings {
    /// The chunks along x and z that are drawn together, from 1 to 8.
    pub region_side: u8,
    /// What rebuilding regions may take of a frame. The first is rebuilt whatever it takes.
    pub budget: Duration,
    /// The threads that mesh. With none, [`Blocks::update`] does it all.
    pub threads: usize,
}

/// How far [`Blocks`] has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// Those that have yet to be meshed.
    pub pending_chunks: usize,
    /// Those that have changed and have yet to be rebuilt.
    pub pending_regions: usize,
    /// The meshes made so far.
    pub chunks_built: u64,
    /// The rebuilds so far.
    pub regions_built: u64,
    /// Those that have something to draw.
    pub regions: usize,
    /// The faces in them.
    pub faces: usize,
}

impl Default for BlockSettings {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { region_side: 2, budget: Duration::from_millis(2), threads: (cores / 4).clamp(1, 4) }
    }
}

impl Progress {
    /// Whether all that was asked for is drawn.
    pub fn is_idle(&self) -> bool {
        self.pending_chunks == 0 && self.pending_regions == 0
    }
}

impl Blocks {
    /// Positions wrap in a vertex, so blocks further off than this many metres are not drawn.
    pub const MAX_DISTANCE: f32 = 1500.0;

    /// Starts the threads, which end when it is dropped.
    pub fn new(palette: Palette, settings: BlockSettings) -> Self {
        Self {
            lamplight: Color::linear(2.0, 1.25, 0.55),
            gloom: Color::linear(0.016, 0.018, 0.026),
            occlusion: 0.6,
            immersion: None,
            regions: Regions::new(settings.region_side),
            budget: settings.budget,
            workers: Workers::new(&palette, settings.threads),
            palette,
            chunks: FxHashMap::default(),
            awaited: FxHashMap::default(),
            serial: 0,
            chunks_built: 0,
        }
    }

    /// Has a chunk meshed, anew or again. `fill` sets all its cells, off this thread. It is dropped
    /// unused if the chunk is set again before its turn.
    pub fn set_chunk(&mut self, chunk: IVec3, fill: impl FnOnce(&mut Cells) + Send + 'static) {
        let (last, serial) = (self.serial, self.serial + 1);
        let entry = self.chunks.entry(chunk);
        let state = entry.or_insert(Chunk { asked: last, answered: last, light: None });
        if state.asked == state.answered {
            *self.awaited.entry(self.regions.key(chunk)).or_default() += 1;
        }
        (state.asked, self.serial) = (serial, serial);
        self.workers.submit(chunk, serial, Box::new(fill));
    }

    /// Forgets a chunk.
    pub fn remove_chunk(&mut self, chunk: IVec3) {
        if self.chunks.remove(&chunk).is_some_and(|it| it.asked != it.answered) {
            self.workers.cancel(chunk);
            settle(&mut self.awaited, self.regions.key(chunk));
        }
        self.regions.set(chunk, ChunkMesh::default());
    }

    /// Takes in what has been meshed, and rebuilds the changed regions nearest to the eye, as many
    /// as the rates that the renderer has measured say will fit the budget. Call it once a frame.
    pub fn update(&mut self, eye: DVec3) {
        for meshed in self.workers.collect((eye / CHUNK as f64).floor().as_ivec3()) {
            self.chunks_built += 1;
            let state = self.chunks.get_mut(&meshed.chunk);
            let Some(state) = state.filter(|it| it.answered < meshed.serial) else { continue };
            (state.answered, state.light) = (meshed.serial, Some(meshed.light));
            if state.answered == state.asked {
                settle(&mut self.awaited, self.regions.key(meshed.chunk));
            }
            self.regions.set(meshed.chunk, meshed.mesh);
        }
        self.regions.rebuild(eye, self.budget, |key| self.awaited.contains_key(&key));
    }

    /// What is done, and what is not.
    pub fn progress(&self) -> Progress {
        Progress {
            pending_chunks: self.awaited.values().sum(),
            pending_regions: self.regions.pending.len(),
            chunks_built: self.chunks_built,
            regions_built: self.regions.rebuilds,
            regions: self.regions.built.len(),
            faces: self.regions.built.values().map(|it| it.faces).sum(),
        }
    }

    /// The sky's light and the blocks' at a point, each from 0 to 1. Outside all chunks, it is the
    /// open sky's.
    pub fn light_at(&self, point: DVec3) -> Vec2 {
        let low = (point - 0.5).floor();
        let share = (point - 0.5 - low).as_vec3();
        let (mut sum, mut total) = (Vec2::ZERO, 1e-6);
        for corner in 0..8 {
            let side = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let cell = low.as_ivec3().saturating_add(side);
            let chunk = self.chunks.get(&cell.div_euclid(IVec3::splat(CHUNK as i32)));
            let light = chunk.and_then(|it| it.light.as_ref()).map_or(0xf0, |it| it.at(cell));
            // A cell with no light at all is most likely a wall, which should not dim what is by it.
            if light != 0 {
                let weight = (1.0 - side.as_vec3() - share).abs().element_product() + 1e-4;
                sum += Vec2::new((light >> 4).into(), (light & 15).into()) * weight;
                total += weight;
            }
        }
        sum / (total * 15.0)
    }
}

fn settle(awaited: &mut FxHashMap<IVec2, usize>, region: IVec2) {
    match awaited.get_mut(&region) {
        Some(count @ 2..) => *count -= 1,
        _ => _ = awaited.remove(&region),
    }
}

impl std::fmt::Debug for Blocks {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Blocks").field("progress", &self.progress()).finish_non_exhaustive()
    }
}
