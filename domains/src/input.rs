//! All that reaches a world from outside.

use std::ops::Range;

use demesne_physics::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Destination, EntityId, Group, Letter, Op, Subtree, Zones};

/// One thing from outside. A world's state and its inputs decide all that it does, so replaying
/// them gives the same bits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// Ids that the store has reserved for this world, above all that it was given before.
    Ids(Range<u64>),
    /// An admin's op. It needs neither sight nor reach.
    Admin(Op),
    /// A player's op, checked for ownership, sight and reach.
    Act {
        /// The character that the player controls.
        character: EntityId,
        /// Commits with the op's effects, and must be above the last. `None` is for ops that
        /// need not happen only once, such as Look.
        number: Option<u64>,
        /// What to do. Its `from` is replaced by `character`.
        op: Op,
    },
    /// Sets a walker's wish to move, which holds until the next.
    Steer {
        /// The walker.
        entity: EntityId,
        /// A direction in its domain's frame, as a fraction of its speed.
        propel: Vec3,
        /// Which way it faces, about +y; 0 faces -z.
        yaw: Option<f32>,
    },
    /// A walker takes no step in this tick, because its player's input for that step is late.
    Wait(EntityId),
    /// Finds the account's character of this name, or creates it, parked.
    TakeCharacter {
        /// The account, which the shell has authenticated.
        account: String,
        /// The character's name.
        name: String,
    },
    /// A player's character comes into the world. Joining twice is joining once.
    Join(EntityId),
    /// Notes which login plays a character that has joined. Later logins have higher numbers, so
    /// that one which has lost its stream can be told that another has taken over.
    #[doc(hidden)]
    Claim(EntityId, u64),
    /// A player's character leaves.
    Leave(EntityId),
    /// Every player's character leaves, as when the server stops or has crashed.
    LeaveAll,
    /// Takes an entity and all inside it out of the world. Characters among them leave first.
    Detach(EntityId),
    /// Puts a subtree in the world: in the root, unless the destination names a parent.
    Attach(Box<Subtree>, Destination),
    /// A column of the root's [blocks](crate::blocks) is ready, and enters the world.
    Load(crate::blocks::Arrival),
    /// These columns leave it. What is in them waits.
    Unload(Vec<[i32; 2]>),
    /// Makes a group of entities be as it says, as an admin.
    Place(Box<Group>),
    /// Says which zones the world has, and which are down.
    Zones(Box<Zones>),
    /// Letters from other zones, each sender's in order. Any that has come before is ignored.
    #[doc(hidden)]
    Receive(Vec<Letter>),
    /// Clears the outbox of these letters, which their targets have on disk.
    #[doc(hidden)]
    Forget(Vec<u64>),
    /// Takes back the traveller of this letter, which has not arrived and never will.
    #[doc(hidden)]
    Recall(u64),
}
