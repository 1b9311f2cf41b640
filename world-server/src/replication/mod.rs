//! Turns a tick's output into one frame for each client. It does no I/O.
//!
//! It decides nothing about sight: the output names each audience, and this only encodes. Each
//! change is encoded once, and only if some client is in its audience.

mod ground;
mod parts;
mod tiles;

use std::collections::{BTreeMap, HashMap, HashSet};

use demesne_domains::{Entity, EntityId, State, TickOutput};
use demesne_physics::Lookup;
use demesne_protocol::{EncodedFrame, v1};
use prost::Message;

use ground::GroundStream;
use parts::Part;
use tiles::TileCache;

#[derive(Default)]
pub(crate) struct Replicator {
    /// Finds a viewer for each member of each audience, so it has to be quick.
    places: Lookup<EntityId, usize>,
    viewers: Vec<Viewer>,
    types: HashMap<String, Part>,
    tiles: TileCache,
}

/// One client's side of replication.
struct Viewer {
    character: EntityId,
    /// The shared parts of its next frame.
    parts: Vec<u8>,
    /// The rest of its next frame.
    own: v1::Frame,
    /// What appears in its next frame, and so needs no update in it. In order.
    appearing: Vec<EntityId>,
    types_sent: HashSet<String>,
    last_input: u64,
    last_mover: Option<v1::Mover>,
    ground: GroundStream,
}

impl Replicator {
    /// Starts a stream for the welcome's character, whose first frame is its whole view.
    pub(crate) fn add(&mut self, welcome: v1::Welcome) {
        let character = EntityId(welcome.character);
        self.remove(character);
        self.places.insert(character, self.viewers.len());
        self.viewers.push(Viewer {
            character,
            parts: Vec::new(),
            own: v1::Frame { welcome: Some(welcome), ..Default::default() },
            appearing: Vec::new(),
            types_sent: HashSet::new(),
            last_input: 0,
            last_mover: None,
            ground: GroundStream::default(),
        });
    }

    pub(crate) fn remove(&mut self, character: EntityId) {
        let Some(place) = self.places.remove(&character) else { return };
        self.viewers.swap_remove(place);
        if let Some(moved) = self.viewers.get(place) {
            self.places.insert(moved.character, place);
        }
    }

    /// Notes the number of the movement input that was just applied.
    pub(crate) fn note_input(&mut self, character: EntityId, number: u64) {
        if let Some(viewer) = self.viewer(character) {
            viewer.last_input = number;
        }
    }

    /// Adds a reply to the character's next frame.
    pub(crate) fn reply(&mut self, character: EntityId, reply: v1::Reply) {
        if let Some(viewer) = self.viewer(character) {
            viewer.own.replies.push(reply);
        }
    }

    pub(crate) fn has_tiles_pending(&self) -> bool {
        self.viewers.iter().any(|viewer| viewer.ground.has_pending())
    }

    /// The frame of each client that has news. `world` must be as `output` left it, and every output
    /// must come here. Terrain beyond the tile underfoot waits for a client unless it `keeps_up`.
    pub(crate) fn frames(
        &mut self,
        world: &State,
        output: &TickOutput,
        keeps_up: impl Fn(EntityId) -> bool,
    ) -> Vec<(EntityId, EncodedFrame)> {
        if self.viewers.is_empty() {
            return Vec::new();
        }
        self.add_sightings(world, output);
        for update in &output.updates {
            let Ok(entity) = world.entity(update.entity) else { continue };
            self.share(output.update_audience(update), Some(update.entity), || {
                parts::update(entity, update)
            });
            if self.places.contains(&update.entity) && entity.is_observer() {
                self.share(&[update.entity], Some(update.entity), || {
                    parts::private(entity, update.props())
                });
            }
        }
        for moved in &output.moved {
            self.share(output.moved_audience(moved), Some(moved.entity), || parts::motion(moved));
        }
        for delivery in &output.deliveries {
            self.share(&delivery.audience, None, || parts::perception(&delivery.perception));
        }
        for reshaped in &output.reshaped {
            let tiles = self.tiles.forget(world, reshaped);
            self.viewers.iter_mut().for_each(|it| it.ground.reshape(reshaped.holder, tiles));
        }
        let frames = self.viewers.iter_mut().filter_map(|viewer| {
            Some((viewer.character, viewer.finish(world, &mut self.tiles, &keeps_up)?))
        });
        frames.collect()
    }

