//! A hash of a world's whole state, kept up to date from the commits.

use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::rows::encode;
use crate::props::Props;
use crate::queue::{Job, JobKey};
use crate::tree::Motion;
use crate::{Entity, EntityId, Record, State};

/// The sum of one hash for each part of the state, so that a change costs only its own two hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Digest(u64);

impl Digest {
    pub(crate) fn of(state: &State) -> Self {
        let entities = state.living().flat_map(|entity| {
            [Self::entity_now(entity), Self::motion(entity.id(), entity.motion())]
        });
        let jobs = state.queue.iter().map(|(&key, job)| Self::job(key, job));
        let records = state.records.iter().map(|(key, record)| Self::record(key, record));
        Self(entities.chain(jobs).chain(records).fold(0, u64::wrapping_add))
    }

    /// With the clock, which changes too often to be worth summing.
    pub(crate) fn finish(self, state: &State) -> u64 {
        hash(&(self.0, &state.clock))
    }

    pub(crate) fn replace(&mut self, before: Option<u64>, after: Option<u64>) {
        self.0 = self.0.wrapping_sub(before.unwrap_or(0)).wrapping_add(after.unwrap_or(0));
    }

    pub(crate) fn entity_now(entity: Entity<'_>) -> u64 {
        Self::entity(entity, entity.parent().map(Entity::id), entity.state.tree.props(entity.slot))
    }

    pub(crate) fn entity(entity: Entity<'_>, parent: Option<EntityId>, props: &Props) -> u64 {
        hash(&(entity.id(), entity.entity_type().name(), parent, props))
    }

    /// Every walker needs two of these each tick, so it skips the encoder.
    #[inline]
    pub(crate) fn motion(id: EntityId, motion: &Motion) -> u64 {
        let Motion { pos, orientation, gait } = motion;
        let vectors = [pos.unwrap_or_default(), gait.velocity, gait.propel, gait.ground_normal];
        let floats =
            vectors.iter().flat_map(|vector| vector.to_array()).chain(orientation.to_array());
        let mut words = [[0; 4]; 17];
        for (word, float) in words.iter_mut().zip(floats) {
            // Adding zero turns -0.0 into 0.0: the two compare equal, so no commit tells them apart.
            *word = (float + 0.0).to_le_bytes();
        }
        words[16] = [pos.is_some().into(), gait.grounded.into(), gait.jump_buffer, 0];
        xxh3_64_with_seed(words.as_flattened(), id.0)
    }

    pub(crate) fn job(key: JobKey, job: &Job) -> u64 {
        hash(&(key.due, key.arrival, job))
    }

    pub(crate) fn record(key: &str, record: &Record) -> u64 {
        hash(&(key, record))
    }
}

fn hash(value: &impl Serialize) -> u64 {
    xxh3_64(&encode(value))
}
