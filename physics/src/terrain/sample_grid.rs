//! Where a heightfield's samples are, and the triangles between them.

use glam::{DVec2, UVec2, Vec2};

use super::ground::{Facet, Surface};
use super::{Heightfield, HeightfieldError};
use crate::{MAX_COORDINATE, math};

/// The layout of a [`Heightfield`], without its heights. With it, one who holds only some of the
/// samples gets the same bits as the whole heightfield gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleGrid {
    pub(super) columns: u32,
    pub(super) rows: u32,
    pub(super) cell_size: f32,
    pub(super) cells_per_metre: f64,
    pub(super) origin: Vec2,
    /// The x and z of the last sample.
    pub(super) far: Vec2,
}

impl SampleGrid {
    /// `columns` x `rows` samples, `cell_size` apart, from the x and z of `origin`.
    ///
    /// # Errors
    /// For numbers that [`Heightfield::new`] refuses.
    pub fn new(
        columns: u32,
        rows: u32,
        cell_size: f32,
        origin: Vec2,
    ) -> Result<Self, HeightfieldError> {
        if ![columns, rows].iter().all(|side| (2..=Heightfield::MAX_SIDE).contains(side)) {
            return Err(HeightfieldError::Size { columns, rows });
        }
        if !(Heightfield::MIN_CELL_SIZE..f32::INFINITY).contains(&cell_size) {
            return Err(HeightfieldError::CellSize(cell_size));
        }
        let far = origin + Vec2::new((columns - 1) as f32, (rows - 1) as f32) * cell_size;
        if ![origin.x, origin.y, far.x, far.y].iter().all(|at| at.abs() <= MAX_COORDINATE) {
            return Err(HeightfieldError::Extent { from: origin, to: far });
        }
        let cells_per_metre = 1.0 / f64::from(cell_size);
        Ok(Self { columns, rows, cell_size, cells_per_metre, origin, far })
    }

    /// The column and row of the last sample, and so the number of cells each way.
    #[inline]
    pub fn last_sample(&self) -> UVec2 {
        UVec2::new(self.columns - 1, self.rows - 1)
    }

    /// The x and z of the sample at this column and row.
    #[inline]
    pub fn place(&self, sample: UVec2) -> DVec2 {
        self.origin.as_dvec2() + sample.as_dvec2() * f64::from(self.cell_size)
    }

    /// The first sample of the cell that is nearest to `x`, `z`.
    pub fn cell_at(&self, x: f32, z: f32) -> UVec2 {
        self.locate(Vec2::new(x, z).as_dvec2()).0
    }

    /// The ground at `x`, `z`. `height` is asked only for the corners of [that cell](Self::cell_at).
    pub fn surface(&self, x: f32, z: f32, height: impl Fn(UVec2) -> f32) -> Surface {
        self.facet(Vec2::new(x, z).as_dvec2(), height).surface()
    }

    /// The plane of the ground at `place`. Beyond an edge, the edge's height carries on outwards.
    #[inline(always)]
    pub(super) fn facet(&self, place: DVec2, height: impl Fn(UVec2) -> f32) -> Facet {
        let (cell, within) = self.locate(place);
        let sample = |x: u32, z: u32| f64::from(height(cell + UVec2::new(x, z)));
        let (near, far) = (sample(0, 0), sample(1, 1));
        let rise = if within.x >= within.y {
            DVec2::new(sample(1, 0) - near, far - sample(1, 0))
        } else {
            DVec2::new(far - sample(0, 1), sample(0, 1) - near)
        };

        let along = |rise: f64, at: f64, min: f32, max: f32| {
            let inside = (f64::from(min)..=f64::from(max)).contains(&at);
            if inside { rise * self.cells_per_metre } else { 0.0 }
        };
        Facet {
            height: near + rise.dot(within),
            gradient: DVec2::new(
                along(rise.x, place.x, self.origin.x, self.far.x),
                along(rise.y, place.y, self.origin.y, self.far.y),
            ),
        }
    }

    #[inline]
    pub(super) fn to_cells(self, place: DVec2) -> DVec2 {
        (place - self.origin.as_dvec2()) * self.cells_per_metre
    }

    /// The nearest cell, and the place from 0 to 1 across it.
    #[inline(always)]
    fn locate(&self, place: DVec2) -> (UVec2, DVec2) {
        let cells = self.to_cells(place).max(DVec2::ZERO).min(self.last_sample().as_dvec2());
        let column = (math::floor(cells.x) as u32).min(self.columns - 2);
        let row = (math::floor(cells.y) as u32).min(self.rows - 2);
        (UVec2::new(column, row), cells - DVec2::new(f64::from(column), f64::from(row)))
    }
}
