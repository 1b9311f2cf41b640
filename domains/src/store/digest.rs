//! A hash of a world's whole state, kept up to date from the commits.

use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::rows::encode;
use crate::props::Props;
use crate::queue::{Job, JobKey};
use crate::tree::{Gait, Motion};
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

    /// Every walker needs two of these each tick, so it skips the encoder. It writes whole words,
    /// since the hash would stall on reading two narrow writes as one.
    #[inline]
    pub(crate) fn motion(id: EntityId, motion: &Motion) -> u64 {
        let Motion { pos, orientation, gait } = motion;
        let Gait { velocity, propel, ground_normal: normal, spin, grounded, jump_buffer } = *gait;
        let (flags, pos) =
            ([pos.is_some().into(), grounded.into(), jump_buffer, 0], pos.unwrap_or_default());
        // Adding zero turns -0.0 into 0.0: the two compare equal, so no commit tells them apart.
        let bits = |float: f32| u64::from((float + 0.0).to_bits());
        let pair = |low, high| bits(low) | bits(high) << 32;
        let words = [
            pair(pos.x, pos.y),
            pair(pos.z, velocity.x),
            pair(velocity.y, velocity.z),
            pair(propel.x, propel.y),
            pair(propel.z, normal.x),
            pair(normal.y, normal.z),
            pair(spin.x, spin.y),
            bits(spin.z) | u64::from(u32::from_le_bytes(flags)) << 32,
            pair(orientation.x, orientation.y),
            pair(orientation.z, orientation.w),
        ];
        xxh3_64_with_seed(words.map(u64::to_le_bytes).as_flattened(), id.0)
    }

    pub(crate) fn job(key: JobKey, job: &Job) -> u64 {
        hash(&(key.due, key.arrival, job))
    }

    pub(crate) fn record(key: &str, record: &Record) -> u64 {
        hash(&(key, record))
    }
}

pub(crate) fn hash(value: &impl Serialize) -> u64 {
    // Most entities fit in this, and so cost no allocation.
    let mut buffer = [0; 256];
    let mut rest = &mut buffer[..];
    match rmp_serde::encode::write(&mut rest, value).map(|()| rest.len()) {
        Ok(unused) => xxh3_64(&buffer[..buffer.len() - unused]),
        Err(_) => xxh3_64(&encode(value)),
    }
}
