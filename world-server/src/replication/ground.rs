//! Which tiles of the ground one client holds, and which it gets next.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_domains::{Entity, EntityId, Heightfield};
use demesne_protocol::v1::{self, ground_layout::Kind};

use super::parts::Part;
use super::tiles::{Block, Key, TILE_CELLS, TileCache};
use crate::{limits, wire};

/// How far around its own tile a character gets terrain, unless its client wants less.
const RANGE_M: u32 = 256;
/// The least range in tiles gives every neighbour. The greatest keeps fine cells to 2 MB a client.
const RANGE_TILES: (u32, u32) = (2, 12);
/// A tile is dropped only this many tiles beyond the range, so that pacing about resends nothing.
const MARGIN_TILES: u32 = 2;

#[derive(Default)]
pub(super) struct GroundStream {
    /// As last sent. The default is no ground, which is also what a client starts with.
    layout: v1::GroundLayout,
    /// The tile that the character was in when `queue` was made.
    centre: Option<Key>,
    held: BTreeMap<Key, Held>,
    /// What is missing or stale, nearest last.
    queue: Vec<Key>,
    pending_sent: u32,
    /// 0 if the client has named none.
    range_m: u32,
    /// The domain's ground has changed since the last frame.
    reshaped: bool,
    /// The character could move with no news of it: it rides in something, or sees nothing.
    unwatched: bool,
}

struct Held {
    part: Arc<Part>,
    stale: bool,
}

impl GroundStream {
    pub(super) fn has_pending(&self) -> bool {
        !self.queue.is_empty()
    }

    pub(super) fn set_range(&mut self, range_m: u32) {
        if std::mem::replace(&mut self.range_m, range_m) != range_m {
            (self.centre, self.unwatched) = (None, true);
        }
    }

    /// Whether it must [`advance`](Self::advance) even if its client has no other news.
    pub(super) fn is_restless(&self) -> bool {
        self.reshaped || self.unwatched || self.has_pending()
    }

    /// Notes a change to the ground of `holder`, which touches `tiles` if it has any.
    pub(super) fn reshape(&mut self, holder: EntityId, tiles: Option<Block>) {
        if holder.0 != self.layout.holder {
            return;
        }
        self.reshaped = true;
        let Some(block) = tiles else { return };
        for (&key, held) in self.held.range_mut(block.first..=block.last) {
            if block.contains(key) {
                (held.stale, self.centre) = (true, None);
            }
        }
    }

    /// Adds the next tiles to `parts`, and returns the rest of the update if there is any news.
    pub(super) fn advance(
        &mut self,
        character: Option<Entity<'_>>,
        cache: &mut TileCache,
        credit: &mut i64,
        parts: &mut Vec<u8>,
    ) -> Option<v1::GroundUpdate> {
        let mut update = v1::GroundUpdate::default();
        let body = character.map(Entity::body);
        let place = body.and_then(|body| Some((body.parent()?, body.pos()?)));
        let holder = place.map(|(holder, _)| holder).filter(|holder| holder.bounds().is_some());
        if std::mem::take(&mut self.reshaped)
            || holder.map_or(0, |it| it.id().0) != self.layout.holder
        {
            let layout = holder.and_then(layout).unwrap_or_default();
            if layout != self.layout {
                *self = Self { layout, range_m: self.range_m, ..Self::default() };
                update.reset = Some(layout);
            }
        }
        self.unwatched = character.is_some_and(|it| Some(it) != body || !it.is_observer());

        let before = parts.len();
        if let Some((holder, pos)) = place
            && let (Some(terrain), Some(bounds)) = (holder.terrain(), holder.bounds())
        {
            // A transform can put it outside the domain, where no tile is kept up to date.
            let centre = Key::under(terrain, bounds.clamp(pos));
            if self.centre.replace(centre) != Some(centre) {
                update.dropped = self.plan(
                    centre,
                    range_tiles(terrain, self.range_m),
                    Block::over(terrain, bounds),
                );
            }
            self.send(credit, |key| cache.part(holder.id(), terrain, key), parts);
        }
        update.pending = self.queue.len() as u32;
        let recounted = std::mem::replace(&mut self.pending_sent, update.pending) != update.pending;
        let is_news = recounted
            || parts.len() > before
            || update.reset.is_some()
            || !update.dropped.is_empty();
        is_news.then_some(update)
    }

