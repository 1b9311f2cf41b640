//! The ground and the sky of the domain that is shown.

use std::collections::BTreeMap;

use demesne_client_lib::{Aabb, Entity, EntityId, Game, Replica, TileKey, Value};
use demesne_protocol::look::{self, GroundLook, LookError, Sound};
use demesne_render::{Color, Scene, Sky, Terrain, TerrainLook};
use glam::{UVec2, Vec3Swizzles};

use super::library::Library;
use crate::Notices;

/// Pings bring a frame each second, so a clock that is further ahead is that of a paused world.
const LONGEST_QUIET_S: f64 = 2.5;
const FLOOR_TILES: u32 = 4;
const FLOOR_TILE_CELLS: u32 = 32;

#[derive(Default)]
pub(super) struct Land {
    /// The holder of the domain whose frame the scene is in.
    pub(super) anchor: Option<EntityId>,
    /// Those that the library has been asked for.
    pub(super) sounds: BTreeMap<String, Sound>,
    sky: look::Sky,
    ground: GroundLook,
}

impl Land {
    /// Shows the ground of the character's domain.
    pub(super) fn reset(&mut self, replica: &Replica, has_own_floor: bool, scene: &mut Scene) {
        self.anchor = replica.terrain().map(|it| it.holder());
        scene.terrain = replica.terrain().and_then(|terrain| match terrain.tiling() {
            Some(it) => Terrain::new(it.origin, it.cell_size, it.tile_cells).ok(),
            None => floor(terrain.bounds(), terrain.floor().filter(|_| !has_own_floor)?),
        });
        let tiles = replica.terrain().into_iter().flat_map(|it| it.tiles());
        tiles.for_each(|tile| self.follow_tile(tile.key(), replica, scene));
    }

    pub(super) fn follow_tile(&self, key: TileKey, replica: &Replica, scene: &mut Scene) {
        let held = replica.terrain().filter(|it| Some(it.holder()) == self.anchor);
        let (Some(held), Some(drawn)) = (held, &mut scene.terrain) else { return };
        let at = UVec2::new(key.column, key.row);
        match held.tile(key) {
            Some(tile) => {
                let heights = tile.vertices().map(|vertex| vertex.y);
                let set = drawn.set_tile(at, UVec2::new(tile.columns(), tile.rows()), heights);
                set.unwrap_or_else(|error| tracing::debug!("a tile is not drawn: {error}"));
            }
            None => _ = drawn.remove_tile(at),
        }
    }

    /// Reads the anchor's properties. An inner domain keeps the sky and sounds that it does not set.
    pub(super) fn read(&mut self, replica: &Replica, library: &mut Library, notices: &mut Notices) {
        let Some(holder) = self.anchor.and_then(|id| replica.entity(id)) else { return };
        let usual = if holder.parent().is_none() { look::Sky::default() } else { self.sky };
        self.sky = read(holder, "sky", look::Sky::read, notices).unwrap_or(usual);
        self.ground = read(holder, "ground-look", GroundLook::read, notices).unwrap_or_default();
        for (name, sound) in
            read(holder, "sounds", look::read_sounds, notices).into_iter().flatten()
        {
            if self.sounds.insert(name.clone(), sound.clone()).as_ref() != Some(&sound) {
                library.load_sound(name, sound);
            }
        }
    }

    /// `sea` is the level of any endless water, along which there is a beach.
    pub(super) fn show(&self, game: &Game, sea: Option<f32>, scene: &mut Scene) {
        let rate = game.replica().welcome().map_or(1, |it| it.tick_rate.max(1));
        let [now, newest] =
            [game.server_tick(), game.replica().tick() as f64].map(|it| it / f64::from(rate));
        scene.sky = Sky::at(self.sky.time_of_day(now.min(newest + LONGEST_QUIET_S)));
        (scene.sky.clouds, scene.sky.latitude) = (self.sky.clouds, self.sky.latitude);

        let (Some(Terrain { look, .. }), own) = (&mut scene.terrain, &self.ground) else { return };
        *look = TerrainLook::default();
        for (color, own) in [
            (&mut look.grass, own.grass),
            (&mut look.dry_grass, own.dry_grass),
            (&mut look.soil, own.soil),
            (&mut look.rock, own.rock),
            (&mut look.sand, own.sand),
            (&mut look.snow, own.snow),
        ] {
            *color = own.map_or(*color, Color::hex);
        }
        look.sand_height = own.sand_height.unwrap_or(sea.map_or(-40_000.0, |level| level + 1.0));
        look.snow_height = own.snow_height.unwrap_or(look.snow_height + sea.unwrap_or(0.0));
        look.rock_slope = own.rock_slope.unwrap_or(look.rock_slope);
        look.grass_height = own.grass_height.unwrap_or(look.grass_height);
    }
}

fn read<T>(
    holder: &Entity,
    name: &str,
    read: fn(&Value) -> Result<T, LookError>,
    notices: &mut Notices,
) -> Option<T> {
    read(holder.prop(name)?)
        .map_err(|error| notices.warn(format!("the world's {name} is ignored: {error}")))
        .ok()
}

/// A plain floor as level terrain, to the nearest cell.
fn floor(bounds: Aabb, height: f32) -> Option<Terrain> {
    let size = bounds.size().xz();
    let cell = (size.max_element() / (FLOOR_TILES * FLOOR_TILE_CELLS) as f32).max(0.05);
    let mut terrain = Terrain::new(bounds.min.xz(), cell, FLOOR_TILE_CELLS).ok()?;
    for key in
        (0..FLOOR_TILES * FLOOR_TILES).map(|at| UVec2::new(at % FLOOR_TILES, at / FLOOR_TILES))
    {
        let cells = (size / cell).round().as_uvec2().saturating_sub(key * FLOOR_TILE_CELLS);
        let samples = cells.min(UVec2::splat(FLOOR_TILE_CELLS)) + 1;
        // A tile beyond the shorter side has no cells, and is refused.
        _ = terrain.set_tile(key, samples, vec![height; samples.element_product() as usize]);
    }
    Some(terrain)
}
