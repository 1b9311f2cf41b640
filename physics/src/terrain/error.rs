//! Why a heightfield is refused.

use glam::Vec2;

use super::Heightfield;
use crate::MAX_COORDINATE;

/// Why samples do not make a [`Heightfield`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HeightfieldError {
    /// A side has too few or too many samples.
    #[error(
        "a heightfield has 2 to {} samples a side, not {columns} x {rows}",
        Heightfield::MAX_SIDE
    )]
    Size {
        /// The samples along x.
        columns: u32,
        /// The samples along z.
        rows: u32,
    },
    /// The number of heights is not `columns` x `rows`.
    #[error("the heightfield needs {expected} heights, but has {found}")]
    HeightCount {
        /// `columns` x `rows`.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// The cell size is too small or not finite.
    #[error("the cell size must be finite and at least {min} m, not {0}", min = Heightfield::MIN_CELL_SIZE)]
    CellSize(f32),
    /// An edge is not finite or lies beyond [`MAX_COORDINATE`].
    #[error("the heightfield spans {from} to {to}, but must lie within {MAX_COORDINATE} m of zero")]
    Extent {
        /// The x and z of the first sample.
        from: Vec2,
        /// The x and z of the last sample.
        to: Vec2,
    },
    /// A height is not finite or lies beyond [`MAX_COORDINATE`].
    #[error(
        "the height at column {column}, row {row} is {height}, but must be within {MAX_COORDINATE} m of zero"
    )]
    Height {
        /// The sample's column.
        column: u32,
        /// The sample's row.
        row: u32,
        /// Its value.
        height: f32,
    },
}