    /// Makes the queue afresh, and returns the tiles that are now too far away.
    fn plan(&mut self, centre: Key, range: u32, domain: Block) -> Vec<v1::TileKey> {
        let is_far = |key: &Key| key.distance_squared(centre) > (range + MARGIN_TILES).pow(2);
        let dropped =
            self.held.extract_if(.., |key, _| is_far(key)).map(|(key, _)| key.into()).collect();
        let missing = domain.around(centre, range).filter(|key| !self.held.contains_key(key));
        let stale = self.held.iter().filter(|(_, held)| held.stale).map(|(&key, _)| key);
        self.queue = missing.chain(stale).collect();
        self.queue.sort_unstable_by_key(|&key| Reverse((key.distance_squared(centre), key)));
        dropped
    }

    /// The tile underfoot goes whatever the credit.
    fn send(
        &mut self,
        credit: &mut i64,
        mut part_of: impl FnMut(Key) -> Arc<Part>,
        parts: &mut Vec<u8>,
    ) {
        for _ in 0..limits::TILES_PER_FRAME {
            let is_due = |key: &mut Key| *credit > 0 || Some(*key) == self.centre;
            let Some(key) = self.queue.pop_if(is_due) else { break };
            let part = part_of(key);
            // A change is known only by a box around it, which may take in tiles that it missed.
            if self.held.get(&key).is_none_or(|held| held.part != part) {
                parts.extend_from_slice(&part);
                *credit -= part.len() as i64;
            }
            self.held.insert(key, Held { part, stale: false });
        }
    }
}

fn range_tiles(terrain: &Heightfield, wanted_m: u32) -> u32 {
    let range_m = if wanted_m == 0 { RANGE_M } else { wanted_m.min(RANGE_M) };
    let tiles = (range_m as f32 / (terrain.cell_size() * TILE_CELLS as f32)).ceil() as u32;
    tiles.clamp(RANGE_TILES.0, RANGE_TILES.1)
}

fn layout(holder: Entity<'_>) -> Option<v1::GroundLayout> {
    let bounds = holder.bounds()?;
    let kind = match holder.terrain() {
        None => Kind::Floor(holder.ground(bounds.min.x, bounds.min.z).ok()?.height),
        Some(terrain) => Kind::Grid(v1::TerrainGrid {
            columns: terrain.columns(),
            rows: terrain.rows(),
            cell_size: terrain.cell_size(),
            origin_x: terrain.origin().x,
            origin_z: terrain.origin().y,
            tile_cells: TILE_CELLS,
        }),
    };
    Some(v1::GroundLayout {
        holder: holder.id().0,
        min: Some(wire::write_vec3(bounds.min)),
        max: Some(wire::write_vec3(bounds.max)),
        kind: Some(kind),
    })
}

#[cfg(test)]
mod tests {
    use demesne_domains::{Harness, Input, NewEntity, Op, Rules, TypeDeclaration, Vec2};
    use prost::Message;

    use super::*;

    #[test]
    fn a_client_with_no_credit_gets_only_the_tile_underfoot_and_shares_its_bytes() {
        let terrain = Heightfield::new(129, 129, 1.0, Vec2::ZERO, vec![0.0; 129 * 129]).unwrap();
        let rules = Rules::builder().with_terrain("land", terrain);
        let rules = rules.with_type(TypeDeclaration::new("world").with("terrain", "land"));
        let mut world = Harness::new(rules.build().unwrap());
        let walker =
            Op::create(world.root().id(), NewEntity::of("character").at([40.0, 0.0, 70.0]));
        let id = world.input(Input::Admin(walker)).unwrap().entity.unwrap().id();

        let (mut cache, mut streams) = (TileCache::default(), <[GroundStream; 2]>::default());
        let mut keys_sent = |stream: &mut GroundStream, has_credit| {
            let (mut parts, mut credit) = (Vec::new(), if has_credit { 9999 } else { 0 });
            stream.advance(world.entity(id).ok(), &mut cache, &mut credit, &mut parts);
            let tiles = v1::Frame::decode(&*parts).unwrap().ground.unwrap_or_default().tiles;
            Vec::from_iter(tiles.into_iter().filter_map(|tile| tile.key))
        };
        assert_eq!(keys_sent(&mut streams[0], false), [v1::TileKey { column: 1, row: 2 }]);
        assert_eq!(keys_sent(&mut streams[0], false), []);
        assert_eq!(keys_sent(&mut streams[0], true).len(), 15);
        assert_eq!(keys_sent(&mut streams[1], true).len(), 16);
        assert!(streams[0].held.values().all(|held| Arc::strong_count(&held.part) == 2));
        assert!(!streams[0].is_restless());
    }
}
