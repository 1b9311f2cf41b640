//! The ground of the character's domain.

use std::collections::BTreeMap;

use demesne_protocol::v1::{self, ground_layout::Kind};
use glam::Vec3;

use super::{FrameError, Tile, TileKey, Tiling, tile::Grid};
use crate::{Aabb, EntityId, Event, Surface, TileChange, wire};

/// The ground of the character's physical domain: a plain floor, or the tiles around the character.
#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    holder: EntityId,
    bounds: Aabb,
    form: Form,
    tiles: BTreeMap<TileKey, Tile>,
    pending: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Floor(f32),
    Tiled(Grid),
}

impl Terrain {
    /// The entity that holds the domain. Everything here is in its frame.
    pub fn holder(&self) -> EntityId {
        self.holder
    }

    /// The extent of the domain.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The y of the ground, if it is a plain floor and so has no tiles.
    pub fn floor(&self) -> Option<f32> {
        match self.form {
            Form::Floor(height) => Some(height),
            Form::Tiled(_) => None,
        }
    }

    /// Where its tiles lie, unless it is a plain floor.
    pub fn tiling(&self) -> Option<Tiling> {
        self.grid().map(Grid::tiling)
    }

    /// One tile, if it is held.
    pub fn tile(&self, key: TileKey) -> Option<&Tile> {
        self.tiles.get(&key)
    }

    /// All tiles that are held, in order of key.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = &Tile> {
        self.tiles.values()
    }

    /// How many tiles the server has yet to send or bring up to date. The tile under the character
    /// is never one of them.
    pub fn pending(&self) -> u32 {
        self.pending
    }

    pub(super) fn grid(&self) -> Option<Grid> {
        if let Form::Tiled(grid) = self.form { Some(grid) } else { None }
    }

    pub(super) fn surface(&self, x: f32, z: f32) -> Option<Surface> {
        if !self.bounds.contains(Vec3::new(x, self.bounds.min.y, z)) {
            return None;
        }
        match self.form {
            Form::Floor(height) => Some(Surface::new(height, Vec3::Y)),
            Form::Tiled(grid) => Some(self.tiles.get(&grid.tile_at(x, z))?.surface(x, z)),
        }
    }

    fn read(layout: v1::GroundLayout) -> Result<Option<Self>, FrameError> {
        let form = match layout.kind {
            Some(Kind::Floor(height)) => Form::Floor(height),
            Some(Kind::Grid(grid)) => {
                Form::Tiled(Grid::read(grid).ok_or(FrameError::BadTerrain("an impossible grid"))?)
            }
            _ => return Ok(None),
        };
        let [min, max] = [layout.min, layout.max].map(wire::read_vec3_or_zero);
        let (holder, bounds) = (EntityId(layout.holder), Aabb { min, max });
        Ok(Some(Self { holder, bounds, form, tiles: BTreeMap::new(), pending: 0 }))
    }

    fn read_tile(&self, tile: v1::TerrainTile) -> Option<Tile> {
        let (Form::Tiled(grid), key) = (self.form, tile.key?.into()) else { return None };
        let (samples, heights) = (grid.samples_in(key)?, tile.heights);
        let fits = [1, samples.element_product() as usize].contains(&heights.len());
        fits.then_some(Tile { key, grid, samples, heights })
    }
}

/// An update that is known to fit the terrain that it was read against.
pub(super) struct TerrainUpdate {
    reset: Option<Option<Terrain>>,
    dropped: Vec<v1::TileKey>,
    tiles: Vec<Tile>,
    pending: u32,
}

impl TerrainUpdate {
    pub(super) fn read(
        terrain: Option<&Terrain>,
        update: v1::GroundUpdate,
    ) -> Result<Self, FrameError> {
        let reset = update.reset.map(Terrain::read).transpose()?;
        let terrain = reset.as_ref().map_or(terrain, Option::as_ref);
        let is_held = |&key: &v1::TileKey| terrain.is_some_and(|it| it.tile(key.into()).is_some());
        if !update.dropped.iter().all(is_held) {
            return Err(FrameError::BadTerrain("a dropped tile that was never sent"));
        }
        let tiles =
            update.tiles.into_iter().map(|tile| terrain?.read_tile(tile)).collect::<Option<_>>();
        let tiles = tiles.ok_or(FrameError::BadTerrain("a tile that does not fit its grid"))?;
        Ok(Self { reset, dropped: update.dropped, tiles, pending: update.pending })
    }

