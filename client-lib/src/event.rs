//! What a character perceives.

use std::sync::Arc;

use crate::{Entity, EntityId, Value};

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
    /// Some of an entity's properties changed.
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
    },
    /// Someone spoke.
    Heard {
        /// Who, if the character could see them.
        speaker: Option<EntityId>,
        /// What they said.
        text: String,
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
    /// Events went unread for so long that the oldest were dropped. The replica is still right.
    Missed {
        /// How many were dropped.
        count: u64,
    },
}
