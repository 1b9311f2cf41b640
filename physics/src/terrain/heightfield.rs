//! Terrain as a grid of heights.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, UVec2, Vec2, Vec3};

use super::ground::{Facet, Surface};
use super::patches::{PATCH_SIDE, Patch, Patches, Samples, span};
use super::{HeightfieldError, SampleGrid};
use crate::{Aabb, MAX_COORDINATE, math};

/// Terrain: `columns` x `rows` heights, `cell_size` apart. Columns run along x and rows along z.
///
/// Each cell is the two flat triangles of [`Heightfield::CELL_TRIANGLES`]. Clones share their
/// samples.
#[derive(Clone, PartialEq)]
pub struct Heightfield {
    grid: SampleGrid,
    heights: Arc<Vec<f32>>,
    patches: Patches,
    bounds: Aabb,
}

impl Heightfield {
    /// The most samples along a side.
    pub const MAX_SIDE: u32 = 16385;
    /// The least distance between samples, in metres.
    pub const MIN_CELL_SIZE: f32 = 0.01;
    /// The two triangles of a cell, split along (0,0)-(1,1), as `[column, row]` offsets from its
    /// first sample. They wind anticlockwise seen from above.
    pub const CELL_TRIANGLES: [[[u32; 2]; 3]; 2] =
        [[[0, 0], [1, 1], [1, 0]], [[0, 0], [0, 1], [1, 1]]];

    /// Terrain whose sample (0,0) is at the x and z of `origin`, and whose `heights` are indexed
    /// by `row * columns + column`.
    ///
    /// # Errors
    /// Unless each side has 2 to [`Self::MAX_SIDE`] samples, `cell_size` is at least
    /// [`Self::MIN_CELL_SIZE`], and every sample is finite and within [`MAX_COORDINATE`].
    pub fn new(
        columns: u32,
        rows: u32,
        cell_size: f32,
        origin: Vec2,
        heights: Vec<f32>,
    ) -> Result<Self, HeightfieldError> {
        let grid = SampleGrid::new(columns, rows, cell_size, origin)?;
        let expected = columns as usize * rows as usize;
        if heights.len() != expected {
            return Err(HeightfieldError::HeightCount { expected, found: heights.len() });
        }
        let in_range = |value: &f32| value.abs() <= MAX_COORDINATE;
        if let Some(index) = heights.iter().position(|height| !in_range(height)) {
            let (column, row) = (index as u32 % columns, index as u32 / columns);
            return Err(HeightfieldError::Height { column, row, height: heights[index] });
        }
        let (low, high) = span(heights.iter().map(|&height| (height, height))).unwrap_or_default();
        let far = grid.far;
        let bounds = Aabb::new(Vec3::new(origin.x, low, origin.y), Vec3::new(far.x, high, far.y));
        let (heights, patches) = (Arc::new(heights), Patches::default());
        Ok(Self { grid, heights, patches, bounds })
    }

    /// The number of samples along x.
    pub fn columns(&self) -> u32 {
        self.grid.columns
    }

    /// The number of samples along z.
    pub fn rows(&self) -> u32 {
        self.grid.rows
    }

    /// The distance between samples, in metres.
    pub fn cell_size(&self) -> f32 {
        self.grid.cell_size
    }

    /// The x and z of sample (0,0).
    pub fn origin(&self) -> Vec2 {
        self.grid.origin
    }

    /// The height of one sample, as modifiers leave it. Beyond an edge it is the edge's.
    #[inline]
    pub fn sample(&self, column: u32, row: u32) -> f32 {
        let index = UVec2::new(column, row).min(self.last_sample());
        match self.patches.patch(index / PATCH_SIDE) {
            Some(patch) => {
                patch.samples[(index.y % PATCH_SIDE) as usize][(index.x % PATCH_SIDE) as usize]
            }
            None => self.heights[(index.y * self.grid.columns + index.x) as usize],
        }
    }

    /// The least box around every sample, both as it was given and as modifiers leave it.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The height of the triangle at `x`, `z`, or `None` beyond the edges.
    pub fn height(&self, x: f32, z: f32) -> Option<f32> {
        self.covers(x, z).then(|| self.facet(Vec2::new(x, z).as_dvec2()).height as f32)
    }

    /// The height and normal of the triangle at `x`, `z`, or `None` beyond the edges.
    pub fn surface(&self, x: f32, z: f32) -> Option<Surface> {
        self.covers(x, z).then(|| self.facet(Vec2::new(x, z).as_dvec2()).surface())
    }

