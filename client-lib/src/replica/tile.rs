//! One tile of terrain, and the grid that it is a part of.

use demesne_physics::{Heightfield, SampleGrid, Surface};
use demesne_protocol::v1;
use glam::{DVec2, UVec2, Vec2, Vec3};

/// Names a tile of the present [`Terrain`](super::Terrain).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileKey {
    /// Counted along x, from the terrain's origin.
    pub column: u32,
    /// Counted along z.
    pub row: u32,
}

impl From<v1::TileKey> for TileKey {
    fn from(v1::TileKey { column, row }: v1::TileKey) -> Self {
        Self { column, row }
    }
}

/// Where the tiles of a [`Terrain`](super::Terrain) lie.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tiling {
    /// The x and z of the first sample of tile (0, 0).
    pub origin: DVec2,
    /// The metres between samples.
    pub cell_size: f32,
    /// The cells along a side of a whole tile.
    pub tile_cells: u32,
}

/// A rectangle of the terrain's samples. Neighbours repeat those on their common edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub(super) key: TileKey,
    pub(super) grid: Grid,
    pub(super) samples: UVec2,
    /// Row by row, or just one if the tile is level.
    pub(super) heights: Vec<f32>,
}

impl Tile {
    /// Which tile it is.
    pub fn key(&self) -> TileKey {
        self.key
    }

    /// The number of its samples along x.
    pub fn columns(&self) -> u32 {
        self.samples.x
    }

    /// The number of its samples along z.
    pub fn rows(&self) -> u32 {
        self.samples.y
    }

    /// Its samples as points in the domain's frame, row by row.
    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        let first = self.grid.first_sample(self.key);
        places(self.samples).map(move |at| {
            let place = self.grid.samples.place(first + at);
            Vec3::new(place.x as f32, self.height(at), place.y as f32)
        })
    }

    /// The triangles that bodies stand on, as indices into [`vertices`](Self::vertices). They wind
    /// anticlockwise seen from above.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        places(self.samples - 1).flat_map(|cell| {
            let index = |[x, z]: [u32; 2]| (cell.y + z) * self.samples.x + cell.x + x;
            Heightfield::CELL_TRIANGLES.map(|corners| corners.map(index))
        })
    }

    /// The ground at a place that [`Grid::tile_at`] puts in this tile.
    pub(super) fn surface(&self, x: f32, z: f32) -> Surface {
        let first = self.grid.first_sample(self.key);
        self.grid.samples.surface(x, z, |sample| self.height(sample - first))
    }

    fn height(&self, at: UVec2) -> f32 {
        match *self.heights {
            [level] => level,
            _ => self.heights[(at.y * self.samples.x + at.x) as usize],
        }
    }
}

fn places(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |row| (0..size.x).map(move |column| UVec2::new(column, row)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub(super) samples: SampleGrid,
    pub(super) cell_size: f32,
    tile_cells: u32,
}

impl Grid {
    /// `None` for numbers that no heightfield has.
    pub(super) fn read(grid: v1::TerrainGrid) -> Option<Self> {
        let v1::TerrainGrid { columns, rows, cell_size, origin_x, origin_z, tile_cells } = grid;
        let samples = SampleGrid::new(columns, rows, cell_size, Vec2::new(origin_x, origin_z));
        (tile_cells > 0).then_some(Self { samples: samples.ok()?, cell_size, tile_cells })
    }

    pub(super) fn tiling(self) -> Tiling {
        let Self { samples, cell_size, tile_cells } = self;
        Tiling { origin: samples.place(UVec2::ZERO), cell_size, tile_cells }
    }

    /// The columns and rows of a tile's samples, if the grid has that tile.
    pub(super) fn samples_in(&self, key: TileKey) -> Option<UVec2> {
        let cells = self.samples.last_sample().saturating_sub(self.first_sample(key));
        (cells.min_element() > 0).then(|| cells.min(UVec2::splat(self.tile_cells)) + 1)
    }

    pub(super) fn tile_at(&self, x: f32, z: f32) -> TileKey {
        let tile = self.samples.cell_at(x, z) / self.tile_cells;
        TileKey { column: tile.x, row: tile.y }
    }

    pub(super) fn first_sample(&self, key: TileKey) -> UVec2 {
        UVec2::new(key.column, key.row).saturating_mul(UVec2::splat(self.tile_cells))
    }
}
