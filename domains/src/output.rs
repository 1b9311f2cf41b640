//! What a step hands to its owner.

use std::ops::Range;

use demesne_physics::{Aabb, Vec3};
use serde::{Deserialize, Serialize};

use crate::history::Footprint;
use crate::props::Name;
use crate::{
    ChangeSet, EntityId, Error, Message, Placing, Reloaded, Snapshot, Subtree, Tracing, Value,
};

/// All that happened in one step, in an order that depends on nothing but state and inputs.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct TickOutput {
    /// The tick that has just ended.
    pub tick: u64,
    /// One for each input, in order.
    pub outcomes: Vec<Result<Outcome, Error>>,
    /// What happened, in order.
    pub events: Vec<Event>,
    /// Appearances and Disappearances, by observer. For each, Disappearances come first, and
    /// parents appear before their children.
    pub sightings: Vec<Sighting>,
    /// One for each entity that changed but did more than plain motion, and was not created or deleted.
    pub updates: Vec<Update>,
    /// One for each entity that did nothing but plain motion: it walked, turned, tumbled or flew.
    pub moved: Vec<Moved>,
    /// The broadcasts that came due, in order.
    pub deliveries: Vec<Delivery>,
    /// Where the ground changed.
    pub reshaped: Vec<Reshaped>,
    /// The cells of the root's [blocks](crate::blocks) that were written, in order and perhaps twice.
    pub changed_blocks: Vec<demesne_physics::IVec3>,
    /// What the store must add to its journal.
    pub changes: ChangeSet,
    /// If the world has taken other rules, what replicas must learn anew.
    pub reloaded: Option<Reloaded>,
    /// What there is to tell operators.
    pub tracing: Tracing,
    pub(crate) audiences: Vec<EntityId>,
    pub(crate) footprint: Option<Footprint>,
    pub(crate) undo: Option<ChangeSet>,
}

impl TickOutput {
    /// The observers, in order of id, that see the entity of `update` at the end of this tick.
    pub fn update_audience(&self, update: &Update) -> &[EntityId] {
        &self.audiences[update.audience.clone()]
    }

    /// The observers, in order of id, that see the entity of `moved` at the end of this tick.
    pub fn moved_audience(&self, moved: &Moved) -> &[EntityId] {
        &self.audiences[moved.audience.clone()]
    }
}

/// What came of an input that was applied.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The entity that an op created or was done to, or the character taken, as it was right
    /// afterwards. `None` if it is gone, and for other inputs.
    pub entity: Option<Box<Snapshot>>,
    /// Whether the input created that entity.
    pub created: bool,
    /// What a Detach took out.
    pub subtree: Option<Box<Subtree>>,
    /// What a Place changed, or would.
    pub placings: Vec<Placing>,
}

/// An entity came into an observer's view, or left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sighting {
    /// Whose view changed.
    pub observer: EntityId,
    /// What appeared or disappeared.
    pub entity: EntityId,
    /// True for an Appearance, false for a Disappearance.
    pub appeared: bool,
    /// How many ancestors an entity that appeared has.
    pub(crate) depth: u8,
}

/// What changed in an entity. The new values are in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update {
    /// The entity.
    pub entity: EntityId,
    /// Whether its parent, position, orientation or velocity changed.
    pub relocated: bool,
    /// Where it was before, unless it has changed parent or has been put further away than it can
    /// have travelled.
    pub travelled_from: Option<Vec3>,
    /// Whether its [collider](crate::Entity::collider) changed.
    pub collider_changed: bool,
    pub(crate) props: Vec<Name>,
    pub(crate) audience: Range<usize>,
}

impl Update {
    /// The properties that changed, in order of name, private ones included.
    pub fn props(&self) -> impl Iterator<Item = &str> {
        self.props.iter().map(|name| &**name)
    }
}

/// The plain motion of a walker, a rigid body or a projectile. Its new place is in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// The entity.
    pub entity: EntityId,
    /// Where it was.
    pub from: Vec3,
    /// Whether its orientation changed.
    pub turned: bool,
    pub(crate) audience: Range<usize>,
}

/// A part of a physical domain whose ground changed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reshaped {
    /// The domain's holder.
    pub holder: EntityId,
    /// Its x and z bound the change.
    pub region: Aabb,
}

/// A perception, and the observers that it was meant for when it was queued.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Delivery {
    /// In order of id.
    pub audience: Vec<EntityId>,
    /// What they perceive.
    pub perception: Perception,
}

/// Something that is heard or seen to happen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Perception {
    /// Speech.
    #[non_exhaustive]
    Sound {
        /// `None` for those who could not see the speaker.
        speaker: Option<EntityId>,
        /// What was said.
        text: String,
    },
    /// An entity does something that the core or a ruleset names.
    #[non_exhaustive]
    Sight {
        /// Who does it.
        entity: EntityId,
        /// What it does.
        name: String,
        /// More about it.
        data: Value,
    },
    /// A kit tells its client something.
    Message(Message),
}

/// Something that happened in a step. An op that fails leaves no event but [`Event::Failed`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// An entity was created.
    Created(EntityId),
    /// An entity was deleted.
    Deleted(EntityId),
    /// An entity and all inside it were taken out, to go to another world.
    Detached(EntityId),
    /// An entity and all inside it came from another world.
    Attached(EntityId),
    /// A player's character is on its way to another zone.
    Departed(EntityId),
    /// An entity changed parent.
    #[non_exhaustive]
    Reparented {
        /// The entity.
        entity: EntityId,
        /// Its old parent.
        from: EntityId,
        /// Its new parent.
        to: EntityId,
    },
    /// A part of a stack became a new entity, with no [`Event::Created`].
    #[non_exhaustive]
    Split {
        /// The stack.
        from: EntityId,
        /// The part.
        part: EntityId,
    },
    /// A stack joined another and is gone, with no [`Event::Deleted`].
    #[non_exhaustive]
    Merged {
        /// The stack that is gone.
        entity: EntityId,
        /// The stack that it joined.
        into: EntityId,
    },
    /// An entity came into a trigger or went out of it, and no ruleset handled that.
    #[non_exhaustive]
    Triggered {
        /// The trigger.
        trigger: EntityId,
        /// Who came or went.
        entity: EntityId,
        /// True if it came in.
        entered: bool,
    },
    /// Two entities completed a trade.
    Traded([EntityId; 2]),
    /// A slot was filled or emptied.
    #[non_exhaustive]
    Wielded {
        /// Whose slot it is.
        holder: EntityId,
        /// The slot.
        slot: String,
        /// What is in it now.
        item: Option<EntityId>,
    },
    /// An entity spoke.
    #[non_exhaustive]
    Talked {
        /// Who spoke.
        speaker: EntityId,
        /// What was said.
        text: String,
    },
    /// An entity was hit, and no ruleset handled it.
    #[non_exhaustive]
    Hit {
        /// Who hit, if anyone did.
        by: Option<EntityId>,
        /// Who was hit.
        target: EntityId,
        /// The op's data.
        data: Value,
    },
    /// A player's character came into the world.
    Joined(EntityId),
    /// A player's character left.
    Left(EntityId),
    /// An event that a ruleset [emitted](crate::Context::emit).
    #[non_exhaustive]
    Named {
        /// Its name.
        name: String,
        /// Who it happened to.
        subject: EntityId,
        /// More about it.
        data: Value,
    },
    /// A queued op, a system, a task, a Hit of a projectile or a leave hook failed, and was undone.
    #[non_exhaustive]
    Failed {
        /// The op's target, the system's domain, or the character.
        subject: EntityId,
        /// Why.
        error: Error,
    },
}
