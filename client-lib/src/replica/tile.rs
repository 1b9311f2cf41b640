//! One tile of terrain, and the grid that it is a part of.

use demesne_physics::{Heightfield, Surface};
use demesne_protocol::v1;
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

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
            let place = self.grid.origin + (first + at).as_dvec2() * self.grid.cell_size;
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

    /// These are the steps of `Heightfield::surface`, in its order, since the bits must agree. A
    /// `Heightfield` of this tile alone would round its origin.
    pub(super) fn surface(&self, spot: Spot) -> Surface {
        let cell = spot.cell - self.grid.first_sample(self.key);
        let [near, along_x, along_z, far] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(|corner| f64::from(self.height(cell + corner)));
        let rise = if spot.within.x >= spot.within.y {
            DVec2::new(along_x - near, far - along_x)
        } else {
            DVec2::new(far - along_z, along_z - near)
        };
        let gradient = rise * (1.0 / self.grid.cell_size);
        // Adding zero turns -0.0 into 0.0.
        let normal = DVec3::new(-gradient.x, 1.0, -gradient.y).normalize().as_vec3() + 0.0;
        Surface { height: (near + rise.dot(spot.within)) as f32, normal }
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
    cells: UVec2,
    cell_size: f64,
    origin: DVec2,
    tile_cells: u32,
}

/// A point of the grid.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) tile: TileKey,
    cell: UVec2,
    /// From 0 to 1 across the cell.
    within: DVec2,
}

impl Grid {
    /// `None` for numbers that no heightfield has.
    pub(super) fn read(grid: v1::TerrainGrid) -> Option<Self> {
        let v1::TerrainGrid { columns, rows, cell_size, origin_x, origin_z, tile_cells } = grid;
        let origin = Vec2::new(origin_x, origin_z).as_dvec2();
        let is_sound =
            [columns, rows].iter().all(|side| (2..=Heightfield::MAX_SIDE).contains(side))
                && (Heightfield::MIN_CELL_SIZE..f32::INFINITY).contains(&cell_size)
                && origin.is_finite()
                && tile_cells > 0;
        let cell_size = cell_size.into();
        is_sound.then(|| Self {
            cells: UVec2::new(columns, rows) - 1,
            cell_size,
            origin,
            tile_cells,
        })
    }

    /// The columns and rows of a tile's samples, if the grid has that tile.
    pub(super) fn samples_in(&self, key: TileKey) -> Option<UVec2> {
        let cells = self.cells.saturating_sub(self.first_sample(key));
        (cells.min_element() > 0).then(|| cells.min(UVec2::splat(self.tile_cells)) + 1)
    }

    pub(super) fn locate(&self, x: f32, z: f32) -> Spot {
        let at = (Vec2::new(x, z).as_dvec2() - self.origin) * (1.0 / self.cell_size);
        let at = at.max(DVec2::ZERO).min(self.cells.as_dvec2());
        let cell = at.as_uvec2().min(self.cells - 1);
        let tile = TileKey { column: cell.x / self.tile_cells, row: cell.y / self.tile_cells };
        Spot { tile, cell, within: at - cell.as_dvec2() }
    }

    fn first_sample(&self, key: TileKey) -> UVec2 {
        UVec2::new(key.column, key.row).saturating_mul(UVec2::splat(self.tile_cells))
    }
}