    pub(super) fn apply(self, terrain: &mut Option<Terrain>, events: &mut Vec<Event>) {
        if let Some(fresh) = self.reset {
            reset(terrain, fresh, events);
        }
        let Some(terrain) = terrain else { return };
        let dropped = self.dropped.into_iter().filter_map(|key| terrain.tiles.remove(&key.into()));
        events.extend(dropped.map(|tile| went(tile.key)));
        for tile in self.tiles {
            let key = tile.key;
            let change =
                terrain.tiles.insert(key, tile).map_or(TileChange::Came, |_| TileChange::Changed);
            events.push(Event::Tile { key, change });
        }
        terrain.pending = self.pending;
    }
}

pub(super) fn reset(
    terrain: &mut Option<Terrain>,
    fresh: Option<Terrain>,
    events: &mut Vec<Event>,
) {
    if terrain.is_some() || fresh.is_some() {
        let old = std::mem::replace(terrain, fresh);
        events.extend(old.into_iter().flat_map(|old| old.tiles.into_keys()).map(went));
        events.push(Event::TerrainReset);
    }
}

fn went(key: TileKey) -> Event {
    Event::Tile { key, change: TileChange::Went }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Replica;

    /// 3 x 1 cells of 2 m from (10, 20), in tiles of 2 cells.
    fn frame(tiles: &[(u32, &[f32])]) -> v1::Frame {
        let grid = v1::TerrainGrid {
            columns: 4,
            rows: 2,
            cell_size: 2.0,
            origin_x: 10.0,
            origin_z: 20.0,
            tile_cells: 2,
        };
        let [min, max] = [[10.0, -9.0, 20.0], [16.0, 9.0, 22.0]].map(|corner| Some(corner.into()));
        let reset = Some(v1::GroundLayout { holder: 1, min, max, kind: Some(Kind::Grid(grid)) });
        let tiles = tiles.iter().map(|&(column, heights)| v1::TerrainTile {
            key: Some(v1::TileKey { column, row: 0 }),
            heights: heights.to_vec(),
        });
        let ground = v1::GroundUpdate { reset, tiles: tiles.collect(), ..Default::default() };
        v1::Frame { ground: Some(ground), ..Default::default() }
    }

    #[test]
    fn a_tile_at_the_edge_is_cut_short_and_split_along_its_diagonal() {
        let mut replica = Replica::default();
        replica.apply(frame(&[(1, &[0.0, 0.0, 0.0, 4.0])])).unwrap();
        let tile = replica.terrain().unwrap().tiles().next().unwrap();
        let corners = [[14.0, 0.0, 20.0], [16.0, 0.0, 20.0], [14.0, 0.0, 22.0], [16.0, 4.0, 22.0]];
        assert_eq!(Vec::from_iter(tile.vertices()), corners.map(Vec3::from));
        assert_eq!(Vec::from_iter(tile.triangles()), [[0, 3, 1], [0, 2, 3]]);
        let heights = [13.0, 15.0, 16.5].map(|x| replica.ground(x, 21.0).map(|it| it.height));
        assert_eq!(heights, [None, Some(2.0), None]);
    }

    #[test]
    fn a_tile_that_does_not_fit_is_an_error_and_changes_nothing() {
        let mut replica = Replica::default();
        for tile in [(0, &[0.0; 4][..]), (0, &[]), (2, &[0.0]), (u32::MAX, &[0.0])] {
            assert!(matches!(replica.apply(frame(&[tile])), Err(FrameError::BadTerrain(_))));
            assert_eq!(replica.terrain(), None);
        }
    }
}
