//! A world as bytes: the change sets of the journal, the save, checkpoints and the digest.
//!
//! A save is a set of rows, each a key and a MessagePack value. A change set is rows to write and
//! rows to remove. So a store can journal and fold them without knowing what they mean.

mod changes;
mod checkpoint;
mod digest;
mod meter;
pub mod readable;
mod rows;
mod save;

use serde::{Deserialize, Serialize};

pub(crate) use changes::{Changes, Edit, Touched};
pub use checkpoint::Checkpoint;
pub(crate) use checkpoint::{RELEASE, Residue};
pub(crate) use digest::{Digest, hash};
pub(crate) use meter::Meter;
pub(crate) use rows::{Change, Key, encode};
pub use rows::{ChangeSet, Row, SAVE_FORMAT};
pub(crate) use save::decode_nested;
pub use save::{LoadError, Save};

use crate::Random;

/// The state that changes with every tick or op, and that every change set so carries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub(crate) tick: u64,
    pub(crate) random: Random,
    /// How many jobs have ever been queued.
    pub(crate) arrivals: u64,
}
