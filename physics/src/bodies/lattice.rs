//! The grids on which bodies meet terrain.
//!
//! Halving a cell's sides splits its two triangles into eight on the same planes, so wide cells are
//! cut down to a size that `f32` contacts handle well. Doubling loses detail, and is for bodies
//! that would otherwise touch thousands of triangles.

use glam::{DVec2, IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::groups::LEVELS;
use crate::terrain::ground::Facet;
use crate::{Ground, Heightfield};

/// The widest cell of level 0, in metres.
const MAX_FINEST_CELL: f32 = 4.0;
/// The most cells that a body spans, or crosses in a step.
const MAX_CELLS_ACROSS: f32 = 16.0;

/// Grids aligned with a heightfield. Each level's cells are twice as wide as the last's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Lattice {
    origin: Vec2,
    finest_cell: f32,
    /// The level whose cells are the heightfield's.
    true_level: u8,
}

impl Lattice {
    pub(super) fn of(terrain: &Heightfield) -> Self {
        let (mut finest_cell, mut true_level) = (terrain.cell_size(), 0);
        while finest_cell > MAX_FINEST_CELL {
            (finest_cell, true_level) = (finest_cell * 0.5, true_level + 1);
        }
        Self { origin: terrain.origin(), finest_cell, true_level }
    }

    /// The finest level for something `width` metres across.
    pub(super) fn level_for(&self, width: f32) -> u8 {
        let fits = |&level: &u8| width <= self.cell(level) * MAX_CELLS_ACROSS;
        (0..LEVELS).find(fits).unwrap_or(LEVELS - 1)
    }

    pub(super) fn cell(&self, level: u8) -> f32 {
        self.finest_cell * (1_u32 << level) as f32
    }

    /// The x and z of a sample.
    pub(super) fn place(&self, level: u8, sample: IVec2) -> DVec2 {
        self.origin.as_dvec2() + sample.as_dvec2() * f64::from(self.cell(level))
    }

    /// `place` in cells from sample (0,0).
    pub(super) fn cells(&self, level: u8, place: DVec2) -> DVec2 {
        (place - self.origin.as_dvec2()) / f64::from(self.cell(level))
    }

    /// The plane of the ground at `place`, as a body at `level` meets it.
    #[inline]
    pub(super) fn facet(&self, ground: &Ground, level: u8, place: DVec2) -> Facet {
        if level <= self.true_level {
            return ground.facet(place);
        }
        let cells = self.cells(level, place);
        let (first, within) = (cells.floor().as_ivec2(), cells - cells.floor());
        let height = |offset: IVec2| ground.facet(self.place(level, first + offset)).height;
        let (near, far) = (height(IVec2::ZERO), height(IVec2::ONE));
        let rise = if within.x >= within.y {
            let corner = height(IVec2::X);
            DVec2::new(corner - near, far - corner)
        } else {
            let corner = height(IVec2::Y);
            DVec2::new(far - corner, corner - near)
        };
        Facet { height: near + rise.dot(within), gradient: rise / f64::from(self.cell(level)) }
    }
}
