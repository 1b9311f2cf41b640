//! The core's work in the phases that move things, and the transactions that follow it up.

use crate::domain::physical::Stance;
use crate::store::Meter;
use crate::tree::Slot;
use crate::{Phase, World, limits};

impl World {
    pub(super) fn move_bodies(&mut self) {
        let moved = self.state.step_bodies(&mut self.changes);
        self.state.spaces.follow(&self.state.tree, moved.iter().map(|&(slot, _)| slot));
        moved.into_iter().for_each(|(slot, before)| self.follow_up(Phase::Bodies, slot, before));
    }

    pub(super) fn fly_projectiles(&mut self) {
        for id in self.state.projectiles() {
            let Some((slot, before, contact)) = self.state.fly(id, &mut self.changes) else {
                continue;
            };
            let before = self.state.scenes.has_dependants(slot, id).then_some(before);
            self.follow_up(Phase::Overlaps, slot, before);
            if let Some(contact) = contact {
                let result = self.transact(Phase::Overlaps, None, 0, |it| it.strike(slot, contact));
                self.note_failure(id, result);
            }
        }
    }

    /// Lets an entity that the step has moved sense its new place. If others follow it, `before` is
    /// how it stood.
    #[inline]
    pub(super) fn follow_up(&mut self, phase: Phase, slot: Slot, before: Option<Stance>) {
        if before.is_some() || self.state.has_news(slot) {
            let result = self.transact(phase, None, 0, |it| it.follow_motion(slot, before));
            self.note_failure(self.at(slot).id(), result);
        }
    }

    /// Closes the containers, and ends the tasks and trades, that are out of reach.
    pub(super) fn cut_loose_ties(&mut self, phase: Phase) {
        // Only a change can loosen one. Closing a container may loosen those inside it.
        let mut may_be_loose = !self.changes.touched.is_empty();
        for _ in 0..=limits::TREE_DEPTH {
            if !std::mem::take(&mut may_be_loose) {
                return;
            }
            let tied = self.state.tied.values().copied();
            for slot in tied.filter(|&it| self.at(it).has_loose_ties()).collect::<Vec<_>>() {
                let result = self.transact(phase, None, 0, |it| it.cut_loose_ties(slot));
                may_be_loose |= result.is_ok();
                self.note_failure(self.at(slot).id(), result);
            }
        }
    }

    /// Seats each entity of a save again, since the ground and the types may have changed.
    pub(super) fn seat_all(&mut self, meter: &mut Meter<'_>) {
        for slot in meter.pass() {
            let entity = self.at(slot);
            // A parked character is seated when it returns.
            if entity.profile().is_present()
                && entity.parent().is_some_and(|parent| !parent.is_inert())
            {
                // One that cannot be seated stays as it was saved.
                _ = self.transact(Phase::Placement, None, 0, |it| it.resettle_if_amiss(slot));
            }
        }
    }
}
