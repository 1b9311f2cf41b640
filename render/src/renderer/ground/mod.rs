//! Draws terrain and its grass.
//!
//! There are no vertices. An index names a sample of a tile, which the shader looks up, so all
//! the tiles of one level of detail are one draw.

mod atlas;
mod meadow;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};
use wgpu::{Buffer, BufferUsages};

use atlas::Atlas;
pub(super) use meadow::Meadow;

use super::pipelines::Pipelines;
use super::stats::Pass;
use super::upload::{Stream, Upload};
use super::{VIEWS, Views};
use crate::terrain::{Detail, LEVELS};
use crate::{Bounds, Scene, Terrain};

/// How far a level of detail may stray from the true ground, on screen.
const TOLERANCE_PIXELS: f32 = 1.5;

pub(super) struct Ground {
    detail: Detail,
    atlas: Atlas,
    patterns: Option<Patterns>,
    /// The tiles in reach, by level and then from near to far.
    placed: Vec<Placed>,
    patches: Vec<Patch>,
    stream: Stream,
    tiles: [Vec<Draw>; VIEWS],
    grass: Vec<Draw>,
}

/// A tile, or a plot of grass on one, as in `terrain.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Patch {
    /// The tile's first sample, counted from the eye's cell.
    first: IVec2,
    cells: IVec2,
    /// Where its samples start in the atlas.
    base: u32,
    edge_levels: [u8; 4],
    /// The plot's corner, in cells of the tile.
    plot: Vec2,
    seed: u32,
}

struct Placed {
    key: IVec2,
    level: usize,
    bounds: Bounds,
    patch: Patch,
}

struct Draw {
    indices: Range<u32>,
    patches: Range<u32>,
}

/// The triangles of a tile at each level, and then those of a plot's blades.
struct Patterns {
    tile_cells: u32,
    indices: Buffer,
    levels: [Range<u32>; LEVELS],
    first_blade: u32,
}

