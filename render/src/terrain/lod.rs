//! How finely each tile is drawn.
//!
//! Level `n` keeps every 2ⁿth sample, and always a tile's last. Where two levels meet, the vertex
//! shader slides the finer tile's edge vertices onto the coarser one's, so the two share an edge.

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;

use super::{Terrain, Tile};

pub(crate) const LEVELS: usize = 9;

/// A coarse cell is at least this many of its own widths from the eye. So the ground within twice
/// as many cells is exactly what bodies stand on.
const MIN_WIDTHS_AWAY: f32 = 16.0;

/// The level of each tile in sight.
#[derive(Debug, Default)]
pub(crate) struct Detail {
    pub(crate) levels: FxHashMap<IVec2, u32>,
}

impl Detail {
    /// Gives each tile within `reach` the coarsest level that strays by under `tolerance` radians.
    pub(crate) fn choose(&mut self, terrain: &Terrain, eye: DVec3, reach: f32, tolerance: f32) {
        self.levels.clear();
        let coarsest = terrain.tile_cells.next_power_of_two().ilog2();
        for (&key, tile) in &terrain.tiles {
            let distance = terrain.bounds(key, tile, eye).distance();
            let serves = |&level: &u32| {
                tile.errors[level as usize] <= distance * tolerance
                    && (1 << level) as f32 * terrain.cell_size * MIN_WIDTHS_AWAY <= distance
            };
            if distance <= reach {
                self.levels.insert(key, (1..=coarsest).take_while(serves).last().unwrap_or(0));
            }
        }
    }

    /// The levels of a tile's edges towards -x, +x, -z and +z: the coarser of the two that meet.
    pub(crate) fn edges(&self, key: IVec2) -> [u32; 4] {
        let level = |key: IVec2| self.levels.get(&key).copied().unwrap_or(0);
        [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|way| level(key).max(level(key + way)))
    }
}

/// The greatest distance between a sample and each level's triangles.
pub(super) fn errors(tile: &Tile) -> [f32; LEVELS] {
    let mut errors = [0.0; LEVELS];
    let is_level = tile.lowest == tile.highest;
    for level in 1..LEVELS {
        let step = 1 << level;
        let is_as_before = is_level || step / 2 >= tile.cells.max_element();
        errors[level] = if is_as_before { errors[level - 1] } else { error(tile, step) };
    }
    errors
}

fn error(tile: &Tile, step: i32) -> f32 {
    let mut worst = 0_f32;
    for row in (0..tile.cells.y).step_by(step as usize) {
        for column in (0..tile.cells.x).step_by(step as usize) {
            let from = IVec2::new(column, row);
            let to = (from + step).min(tile.cells);
            let [near, along_x, along_z, far] =
                [from, from.with_x(to.x), from.with_y(to.y), to].map(|at| tile.height(at));
            for y in from.y..=to.y {
                let v = (y - from.y) as f32 / (to.y - from.y) as f32;
                for x in from.x..=to.x {
                    let u = (x - from.x) as f32 / (to.x - from.x) as f32;
                    let drawn = if u >= v {
                        near + (along_x - near) * u + (far - along_x) * v
                    } else {
                        near + (far - along_z) * u + (along_z - near) * v
                    };
                    worst = worst.max((drawn - tile.height(IVec2 { x, y })).abs());
                }
            }
        }
    }
    worst
}
