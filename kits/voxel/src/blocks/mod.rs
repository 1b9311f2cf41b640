//! Blocks as numbers, and the grid that server and clients both keep them in.

mod catalogue;
mod chunk;
mod grid;

use glam::{IVec3, Vec3};

pub use catalogue::{Block, Catalogue, Traits};
pub use chunk::{Chunk, Column};
pub use grid::{Aim, Grid};

/// Cells along each edge of a chunk.
pub const CHUNK: i32 = 16;

/// The steps to the six neighbours of a cell. The first four are level.
pub(crate) const SIDES: [IVec3; 6] =
    [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z, IVec3::Y, IVec3::NEG_Y];

/// The cell that holds a point.
pub fn cell_at(point: Vec3) -> IVec3 {
    point.floor().as_ivec3()
}

/// The x and z of the column that holds a cell.
pub fn column_of(cell: IVec3) -> [i32; 2] {
    [cell.x >> 4, cell.z >> 4]
}

pub(crate) fn centre_of(cell: IVec3) -> Vec3 {
    cell.as_vec3() + 0.5
}

/// Of a cell, within its chunk.
#[inline]
pub(crate) fn index_of(cell: IVec3) -> usize {
    ((cell.y & 15) << 8 | (cell.z & 15) << 4 | cell.x & 15) as usize
}

/// Every cell from `low` to `high`, with x counting fastest, then z, then y.
pub(crate) fn cells_in(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| (y, z)));
    rows.flat_map(move |(y, z)| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
}