    fn add_sightings(&mut self, world: &State, output: &TickOutput) {
        for sightings in output.sightings.chunk_by(|a, b| a.observer == b.observer) {
            let viewer = self.viewer(sightings[0].observer);
            let Some(viewer) = viewer.filter(|viewer| viewer.own.welcome.is_none()) else {
                continue;
            };
            for sighting in sightings {
                if sighting.appeared {
                    viewer.appearing.push(sighting.entity);
                } else {
                    viewer.own.disappeared.push(sighting.entity.0);
                }
            }
        }
        let mut appearances = BTreeMap::new();
        for viewer in &mut self.viewers {
            if viewer.own.welcome.is_some() {
                viewer.appearing = whole_view(world, viewer.character);
            }
            for entity in viewer.appearing.iter().filter_map(|&id| world.entity(id).ok()) {
                let name = entity.entity_type().name();
                if !viewer.types_sent.contains(name) {
                    viewer.types_sent.insert(name.to_owned());
                    let part = self.types.entry(name.to_owned());
                    viewer
                        .parts
                        .extend(&*part.or_insert_with(|| parts::entity_type(entity.entity_type())));
                }
                viewer.parts.extend(
                    &*appearances.entry(entity.id()).or_insert_with(|| parts::appearance(entity)),
                );
                if entity.id() == viewer.character {
                    viewer.parts.extend(parts::private_appearance(entity));
                }
            }
            viewer.appearing.sort_unstable();
        }
    }

    /// Gives one part to each client in `audience`, but not to one for whom the entity that it
    /// `updates` is only now appearing.
    fn share(
        &mut self,
        audience: &[EntityId],
        updates: Option<EntityId>,
        encode: impl Fn() -> Part,
    ) {
        let mut part = None;
        for &observer in audience {
            if let Some(viewer) = self.viewer(observer)
                && updates.is_none_or(|entity| viewer.appearing.binary_search(&entity).is_err())
            {
                viewer.parts.extend_from_slice(part.get_or_insert_with(&encode));
            }
        }
    }

    fn viewer(&mut self, character: EntityId) -> Option<&mut Viewer> {
        self.places.get(&character).map(|&place| &mut self.viewers[place])
    }
}

impl Viewer {
    fn finish(
        &mut self,
        world: &State,
        tiles: &mut TileCache,
        keeps_up: impl Fn(EntityId) -> bool,
    ) -> Option<EncodedFrame> {
        self.appearing = Vec::new();
        let character = world.entity(self.character).ok();
        let mover = character.map(|entity| parts::mover(entity, self.last_input));
        if mover != self.last_mover {
            (self.own.mover, self.last_mover) = (mover, mover);
        }
        // A character that has moved has news, so an idle one is not even looked at.
        if self.has_news() || self.ground.is_restless() {
            let keeps_up = || keeps_up(self.character);
            self.own.ground = self.ground.advance(character, tiles, keeps_up, &mut self.parts);
        }
        if !self.has_news() {
            return None;
        }
        let own = v1::Frame { tick: world.tick(), ..std::mem::take(&mut self.own) };
        let mut bytes = Vec::with_capacity(own.encoded_len() + self.parts.len());
        own.encode(&mut bytes).expect("a Vec has room for anything");
        // The buffer keeps about the size of a usual frame, not that of the first.
        self.parts.shrink_to(2 * self.parts.len() + 1024);
        bytes.append(&mut self.parts);
        Some(EncodedFrame(bytes.into()))
    }

    fn has_news(&self) -> bool {
        !self.parts.is_empty() || self.own != v1::Frame::default()
    }
}

/// Parents first.
fn whole_view(world: &State, character: EntityId) -> Vec<EntityId> {
    let mut view = world.entity(character).map(Entity::view).unwrap_or_default();
    view.sort_by_cached_key(|&id| world.entity(id).map_or(0, |entity| entity.ancestors().count()));
    view
}
