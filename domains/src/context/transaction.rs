//! Writes go straight into the state and leave an undo log, which is played back or committed.

use std::sync::Arc;

use demesne_physics::{Aabb, IVec3};

use crate::queue::{Job, JobKey};
use crate::store::Changes;
use crate::tree::{Image, Motion, Slot};
use crate::{Context, EntityId, Error, Event, Record, Reshaped, State, Tracing, index};

#[derive(Default)]
pub(crate) struct Log {
    /// Of the open transaction.
    pub(crate) undo: Vec<Undo>,
    /// Of the whole step.
    pub(crate) events: Vec<Event>,
    pub(crate) tracing: Tracing,
    pub(crate) is_tracing: bool,
}

/// One write, with what was there before it.
pub(crate) enum Undo {
    IdTaken(EntityId),
    Created(Slot),
    Written(Slot, Image),
    Steered(Slot, Motion),
    SightDoubted(Slot),
    Reshaped(Reshaped),
    Block(IVec3),
    Job(JobKey, Option<Arc<Job>>),
    Record(String, Option<Record>),
}

impl Context<'_> {
    /// Runs `work` as a part of this transaction that fails by itself: on an error, all that it did
    /// is undone, and the rest stands.
    pub fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let clock = self.state.clock.clone();
        let (writes, events) = (self.log.undo.len(), self.log.events.len());
        let unsettled = self.state.views.unsettled.len();
        let traced = self.log.tracing.ops.len();
        let result = work(self);
        if let Err(error) = &result {
            self.log.tracing.undo(traced, error);
            self.log.undo.drain(writes..).rev().for_each(|write| write.undo(self.state));
            self.log.events.truncate(events);
            self.state.views.unsettled.truncate(unsettled);
            self.state.clock = clock;
        }
        result
    }

    /// Must come before each write to an entity's parent, properties or place.
    pub(crate) fn touch(&mut self, slot: Slot) {
        self.log.undo.push(Undo::Written(slot, self.state.tree.image(slot)));
    }

    /// Must come after each write that may have changed what or where an observer is, so that an
    /// audience fixed before the commit has it.
    pub(crate) fn unsettle(&mut self, slot: Slot) {
        let entity = self.state.at(slot);
        if entity.domain().is_none() && entity.node().has_children {
            let riders: Vec<Slot> = self.state.tree.children(slot).collect();
            riders.into_iter().for_each(|rider| self.unsettle(rider));
        }
        if self.state.at(slot).is_observer() && self.state.views.unsettled.last() != Some(&slot) {
            self.state.views.unsettled.push(slot);
        }
    }
}

impl Undo {
    fn undo(self, state: &mut State) {
        match self {
            Self::IdTaken(id) => state.ids.put_back(id),
            Self::Created(slot) => {
                state.tree.kill(slot);
                state.scenes.sync(&state.tree, slot);
                state.tree.free(slot);
            }
            Self::Written(slot, image) => {
                state.tree.restore(slot, image);
                state.scenes.sync(&state.tree, slot);
            }
            Self::Steered(slot, motion) => state.tree.set_motion(slot, motion),
            Self::SightDoubted(_) | Self::Reshaped(_) | Self::Block(_) => {}
            Self::Job(key, Some(job)) => drop(state.queue.insert(key, job)),
            Self::Job(key, None) => drop(state.queue.remove(&key)),
            Self::Record(key, before) => {
                match before {
                    Some(record) => state.records.insert(key.clone(), record),
                    None => state.records.remove(&key),
                };
                state.follow_record(&key);
            }
        }
    }
}

impl Log {
    /// Ends the open transaction. Its writes feed the indexes, and through `changes` the updates,
    /// the journal and the digest: nothing else marks anything as changed.
    pub(crate) fn commit(&mut self, state: &mut State, changes: &mut Changes) {
        state.views.unsettled.clear();
        let mut written: Vec<(Slot, Option<Image>)> = Vec::new();
        let (mut steered, reshaped) = (Vec::new(), changes.reshaped.len());
        let blocks = changes.blocks.len();
        for write in self.undo.drain(..) {
            match write {
                Undo::IdTaken(_) => {}
                Undo::Created(slot) => {
                    changes.note_creation(slot);
                    written.push((slot, None));
                }
                Undo::Written(slot, image) => {
                    changes.note_edit(slot, &image);
                    written.push((slot, Some(image)));
                }
                Undo::Steered(slot, motion) => {
                    changes.note_motion(slot, &motion);
                    steered.push(slot);
                }
                Undo::SightDoubted(slot) => index::doubt_sight(state, slot),
                Undo::Reshaped(reshaped) => changes.reshaped.push(reshaped),
                Undo::Block(cell) => changes.blocks.push(cell),
                Undo::Job(key, before) => changes.note_job(key, before),
                Undo::Record(key, before) => changes.note_record(key, before),
            }
        }
        // The sort is stable, so each entity's first image is the one that stays.
        written.sort_by_key(|&(slot, _)| state.tree.node(slot).id);
        written.dedup_by_key(|&mut (slot, _)| slot);
        index::follow(state, &written, &mut changes.reshaped);
        for &cell in &changes.blocks[blocks..] {
            state.disturb_blocks(Aabb::new(cell.as_vec3(), cell.as_vec3() + 1.0));
        }
        let State { tree, scenes, spaces, .. } = state;
        steered.into_iter().for_each(|slot| spaces.wake(tree, scenes, slot));
        for &Reshaped { holder, region } in &changes.reshaped[reshaped..] {
            if let Some(holder) = tree.slot_of(holder) {
                spaces.disturb(tree, scenes, holder, None, region);
            }
        }
    }
}
