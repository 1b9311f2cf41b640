//! Ground as tiles of a heightfield.

mod lod;
mod look;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

pub(crate) use lod::{Detail, LEVELS};
pub use look::TerrainLook;

use crate::{Bounds, id};

/// A grid of heights, held as square tiles that may come, change and go at any time.
///
/// Columns run along x and rows along z. Tile (c, r) starts at sample (c, r) x `tile_cells`, and
/// repeats its neighbours' samples on their common edges. Each cell is two flat triangles, split
/// from its sample (0,0) to its sample (1,1).
#[derive(Clone, Debug)]
pub struct Terrain {
    /// Its colours.
    pub look: TerrainLook,
    pub(crate) origin: DVec2,
    pub(crate) cell_size: f32,
    pub(crate) tile_cells: u32,
    pub(crate) tiles: FxHashMap<IVec2, Tile>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tile {
    pub(crate) cells: IVec2,
    /// Changes whenever its heights or its normals do.
    pub(crate) revision: u64,
    heights: Vec<f32>,
    lowest: f32,
    highest: f32,
    /// How far each level of detail strays from the heights, in metres.
    errors: [f32; LEVELS],
}

/// Why terrain was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// The grid's numbers are out of range.
    #[error(
        "terrain needs a finite origin, cells of at least 1 cm, and 1 to {max} of them to a tile",
        max = Terrain::MAX_TILE_CELLS
    )]
    Grid,
    /// The tile starts more than a million samples from the origin.
    #[error("tile {0} is too far from the terrain's origin")]
    Key(UVec2),
    /// The tile is smaller than a cell, or larger than the grid's tiles.
    #[error("a tile of this terrain cannot have {0} samples")]
    Samples(UVec2),
    /// The heights do not fill the tile, or one is not finite.
    #[error("the tile needs {0} finite heights")]
    Heights(usize),
}

impl Terrain {
    /// The most cells along a tile's side.
    pub const MAX_TILE_CELLS: u32 = 1 << (LEVELS - 1);

    /// Terrain with no tiles yet, whose sample (0,0) is at the x and z of `origin`.
    ///
    /// # Errors
    /// Unless the origin is finite, `cell_size` is at least 1 cm, and `tile_cells` is from 1 to
    /// [`Self::MAX_TILE_CELLS`].
    pub fn new(
        origin: impl Into<DVec2>,
        cell_size: f32,
        tile_cells: u32,
    ) -> Result<Self, TerrainError> {
        let origin = origin.into();
        let is_sound = origin.is_finite()
            && (0.01..f32::INFINITY).contains(&cell_size)
            && (1..=Self::MAX_TILE_CELLS).contains(&tile_cells);
        let (look, tiles) = Default::default();
        is_sound
            .then_some(Self { look, origin, cell_size, tile_cells, tiles })
            .ok_or(TerrainError::Grid)
    }

    /// Adds or replaces a tile. It has `tile_cells + 1` samples a side, or fewer where the grid
    /// ends, and its `heights` go row by row.
    ///
    /// # Errors
    /// If the key or the size is out of range, or the heights do not fill it with finite numbers.
    pub fn set_tile(
        &mut self,
        key: UVec2,
        samples: UVec2,
        heights: impl IntoIterator<Item = f32>,
    ) -> Result<(), TerrainError> {
        let key = self.checked(key).ok_or(TerrainError::Key(key))?;
        if samples.min_element() < 2 || samples.max_element() > self.tile_cells + 1 {
            return Err(TerrainError::Samples(samples));
        }
        let count = samples.element_product() as usize;
        let heights: Vec<f32> = heights.into_iter().take(count + 1).collect();
        if heights.len() != count || !heights.iter().all(|height| height.is_finite()) {
            return Err(TerrainError::Heights(count));
        }
        let mut tile = Tile {
            cells: samples.as_ivec2() - 1,
            revision: 0,
            lowest: heights.iter().copied().fold(f32::MAX, f32::min),
            highest: heights.iter().copied().fold(f32::MIN, f32::max),
            heights,
            errors: [0.0; LEVELS],
        };
        tile.errors = lod::errors(&tile);
        self.tiles.insert(key, tile);
        self.revise_around(key);
        Ok(())
    }

    /// Takes a tile away, and says whether it was there.
    pub fn remove_tile(&mut self, key: UVec2) -> bool {
        let removed = self.checked(key).filter(|key| self.tiles.remove(key).is_some());
        removed.inspect(|&key| self.revise_around(key)).is_some()
    }

    fn checked(&self, key: UVec2) -> Option<IVec2> {
        (key.max_element() <= (1 << 20) / self.tile_cells).then(|| key.as_ivec2())
    }

    /// Normals on a tile's edges and corners depend on the tiles around it.
    fn revise_around(&mut self, key: IVec2) {
        for index in 0..9 {
            if let Some(tile) = self.tiles.get_mut(&(key + IVec2::new(index % 3, index / 3) - 1)) {
                tile.revision = id::unique();
            }
        }
    }

    /// A tile's extent about the eye.
    pub(crate) fn bounds(&self, key: IVec2, tile: &Tile, eye: DVec3) -> Bounds {
        let first = key * self.tile_cells as i32;
        let corner = |sample: IVec2, height: f32| {
            let place = self.origin + sample.as_dvec2() * f64::from(self.cell_size);
            (DVec3::new(place.x, height.into(), place.y) - eye).as_vec3()
        };
        Bounds { min: corner(first, tile.lowest), max: corner(first + tile.cells, tile.highest) }
    }

    /// The smoothed normal at one of a tile's samples. Tiles that share a sample agree on it.
    pub(crate) fn normal(&self, key: IVec2, tile: &Tile, at: IVec2) -> Vec3 {
        let height =
            |at: IVec2| tile.get(at).or_else(|| self.sample(key * self.tile_cells as i32 + at));
        let rise = |along: IVec2| match (height(at - along), height(at + along)) {
            (Some(before), Some(after)) => (after - before) / 2.0,
            (Some(before), None) => tile.height(at) - before,
            (None, Some(after)) => after - tile.height(at),
            (None, None) => 0.0,
        };
        let gradient = Vec2::new(rise(IVec2::X), rise(IVec2::Y)) / self.cell_size;
        Vec3::new(-gradient.x, 1.0, -gradient.y).normalize_or(Vec3::Y)
    }

    /// A sample of the whole grid, from any of the up to four tiles that hold it.
    fn sample(&self, at: IVec2) -> Option<f32> {
        let side = self.tile_cells as i32;
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().find_map(|back| {
            let key = at / side - back;
            self.tiles.get(&key)?.get(at - key * side)
        })
    }
}

impl Tile {
    pub(crate) fn height(&self, at: IVec2) -> f32 {
        self.heights[(at.y * (self.cells.x + 1) + at.x) as usize]
    }

    fn get(&self, at: IVec2) -> Option<f32> {
        let inside = at.x >= 0 && at.y >= 0 && at.x <= self.cells.x && at.y <= self.cells.y;
        inside.then(|| self.height(at))
    }
}
