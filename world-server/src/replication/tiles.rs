//! Terrain cut into tiles, each encoded once for all the clients that hold it.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use demesne_domains::{Aabb, EntityId, Heightfield, Reshaped, State, Vec3};
use demesne_protocol::v1;
use prost::Message;

use super::parts::Part;

/// The cells along a side of a tile, whose samples then take 4.4 kB.
pub(super) const TILE_CELLS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub(super) row: u32,
    pub(super) column: u32,
}

impl Key {
    /// The tile of the cell under `pos`, found as the heightfield itself finds that cell.
    pub(super) fn under(terrain: &Heightfield, pos: Vec3) -> Self {
        let (origin, cells_per_metre) = (terrain.origin(), 1.0 / f64::from(terrain.cell_size()));
        let tile = |at: f32, origin: f32, samples: u32| {
            let cell = ((f64::from(at) - f64::from(origin)) * cells_per_metre) as u32;
            cell.min(samples - 2) / TILE_CELLS
        };
        Self {
            row: tile(pos.z, origin.y, terrain.rows()),
            column: tile(pos.x, origin.x, terrain.columns()),
        }
    }

    /// In tiles, squared.
    pub(super) fn distance_squared(self, other: Self) -> u32 {
        self.row.abs_diff(other.row).pow(2) + self.column.abs_diff(other.column).pow(2)
    }
}

impl From<Key> for v1::TileKey {
    fn from(Key { row, column }: Key) -> Self {
        Self { column, row }
    }
}

/// A rectangle of tiles, corners included.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) first: Key,
    pub(super) last: Key,
}

impl Block {
    pub(super) fn over(terrain: &Heightfield, region: Aabb) -> Self {
        Self { first: Key::under(terrain, region.min), last: Key::under(terrain, region.max) }
    }

    pub(super) fn contains(self, key: Key) -> bool {
        (self.first.row..=self.last.row).contains(&key.row)
            && (self.first.column..=self.last.column).contains(&key.column)
    }

    /// Those of its tiles that are at most `radius` tiles from `centre`.
    pub(super) fn around(self, centre: Key, radius: u32) -> impl Iterator<Item = Key> {
        let span = move |at: u32| at.saturating_sub(radius)..=at + radius;
        span(centre.row)
            .flat_map(move |row| span(centre.column).map(move |column| Key { row, column }))
            .filter(move |&key| self.contains(key) && key.distance_squared(centre) <= radius.pow(2))
    }
}

/// A tile's bytes live for as long as some client holds the tile.
#[derive(Default)]
pub(super) struct TileCache {
    tiles: BTreeMap<(EntityId, Key), Weak<Part>>,
    /// The size at which the entries that nobody holds are next swept out.
    sweep_at: usize,
}

impl TileCache {
    pub(super) fn part(&mut self, holder: EntityId, terrain: &Heightfield, key: Key) -> Arc<Part> {
        if let Some(part) = self.tiles.get(&(holder, key)).and_then(Weak::upgrade) {
            return part;
        }
        if self.tiles.len() >= self.sweep_at {
            self.tiles.retain(|_, part| part.strong_count() > 0);
            self.sweep_at = 2 * self.tiles.len() + 1024;
        }
        let part = Arc::new(encode(terrain, key));
        self.tiles.insert((holder, key), Arc::downgrade(&part));
        part
    }

    /// Forgets the tiles that a change touches, and returns them if the domain has terrain.
    pub(super) fn forget(&mut self, world: &State, reshaped: &Reshaped) -> Option<Block> {
        let holder = reshaped.holder;
        let block = Block::over(world.entity(holder).ok()?.terrain()?, reshaped.region);
        let rows = (holder, block.first)..=(holder, block.last);
        self.tiles.extract_if(rows, |&(_, key), _| block.contains(key)).for_each(drop);
        Some(block)
    }
}

fn encode(terrain: &Heightfield, key: Key) -> Part {
    let span =
        |tile: u32, samples: u32| tile * TILE_CELLS..=((tile + 1) * TILE_CELLS).min(samples - 1);
    let mut heights = Vec::with_capacity((TILE_CELLS as usize + 1).pow(2));
    for row in span(key.row, terrain.rows()) {
        heights
            .extend(span(key.column, terrain.columns()).map(|column| terrain.sample(column, row)));
    }
    if heights.iter().all(|height| height.to_bits() == heights[0].to_bits()) {
        heights.truncate(1);
    }
    let tiles = vec![v1::TerrainTile { key: Some(key.into()), heights }];
    let ground = Some(v1::GroundUpdate { tiles, ..Default::default() });
    v1::Frame { ground, ..Default::default() }.encode_to_vec()
}
