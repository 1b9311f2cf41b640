//! Some tiles joined into one heightfield, which is the ground that the mover takes.

use demesne_physics::Heightfield;
use glam::UVec2;

use super::{Terrain, TileKey};
use crate::Vec3;

/// More than the tiles that a server sends to one client.
const MOST_SAMPLES: u32 = 1 << 20;

/// A rectangle of tiles, from its first to its last.
#[derive(Clone, Copy)]
pub(crate) struct TileBlock(TileKey, TileKey);

impl TileBlock {
    pub(crate) fn contains(self, key: TileKey) -> bool {
        (self.0.column..=self.1.column).contains(&key.column)
            && (self.0.row..=self.1.row).contains(&key.row)
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.contains(other.0) && self.contains(other.1)
    }
}

impl Terrain {
    /// The tiles of the domain within `reach` of `pos` along x and z. `None` on a plain floor.
    pub(crate) fn tiles_around(&self, pos: Vec3, reach: f32) -> Option<TileBlock> {
        let grid = self.grid()?;
        let [first, last] =
            [pos - reach, pos + reach].map(|it| it.max(self.bounds().min).min(self.bounds().max));
        Some(TileBlock(grid.tile_at(first.x, first.z), grid.tile_at(last.x, last.z)))
    }

    /// `None` until all those tiles have arrived. Its origin is rounded to an `f32`, which changes
    /// nothing if the cells are of a size such as 0.5, 1 or 2 m.
    pub(crate) fn heightfield(&self, TileBlock(first, last): TileBlock) -> Option<Heightfield> {
        let grid = self.grid()?;
        let start = grid.first_sample(first);
        let size = (grid.first_sample(last) + self.tile(last)?.samples).checked_sub(start)?;
        let count = size.x.checked_mul(size.y).filter(|&count| count <= MOST_SAMPLES)?;
        let mut heights = vec![0.0; count as usize];
        for (column, row) in (first.row..=last.row)
            .flat_map(|row| (first.column..=last.column).map(move |it| (it, row)))
        {
            let tile = self.tile(TileKey { column, row })?;
            let corner = grid.first_sample(tile.key) - start;
            for (vertex, at) in tile.vertices().zip(0..) {
                let at = corner + UVec2::new(at % tile.samples.x, at / tile.samples.x);
                heights[(at.y * size.x + at.x) as usize] = vertex.y;
            }
        }
        Heightfield::new(
            size.x,
            size.y,
            grid.cell_size,
            grid.samples.place(start).as_vec2(),
            heights,
        )
        .ok()
    }
}
