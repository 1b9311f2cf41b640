//! The digest after a turn, with a short hash of each thing that the turn changed.

use std::collections::BTreeMap;

use demesne_physics::Vec3;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Divergence;
use crate::props::{Name, Props};
use crate::queue::{Job, JobKey};
use crate::store::{Changes, Digest, Edit, hash};
use crate::tree::Motion;
use crate::{Entity, EntityId, Record, State};

/// What the four 16-bit lanes of a motion's mark stand for.
const LANES: [&str; 4] = ["pos", "orientation", "velocity", "footing"];

/// Only the digest decides whether two runs differ. The marks say where, so they can be short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footprint {
    pub(crate) tick: u64,
    pub(crate) digest: u64,
    random: u32,
    /// A lane is 0 where nothing changed.
    motions: Vec<(EntityId, u64)>,
    marks: Vec<(Option<EntityId>, Name, u32)>,
}

impl Footprint {
    /// Of the changes that a turn is about to report. The digest is filled in once it has.
    pub(crate) fn of_changes(state: &State, changes: &Changes) -> Self {
        let mut footprint = Self::empty(state);
        for touched in &changes.touched {
            let entity = state.at(touched.slot);
            match (&touched.edit, entity.node().alive) {
                (Edit::Created, true) => footprint.mark_new(entity),
                (Edit::Created, false) => {}
                (_, false) => footprint.mark(Some(entity.id()), "type", 0),
                (Edit::None, true) => footprint.mark_motion(entity, &touched.motion),
                (Edit::Written { parent, props, .. }, true) => {
                    if *parent != entity.node().parent {
                        footprint.mark_parent(entity);
                    }
                    footprint.mark_props(entity, props);
                    footprint.mark_motion(entity, &touched.motion);
                }
            }
        }
        for &key in changes.jobs.keys() {
            state.queue.get(&key).into_iter().for_each(|job| footprint.mark_job(key, job));
        }
        for key in changes.records.keys() {
            footprint.mark_record(key, state.records.get(key));
        }
        footprint
    }

    /// As if one turn had made the whole state.
    pub(crate) fn of_whole(state: &State, digest: u64) -> Self {
        let mut footprint = Self { digest, ..Self::empty(state) };
        state.living().for_each(|entity| footprint.mark_new(entity));
        state.queue.iter().for_each(|(&key, job)| footprint.mark_job(key, job));
        state.records.iter().for_each(|(key, record)| footprint.mark_record(key, Some(record)));
        footprint
    }

    /// Where this differs from the footprint of the same turn in another run, if it does.
    pub(crate) fn divergence_from(&self, other: &Self) -> Option<Divergence> {
        if (self.tick, self.digest) == (other.tick, other.digest) {
            return None;
        }
        let (ours, theirs) = (self.by_place(), other.by_place());
        let differing = ours.keys().chain(theirs.keys());
        let differing = differing.filter(|place| ours.get(place) != theirs.get(place));
        let (entity, property) = match differing.min() {
            _ if self.tick != other.tick => (None, "the tick"),
            Some(&(_, entity, _, property)) => (entity, property),
            None if self.random != other.random => (None, "the random state"),
            None => (None, "the digest"),
        };
        let tick = self.tick.min(other.tick);
        Some(Divergence { tick, entity, property: property.to_owned() })
    }

    /// In the order of the likeliest cause: entities first, and what was written before its motion.
    fn by_place(&self) -> BTreeMap<(bool, Option<EntityId>, usize, &str), u32> {
        let mut places = BTreeMap::<_, u32>::new();
        for (entity, name, mark) in &self.marks {
            let rank = usize::from(&**name != "type");
            let sum = places.entry((entity.is_none(), *entity, rank, &**name)).or_default();
            *sum = sum.wrapping_add(*mark);
        }
        for &(entity, lanes) in &self.motions {
            for (lane, name) in LANES.into_iter().enumerate() {
                let mark = u32::from((lanes >> (16 * lane)) as u16);
                places.extend((mark != 0).then_some(((false, Some(entity), 2 + lane, name), mark)));
            }
        }
        places
    }

    fn empty(state: &State) -> Self {
        Self { tick: state.tick(), random: hash(&state.clock.random) as u32, ..Self::default() }
    }

    fn mark(&mut self, entity: Option<EntityId>, name: impl Into<Name>, hash: u64) {
        self.marks.push((entity, name.into(), hash as u32));
    }

    fn mark_new(&mut self, entity: Entity<'_>) {
        self.mark(Some(entity.id()), "type", hash(&entity.entity_type().name()));
        self.mark_parent(entity);
        self.mark_props(entity, &Props::default());
        self.mark_motion(entity, &Motion::default());
    }

    fn mark_parent(&mut self, entity: Entity<'_>) {
        self.mark(Some(entity.id()), "parent", hash(&entity.parent().map(Entity::id)));
    }

    fn mark_props(&mut self, entity: Entity<'_>, before: &Props) {
        for name in entity.stored().changed_since(before) {
            let value = hash(&entity.stored().get(&name));
            self.mark(Some(entity.id()), name, value);
        }
    }

    fn mark_motion(&mut self, entity: Entity<'_>, before: &Motion) {
        let (before, after) = (lanes(before), lanes(entity.motion()));
        let marks = before.iter().zip(&after).rev().fold(0, |marks, (before, after)| {
            // Adding zero turns -0.0 into 0.0, as the digest does.
            let bytes = after.map(|float| (float + 0.0).to_le_bytes());
            let mark = || (xxh3_64(bytes.as_flattened()) & 0xffff).max(1);
            marks << 16 | if before == after { 0 } else { mark() }
        });
        self.motions.extend((marks != 0).then_some((entity.id(), marks)));
    }

    fn mark_job(&mut self, key: JobKey, job: &Job) {
        let target = if let Job::Op { op, .. } = job { Some(op.to) } else { None };
        let name = if target.is_some() { "a queued op" } else { "a queued broadcast" };
        self.mark(target, name, Digest::job(key, job));
    }

    fn mark_record(&mut self, key: &str, record: Option<&Record>) {
        self.mark(None, format!("the record {key}"), hash(&record));
    }
}

fn lanes(Motion { pos, orientation, gait }: &Motion) -> [[f32; 8]; 4] {
    let lane = |a: Vec3, b: Vec3, [x, y]: [f32; 2]| [a.x, a.y, a.z, b.x, b.y, b.z, x, y];
    let footing = [f32::from(gait.grounded), f32::from(gait.jump_buffer)];
    [
        lane(pos.unwrap_or_default(), Vec3::ZERO, [f32::from(pos.is_some()), 0.0]),
        lane(orientation.xyz(), Vec3::ZERO, [orientation.w, 0.0]),
        lane(gait.velocity, gait.spin, [0.0; 2]),
        lane(gait.propel, gait.ground_normal, footing),
    ]
}
