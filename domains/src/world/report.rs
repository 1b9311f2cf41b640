//! Turns what a tick's commits touched into its updates, its change set and the digest.

use std::ops::Range;

use crate::history::{Footprint, undoing};
use crate::poses::is_teleport;
use crate::store::{Change, Digest, Edit, Touched};
use crate::tree::{Column, Motion, PREFETCH_BATCH, Slot};
use crate::{Entity, EntityId, Moved, State, TickOutput, Update, World};

impl World {
    pub(super) fn report(&mut self, output: &mut TickOutput) {
        let Self { state, log, changes, unsaved, digest, unreported, watching, .. } = self;
        output.footprint = watching.footprints.then(|| Footprint::of_changes(state, changes));
        output.undo = std::mem::take(&mut watching.undo).then(|| undoing(state, changes));
        output.changes.changes = std::mem::take(unreported);
        output.reshaped = std::mem::take(&mut changes.reshaped);
        output.changed_blocks = std::mem::take(&mut changes.blocks);
        output.tick = state.clock.tick;
        output.events = std::mem::take(&mut log.events);
        output.tracing = std::mem::take(&mut log.tracing);
        output.changes.clock = Some(state.clock.clone());
        output.moved.reserve(changes.touched.len());
        let watchers =
            changes.touched.iter().map(|touched| state.views.watchers(touched.slot).len());
        output.audiences.reserve(watchers.sum());

        let mut dead = Vec::new();
        let all = changes.take_touched();
        for (at, touched) in all.iter().enumerate() {
            if at % PREFETCH_BATCH == 0 {
                state
                    .views
                    .prefetch_watchers(all[at..].iter().take(PREFETCH_BATCH).map(|it| it.slot));
            }
            let entity = state.at(touched.slot);
            if matches!(touched.edit, Edit::None) {
                report_motion(entity, &touched.motion, digest, output);
                // After a crash, a body that was saved asleep would hang where it was.
                if entity.profile().body.is_some() && touched.motion.gait.grounded {
                    output.changes.motions.push((entity.id(), *entity.motion()));
                }
                unsaved.add(touched.slot);
            } else {
                report_edit(entity, touched, digest, output);
                dead.extend((!entity.node().alive).then_some(touched.slot));
            }
        }
        changes.recycle(all);
        // Only now, because the reports above read the ids of parents that are gone.
        dead.into_iter().for_each(|slot| state.tree.free(slot));

        for (key, before) in std::mem::take(&mut changes.jobs) {
            let after = state.queue.get(&key);
            if before.is_some() || after.is_some() {
                let hash = |job: &std::sync::Arc<_>| Digest::job(key, job);
                digest.replace(before.as_ref().map(hash), after.map(hash));
                output.changes.changes.push(Change::Job(key, after.cloned()));
            }
        }
        for (key, before) in std::mem::take(&mut changes.records) {
            let after = state.records.get(&key);
            if before.as_ref() != after {
                let hash = |record| Digest::record(&key, record);
                digest.replace(before.as_ref().map(hash), after.map(hash));
                output.changes.changes.push(Change::Record(key, after.cloned()));
            }
        }
        if let Some(footprint) = &mut output.footprint {
            footprint.digest = digest.finish(state);
        }
    }
}

#[inline]
fn report_motion(
    entity: Entity<'_>,
    before: &Motion,
    digest: &mut Digest,
    output: &mut TickOutput,
) {
    let (id, after) = (entity.id(), entity.motion());
    digest.replace(Some(Digest::motion(id, before)), Some(Digest::motion(id, after)));
    if after.looks_like(before) {
        return;
    }
    let (from, turned) = (before.pos.unwrap_or_default(), after.orientation != before.orientation);
    let audience = audience(entity, output);
    output.moved.push(Moved { entity: id, from, turned, audience });
}

fn report_edit(
    entity: Entity<'_>,
    touched: &Touched,
    digest: &mut Digest,
    output: &mut TickOutput,
) {
    let (state, id, alive) = (entity.state, entity.id(), entity.node().alive);
    let hash_now = || Digest::entity_now(entity).wrapping_add(Digest::motion(id, entity.motion()));
    let Edit::Written { parent, props, shown, profile } = &touched.edit else {
        digest.replace(None, alive.then(hash_now));
        output.changes.changes.extend(alive.then(|| Change::Created(entity.snapshot())));
        return;
    };
    let hash_before = Digest::entity(entity, parent.map(|parent| state.at(parent).id()), props)
        .wrapping_add(Digest::motion(id, &touched.motion));
    let hash_now = alive.then(hash_now);
    digest.replace(Some(hash_before), hash_now);
    if !alive {
        output.changes.changes.push(Change::Deleted(id));
        return;
    }

    let props = state.tree.shown(entity.slot).changed_since(shown);
    let relocated = *parent != entity.node().parent || !entity.motion().looks_like(&touched.motion);
    let perceptible = relocated || !props.is_empty();
    if perceptible || hash_now != Some(hash_before) {
        output.changes.changes.push(Change::Written(entity.snapshot()));
    }
    if perceptible {
        let audience = audience(entity, output);
        let is_near = |&from: &_| {
            entity.pos().is_some_and(|to| !is_teleport(from, to, entity.velocity(), state.dt()))
        };
        let from = touched.motion.pos.filter(|_| *parent == entity.node().parent);
        let (travelled_from, collider_changed) =
            (from.filter(is_near), profile.collider() != entity.collider());
        let update =
            Update { entity: id, relocated, travelled_from, collider_changed, props, audience };
        output.updates.push(update);
    }
}

fn audience(entity: Entity<'_>, output: &mut TickOutput) -> Range<usize> {
    let start = output.audiences.len();
    output.audiences.extend_from_slice(entity.state.views.watchers(entity.slot));
    start..output.audiences.len()
}

/// The walkers whose plain motion the store does not have yet.
///
/// Saving a crowd every tick would swamp the store, and all at once would make a spike. So each
/// walker has a turn, and every turn comes round twice a second.
pub(super) struct UnsavedMotion {
    turns: Vec<Vec<Slot>>,
    waiting: Column<bool>,
}

impl UnsavedMotion {
    pub(super) fn new(tick_rate: u32) -> Self {
        Self {
            turns: vec![Vec::new(); (tick_rate as usize / 2).max(1)],
            waiting: Column::default(),
        }
    }

    pub(super) fn take_due(&mut self, state: &State) -> Vec<(EntityId, Motion)> {
        let turn = (state.clock.tick % self.turns.len() as u64) as usize;
        self.take(state, turn..turn + 1)
    }

    pub(super) fn take_all(&mut self, state: &State) -> Vec<(EntityId, Motion)> {
        self.take(state, 0..self.turns.len())
    }

    #[inline]
    fn add(&mut self, slot: Slot) {
        if !std::mem::replace(self.waiting.at_mut(slot), true) {
            let turn = slot.index() % self.turns.len();
            self.turns[turn].push(slot);
        }
    }

    /// A slot that was reused meanwhile only has its new entity's motion saved needlessly.
    fn take(&mut self, state: &State, turns: Range<usize>) -> Vec<(EntityId, Motion)> {
        let slots = self.turns[turns].iter_mut().flat_map(|turn| turn.drain(..));
        (slots.inspect(|&slot| *self.waiting.at_mut(slot) = false))
            .map(|slot| state.at(slot))
            .filter(|entity| entity.node().alive)
            .map(|entity| (entity.id(), *entity.motion()))
            .collect()
    }
}