impl Ground {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            detail: Detail::default(),
            atlas: Atlas::new(device),
            patterns: None,
            placed: Vec::new(),
            patches: Vec::new(),
            stream: Stream::new(device, "patches", BufferUsages::VERTEX),
            tiles: Default::default(),
            grass: Vec::new(),
        }
    }

    pub(super) fn prepare(
        &mut self,
        upload: &mut Upload<'_>,
        scene: &Scene,
        views: &Views,
        grass_distance: f32,
    ) {
        self.patches.clear();
        self.grass.clear();
        self.tiles.iter_mut().for_each(Vec::clear);
        let Some(terrain) = &scene.terrain else { return };
        self.place_tiles(upload, terrain, scene, views);
        self.patterns.take_if(|patterns| patterns.tile_cells != terrain.tile_cells);
        let patterns =
            self.patterns.get_or_insert_with(|| Patterns::new(upload, terrain.tile_cells));

        for (view, draws) in self.tiles[..views.count].iter_mut().enumerate() {
            for alike in self.placed.chunk_by(|a, b| a.level == b.level) {
                let seen = alike.iter().filter(|tile| views.need(view, &tile.bounds));
                let indices = patterns.levels[alike[0].level].clone();
                draws.extend(Draw::of(indices, seen.map(|tile| tile.patch), &mut self.patches));
            }
        }
        if terrain.look.grass_height > 0.0 {
            let meadow = Meadow::of(terrain);
            for (ring, blades) in meadow.rings(grass_distance) {
                let plots =
                    self.placed.iter().flat_map(|tile| meadow.plots(tile, ring.clone(), views));
                let indices =
                    patterns.first_blade..patterns.first_blade + blades * meadow::BLADE_INDICES;
                self.grass.extend(Draw::of(indices, plots, &mut self.patches));
            }
        }
        self.stream.fill(upload, &self.patches);
    }

    pub(super) fn samples(&self) -> &Buffer {
        &self.atlas.buffer
    }

    pub(super) fn draw_tiles(&self, pass: &mut Pass<'_>, pipelines: &Pipelines, view: usize) {
        let pipeline = if view == 0 { &pipelines.terrain } else { &pipelines.terrain_shadow };
        self.draw(pass, pipeline, &self.tiles[view]);
    }

    pub(super) fn draw_grass(&self, pass: &mut Pass<'_>, pipelines: &Pipelines) {
        self.draw(pass, &pipelines.grass, &self.grass);
    }

    fn place_tiles(
        &mut self,
        upload: &mut Upload<'_>,
        terrain: &Terrain,
        scene: &Scene,
        views: &Views,
    ) {
        let eye = scene.camera.position;
        let pixel = 2.0 * views.lens.tangents.y / views.size.y as f32;
        self.detail.choose(terrain, eye, views.lens.far, pixel * TOLERANCE_PIXELS);
        self.atlas.hold(upload, terrain, &self.detail);
        let eye_cell = locate(terrain, eye.xz()).0;
        self.placed.clear();
        self.placed.extend(self.detail.levels.iter().filter_map(|(&key, &level)| {
            let tile = &terrain.tiles[&key];
            let patch = Patch {
                first: (key * terrain.tile_cells as i32).saturating_sub(eye_cell),
                cells: tile.cells,
                base: self.atlas.base(key)?,
                edge_levels: self.detail.edges(key).map(|level| level as u8),
                ..Patch::zeroed()
            };
            Some(Placed {
                key,
                level: level as usize,
                bounds: terrain.bounds(key, tile, eye),
                patch,
            })
        }));
        self.placed.sort_unstable_by_key(|tile| (tile.level, tile.bounds.distance().to_bits()));
    }

    fn draw(&self, pass: &mut Pass<'_>, pipeline: &wgpu::RenderPipeline, draws: &[Draw]) {
        let Some(patterns) = self.patterns.as_ref().filter(|_| !draws.is_empty()) else { return };
        pass.raw.set_pipeline(pipeline);
        pass.raw.set_vertex_buffer(0, self.stream.buffer.slice(..));
        pass.raw.set_index_buffer(patterns.indices.slice(..), wgpu::IndexFormat::Uint32);
        for draw in draws {
            pass.draw_indexed(draw.indices.clone(), draw.patches.clone());
        }
    }
}

/// The cell that a place is in, and its metres from that cell's first sample. Shaders count whole
/// cells from there, so that two tiles put a shared sample in the very same place.
pub(super) fn locate(terrain: &Terrain, place: DVec2) -> (IVec2, Vec2) {
    let (metres, cell_size) = (place - terrain.origin, f64::from(terrain.cell_size));
    let cell = (metres / cell_size).floor();
    (cell.as_ivec2(), (metres - cell * cell_size).as_vec2())
}

impl Draw {
    /// Adds patches to the frame's list. `None` if there are none.
    fn of(
        indices: Range<u32>,
        new: impl Iterator<Item = Patch>,
        all: &mut Vec<Patch>,
    ) -> Option<Self> {
        let first = all.len() as u32;
        all.extend(new);
        let patches = first..all.len() as u32;
        (!patches.is_empty()).then_some(Self { indices, patches })
    }
}

impl Patterns {
    fn new(upload: &mut Upload<'_>, tile_cells: u32) -> Self {
        /// The two triangles of a cell that bodies collide with.
        const CORNERS: [[u32; 2]; 6] = [[0, 0], [1, 1], [1, 0], [0, 0], [0, 1], [1, 1]];
        let mut indices = Vec::new();
        let levels = std::array::from_fn(|level| {
            let (first, step) = (indices.len() as u32, 1 << level);
            for row in (0..tile_cells).step_by(step as usize) {
                for column in (0..tile_cells).step_by(step as usize) {
                    indices
                        .extend(CORNERS.map(|[x, z]| (column + x * step) | (row + z * step) << 10));
                }
            }
            first..indices.len() as u32
        });
        let first_blade = indices.len() as u32;
        indices.extend(meadow::blade_indices());
        let indices = upload.fixed("terrain", BufferUsages::INDEX, &indices);
        Self { tile_cells, indices, levels, first_blade }
    }
}
