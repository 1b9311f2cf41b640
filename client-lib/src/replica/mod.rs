//! The client's copy of what its character sees.

mod apply;
mod check;
mod entity;
mod terrain;
#[cfg(test)]
mod tests;
mod tile;
mod trade;
mod window;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use demesne_protocol::v1;
use glam::Vec3;

use self::terrain::TerrainUpdate;
pub(crate) use self::window::TileBlock;
pub use self::{
    check::FrameError,
    entity::{Entity, Task},
    terrain::Terrain,
    tile::{Tile, TileKey, Tiling},
    trade::{Goods, Trade},
};
use crate::{EntityId, Event, Surface};

/// All that one character sees, kept up to date by applying the server's frames. It does no I/O.
///
/// The entities are part of a tree, but not always a connected part: the character sees the holder
/// of its domain and nothing further up, so [`Entity::parent`] may name one that is not here.
#[derive(Clone, Debug, Default)]
pub struct Replica {
    tick: u64,
    welcome: Option<Welcome>,
    mover: Option<MoverState>,
    types: BTreeMap<String, Arc<v1::EntityType>>,
    models: BTreeMap<u32, Arc<v1::Shape>>,
    first_view_pending: u32,
    /// Shared with events, and copied only if one is still held when the entity changes.
    entities: BTreeMap<EntityId, Arc<Entity>>,
    /// (parent, child), so that one parent's children are a range.
    links: BTreeSet<(EntityId, EntityId)>,
    terrain: Option<Terrain>,
}

/// What the server says at the start of a play stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Welcome {
    /// The character being played.
    pub character: EntityId,
    /// The world's name.
    pub world: String,
    /// Ticks a second.
    pub tick_rate: u32,
    /// The number of the character's last action before this stream, or 0.
    pub last_action: u64,
    /// Rises each time the server starts, or the zone opens.
    pub epoch: u64,
    /// The zone that the character is in. Empty in a world that declares none.
    pub zone: String,
}

/// The state of the character's mover on the server, all but its position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoverState {
    /// The number of the last input applied, or 0.
    pub last_input: u64,
    /// In metres a second.
    pub velocity: Vec3,
    /// Whether it stands on something.
    pub grounded: bool,
    /// The normal of what it stands on.
    pub ground_normal: Vec3,
    /// How many more steps a jump that was asked for in the air stays wished for.
    pub jump_buffer: u32,
    /// How many later inputs the server had when it applied the last.
    pub inputs_waiting: u32,
}

impl Replica {
    /// Applies the next frame and returns what happened in it, in order. Replies are ignored.
    ///
    /// A frame with a welcome starts a new stream, so all that was seen before it disappears.
    /// A frame that contradicts the replica is an error, and changes nothing.
    pub fn apply(&mut self, mut frame: v1::Frame) -> Result<Vec<Event>, FrameError> {
        let base = if frame.welcome.is_some() { &Self::default() } else { &*self };
        let motions = check::check(base, &frame)?;
        let ground =
            frame.ground.take().map(|it| TerrainUpdate::read(base.terrain(), it)).transpose()?;
        let mut events = self.apply_checked(frame, motions);
        if let Some(ground) = ground {
            ground.apply(&mut self.terrain, &mut events);
        }
        Ok(events)
    }

    /// The tick whose end the replica shows. Quiet ticks send no frame, so it may lag the server's.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// What the server said at the start of the stream.
    pub fn welcome(&self) -> Option<&Welcome> {
        self.welcome.as_ref()
    }

    /// How many entities of the stream's first view are still to come. They come nearest first.
    pub fn first_view_pending(&self) -> u32 {
        self.first_view_pending
    }

    pub(crate) fn model(&self, number: u32) -> Option<&v1::Shape> {
        self.models.get(&number).map(Arc::as_ref)
    }

    /// The character being played.
    pub fn character(&self) -> Option<&Entity> {
        self.entity(self.welcome.as_ref()?.character)
    }

    /// The character's mover, once the server has sent it.
    pub fn mover(&self) -> Option<&MoverState> {
        self.mover.as_ref()
    }

    /// The number of the last input that the server applied, or 0.
    pub fn last_input(&self) -> u64 {
        self.mover.map_or(0, |mover| mover.last_input)
    }

    /// The ground of the character's physical domain, as far as it has come. `None` if the character
    /// is in no such domain.
    pub fn terrain(&self) -> Option<&Terrain> {
        self.terrain.as_ref()
    }

    /// The ground at a point of the character's domain, to the bit as the server has it. `None`
    /// outside the domain, and where no tile is held.
    pub fn ground(&self, x: f32, z: f32) -> Option<Surface> {
        self.terrain.as_ref()?.surface(x, z)
    }

    /// One entity, if it is in sight.
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(&id).map(Arc::as_ref)
    }

    /// Whether an entity is in sight.
    pub fn contains(&self, id: EntityId) -> bool {
        self.entities.contains_key(&id)
    }

    /// All entities in sight, in order of id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.entities.values().map(Arc::as_ref)
    }

    /// The children of `parent` that are in sight, in order of id.
    pub fn children(&self, parent: EntityId) -> impl Iterator<Item = &Entity> {
        let links = self.links.range((parent, EntityId(0))..=(parent, EntityId(u64::MAX)));
        links.filter_map(|&(_, child)| self.entity(child))
    }
}