    fn covers(&self, x: f32, z: f32) -> bool {
        self.bounds.contains(Vec3::new(x, self.bounds.min.y, z))
    }

    /// The plane of the ground at `place`. Beyond an edge, the edge's height carries on outwards.
    #[inline]
    pub(crate) fn facet(&self, place: DVec2) -> Facet {
        if !self.patches.is_empty() {
            return self.patched_facet(place);
        }
        self.grid.facet(place, |at| self.heights[(at.y * self.grid.columns + at.x) as usize])
    }

    #[inline(never)]
    fn patched_facet(&self, place: DVec2) -> Facet {
        self.grid.facet(place, |at| self.sample(at.x, at.y))
    }

    /// The fraction of `motion` from `start`, beyond `after`, at which the path next crosses the
    /// edge of a triangle; 1 if it ends first.
    #[inline]
    pub(crate) fn next_edge(&self, start: DVec2, motion: DVec2, after: f64) -> f64 {
        // Looking a little ahead steps over the edge that the path is standing on.
        const AHEAD_CELLS: f64 = 1e-7;
        let cells = self.to_cells(start + motion * after);
        let rate = motion * self.grid.cells_per_metre;
        let mut next = 1.0;
        for (at, rate) in
            [(cells.x, rate.x), (cells.y, rate.y), (cells.x - cells.y, rate.x - rate.y)]
        {
            let (at, rate) = if rate < 0.0 { (-at, -rate) } else { (at, rate) };
            let to_edge = f64::from(math::floor(at + AHEAD_CELLS)) + 1.0 - at;
            if to_edge < rate * (next - after) {
                next = after + to_edge / rate;
            }
        }
        next
    }

    /// Starts the samples at `x`, `z` on their way from memory, to arrive during other work.
    #[inline]
    pub(crate) fn prefetch(&self, x: f32, z: f32) {
        let cells = self.to_cells(Vec2::new(x, z).as_dvec2());
        let columns = self.grid.columns as usize;
        let first = (math::floor(cells.y) as usize)
            .wrapping_mul(columns)
            .wrapping_add(math::floor(cells.x) as usize);
        let sample = |index: usize| self.heights.get(index).copied();
        std::hint::black_box((sample(first), sample(first.wrapping_add(columns))));
    }

    /// The samples of the patch with this key.
    pub(crate) fn patch(&self, key: UVec2) -> Samples {
        if let Some(patch) = self.patches.patch(key) {
            return patch.samples;
        }
        let columns = self.grid.columns as usize;
        std::array::from_fn(|row| {
            let first = self.in_patch(key, UVec2::new(0, row as u32));
            let rest = &self.heights[first.y as usize * columns..][first.x as usize..columns];
            let repeating = || std::array::from_fn(|column| rest[column.min(rest.len() - 1)]);
            rest.first_chunk().copied().unwrap_or_else(repeating)
        })
    }

    /// Replaces the samples of one patch of this copy of `base`.
    pub(crate) fn set_patch(&mut self, base: &Self, key: UVec2, samples: &Samples) {
        let patch = if *samples == base.patch(key) {
            base.patches.patch(key).cloned()
        } else {
            Some(Arc::new(Patch::new(samples)))
        };
        self.patches.set(key, patch);
        let given = (base.bounds.min.y, base.bounds.max.y);
        (self.bounds.min.y, self.bounds.max.y) =
            span([given].into_iter().chain(self.patches.range())).unwrap_or(given);
    }

    /// The column and row of the sample that a patch holds at `within`.
    pub(crate) fn in_patch(&self, key: UVec2, within: UVec2) -> UVec2 {
        (key * PATCH_SIDE + within).min(self.last_sample())
    }

    #[inline]
    pub(crate) fn last_sample(&self) -> UVec2 {
        self.grid.last_sample()
    }

    /// The x and z of the sample at this column and row.
    pub(crate) fn place(&self, index: UVec2) -> DVec2 {
        self.grid.place(index)
    }

    #[inline]
    pub(super) fn to_cells(&self, place: DVec2) -> DVec2 {
        self.grid.to_cells(place)
    }
}

impl fmt::Debug for Heightfield {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Heightfield")
            .field("columns", &self.grid.columns)
            .field("rows", &self.grid.rows)
            .field("cell_size", &self.grid.cell_size)
            .field("bounds", &self.bounds)
            .finish_non_exhaustive()
    }
}
