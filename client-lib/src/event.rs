//! What a character perceives.

use std::sync::Arc;

use crate::{Entity, EntityId, Error, TileKey, Value, Vec3};

/// One thing that happened, as the character perceived it.
///
/// The replica may have moved on by the time an event is read, so an id in one may be gone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// An entity came into sight, in this state.
    Appeared(Arc<Entity>),
    /// An entity went out of sight or was deleted. This was its last known state.
    Disappeared(Arc<Entity>),
    /// Some of an entity's properties changed, or else its collider or its type did.
    Updated {
        /// The entity.
        id: EntityId,
        /// The properties that were set or removed, in order of name.
        names: Vec<String>,
    },
    /// An entity's position, orientation, velocity or parent changed.
    Moved {
        /// The entity.
        id: EntityId,
        /// Whether its parent changed.
        reparented: bool,
        /// Whether it got there without travelling, as it does when its parent changes.
        teleported: bool,
    },
    /// Someone spoke.
    Heard {
        /// Who, if the character could see them.
        speaker: Option<EntityId>,
        /// What they said.
        text: String,
    },
    /// An entity came into a trigger.
    Entered {
        /// The entity.
        id: EntityId,
        /// The trigger.
        trigger: EntityId,
    },
    /// An entity went out of a trigger.
    Left {
        /// The entity.
        id: EntityId,
        /// The trigger.
        trigger: EntityId,
    },
    /// An entity's task took effect.
    TaskDone {
        /// Whose task it was.
        id: EntityId,
        /// The use that it was for.
        verb: String,
    },
    /// An entity's task ended unfinished.
    TaskEnded {
        /// Whose task it was.
        id: EntityId,
        /// The use that it was for.
        verb: String,
    },
    /// One of the character's trades was carried out.
    Traded {
        /// Who it was with.
        partner: EntityId,
    },
    /// One of the character's trades ended, and nothing changed hands.
    TradeEnded {
        /// Who it was with.
        partner: EntityId,
    },
    /// A projectile struck something. The projectile and the solid that it met each get one.
    Hit {
        /// The projectile, or the solid.
        id: EntityId,
        /// Where the projectile stopped.
        pos: Vec3,
        /// The unit normal of the surface that it met.
        normal: Vec3,
        /// The projectile's velocity just before.
        velocity: Vec3,
    },
    /// An entity was seen to do something that a ruleset names.
    Saw {
        /// The entity.
        id: EntityId,
        /// The ruleset's name for the deed.
        name: String,
        /// The ruleset's details, or null.
        data: Value,
    },
    /// A kit's ruleset has told the character something, in the kit's own form.
    Message {
        /// The kit.
        kit: String,
        /// Which of the kit's messages it is.
        kind: String,
        /// The message.
        bytes: Vec<u8>,
    },
    /// The [terrain](crate::Replica::terrain) is another, or there is none, as when the character
    /// changes domain. The tiles of the last have gone, each with its own event before this one.
    TerrainReset,
    /// A tile of the terrain came, changed or went.
    Tile {
        /// The tile.
        key: TileKey,
        /// Which of those.
        change: TileChange,
    },
    /// The server has answered an action of a [`Game`](crate::Game). If it was applied, that is on
    /// the server's disk, and the replica shows it.
    Replied {
        /// What [`Game::act`](crate::Game::act) returned.
        number: u64,
        /// The entity that resulted, if the character sees it and the first reply was not lost; or
        /// else the refusal.
        outcome: Result<Option<EntityId>, Error>,
    },
    /// A [`Game`](crate::Game) has lost its stream. If another follows, all that was in sight
    /// disappears, and the present view appears.
    StreamLost(Error),
    /// Events went unread for so long that the oldest were dropped. The replica is still right.
    Missed {
        /// How many were dropped.
        count: u64,
    },
}

/// What became of a tile of terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileChange {
    /// It came into range.
    Came,
    /// Some of its heights changed.
    Changed,
    /// It was left behind.
    Went,
}
