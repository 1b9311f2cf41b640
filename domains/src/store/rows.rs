//! The keys and values of the save format.
//!
//! | Key | Value |
//! |---|---|
//! | `c` | the format's version, then the clock |
//! | `e`, id | an entity: its type's name, parent, own properties and motion |
//! | `m`, id | that entity's motion, newer than the one in its `e` row |
//! | `j`, due tick, arrival | a queued op or broadcast |
//! | `r`, `owner/key` | a ruleset's record |
//!
//! Numbers in keys are eight bytes, big-endian.

use std::sync::Arc;

use serde::Serialize;

use super::Clock;
use crate::queue::{Job, JobKey};
use crate::tree::Motion;
use crate::{EntityId, Record, Snapshot, State};

/// The version of the rows that this release writes. It opens this version and every earlier one.
pub const SAVE_FORMAT: u32 = 1;

pub(super) const CLOCK: u8 = b'c';
pub(super) const ENTITY: u8 = b'e';
pub(super) const MOTION: u8 = b'm';
pub(super) const JOB: u8 = b'j';
pub(super) const RECORD: u8 = b'r';

/// One row of a save to write, or to remove.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// A later row with the same key replaces this one.
    pub key: Vec<u8>,
    /// `None` removes the row.
    pub value: Option<Vec<u8>>,
}

/// What one step changed. Written in order and each whole, change sets keep a save that is the
/// world as it was at the end of one tick, except that plain motion may be half a second older.
///
/// It shares its values with the world, and is encoded only by [`rows`](Self::rows): call that off
/// the tick thread.
#[derive(Clone, Debug, Default)]
pub struct ChangeSet {
    pub(crate) clock: Option<Clock>,
    pub(crate) changes: Vec<Change>,
    pub(crate) motions: Vec<(EntityId, Motion)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Created(Snapshot),
    Written(Snapshot),
    Deleted(EntityId),
    Job(JobKey, Option<Arc<Job>>),
    Record(String, Option<Record>),
}

/// What a [`Change`] is about.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Entity(EntityId),
    Job(JobKey),
    Record(String),
}

impl ChangeSet {
    /// Whether nothing changed but the clock and plain motion, which a store may take its time over.
    #[doc(hidden)]
    pub fn is_only_motion(&self) -> bool {
        self.changes.is_empty()
    }

    /// Roughly how many rows it has.
    #[doc(hidden)]
    pub fn size_hint(&self) -> usize {
        1 + self.changes.len() + self.motions.len()
    }

    /// Encodes it.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let clock = self.clock.iter().map(|clock| row(CLOCK, &[], Some((SAVE_FORMAT, clock))));
        let changes = self.changes.iter().flat_map(Change::rows).flatten();
        let motions = self.motions.iter().map(|(id, motion)| id_row(MOTION, *id, Some(motion)));
        clock.chain(changes).chain(motions)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        let changed = self.changes.iter().map(|change| match change {
            Change::Created(entity) | Change::Written(entity) => Key::Entity(entity.id),
            Change::Deleted(id) => Key::Entity(*id),
            Change::Job(key, _) => Key::Job(*key),
            Change::Record(key, _) => Key::Record(key.clone()),
        });
        changed.chain(self.motions.iter().map(|&(id, _)| Key::Entity(id)))
    }
}

impl Key {
    /// The change that makes any save agree with `state` about this.
    pub(crate) fn change_in(self, state: &State) -> Change {
        match self {
            Self::Entity(id) => {
                state.entity(id).map_or(Change::Deleted(id), |it| Change::Written(it.snapshot()))
            }
            Self::Job(key) => Change::Job(key, state.queue.get(&key).cloned()),
            Self::Record(key) => Change::Record(key.clone(), state.records.get(&key).cloned()),
        }
    }
}

impl Change {
    fn rows(&self) -> [Option<Row>; 2] {
        let removal = |kind, id| Some(id_row(kind, id, None::<()>));
        match self {
            Self::Created(entity) => [Some(entity_row(entity)), None],
            Self::Written(entity) => [Some(entity_row(entity)), removal(MOTION, entity.id)],
            Self::Deleted(id) => [removal(ENTITY, *id), removal(MOTION, *id)],
            Self::Job(key, job) => {
                let key = [key.due.to_be_bytes(), key.arrival.to_be_bytes()];
                [Some(row(JOB, key.as_flattened(), job.as_ref())), None]
            }
            Self::Record(key, record) => [Some(row(RECORD, key.as_bytes(), record.as_ref())), None],
        }
    }
}

fn entity_row(entity: &Snapshot) -> Row {
    let value = (entity.entity_type.name(), entity.parent, &entity.props, &entity.motion);
    id_row(ENTITY, entity.id, Some(value))
}

fn id_row(kind: u8, id: EntityId, value: Option<impl Serialize>) -> Row {
    row(kind, &id.0.to_be_bytes(), value)
}

fn row(kind: u8, key: &[u8], value: Option<impl Serialize>) -> Row {
    Row { key: [&[kind], key].concat(), value: value.map(|value| encode(&value)) }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(value).expect("our own types encode, and a Vec takes every write")
}
