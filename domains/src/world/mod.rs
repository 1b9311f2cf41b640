//! One zone: its state, and the ways to start, read and copy it.

mod moving;
mod reloading;
mod report;
mod step;
mod threads;

use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::sync::Arc;

use report::UnsavedMotion;
pub(crate) use threads::Threads;

use crate::context::Log;
use crate::history::Watching;
use crate::rules::WORLD;
use crate::sight::refresh_views;
use crate::store::{Change, Changes, Clock, Digest, Meter};
use crate::{
    ChangeSet, Checkpoint, Entity, Error, LoadError, Random, Rules, Save, State, TickOutput, index,
};

/// Those of [`Save::into_state_metered`], and seating.
const OPENING_PASSES: u64 = 6;

/// One zone, with its own tick, random state and queue. It reads as [`State`], and changes only by
/// [`step`](Self::step) and [`apply`](Self::apply).
pub struct World {
    state: State,
    pub(crate) log: Log,
    changes: Changes,
    unsaved: UnsavedMotion,
    digest: Digest,
    /// What opening a save or going back has changed, for the next change set to carry.
    unreported: Vec<Change>,
    threads: Threads,
    pub(crate) watching: Watching,
}

impl World {
    /// A world that holds only its root, which takes the first of `ids`.
    pub fn new(rules: impl Into<Arc<Rules>>, ids: Range<u64>) -> Result<Self, Error> {
        let rules = rules.into();
        let clock = Clock { tick: 0, random: Random::new(rules.settings().seed), arrivals: 0 };
        let root_type = rules.entity_type(WORLD)?.clone();
        let mut state = State::empty(rules, clock);
        state.ids.grant(ids)?;
        state.tree.insert(state.ids.take()?, root_type);
        index::build(&mut state, &mut Meter::new(1, None));
        state.open_blocks()?;
        Ok(Self::around(state))
    }

    /// Carries on from a save, under rules that may have changed since. It has no ids to give out
    /// until it gets an [`Input::Ids`](crate::Input::Ids).
    pub fn open(rules: impl Into<Arc<Rules>>, save: Save) -> Result<Self, LoadError> {
        Self::open_with_progress(rules, save, |_, _| {})
    }

    /// As [`open`](Self::open), telling `report` every few thousand entities how much of the work is
    /// done, and how much there is in all.
    pub fn open_with_progress(
        rules: impl Into<Arc<Rules>>,
        save: Save,
        mut report: impl FnMut(u64, u64),
    ) -> Result<Self, LoadError> {
        let total = OPENING_PASSES * save.entity_count() as u64;
        let mut report = |done| report(done, total);
        let mut meter = Meter::new(save.entity_count(), Some(&mut report));
        let mut world = Self::unsighted(save.into_state_metered(rules.into(), &mut meter)?);
        world.seat_all(&mut meter);
        refresh_views(&mut world.state, &world.threads);
        let mut output = TickOutput::default();
        world.report(&mut output);
        world.unreported = output.changes.changes;
        Ok(world)
    }

    /// Carries on exactly from a checkpoint, under the rules that it was made with.
    pub fn restore(
        rules: impl Into<Arc<Rules>>,
        checkpoint: &Checkpoint,
    ) -> Result<Self, LoadError> {
        checkpoint.to_state(rules.into()).map(Self::around)
    }

    /// The whole world, as the change set that writes it into an empty store.
    pub fn save(&self) -> ChangeSet {
        self.state.whole()
    }

    /// An exact copy. This walks every entity.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint::of(&self.state)
    }

    /// A hash of all that a save holds. It is kept up to date, so asking costs nothing.
    pub fn digest(&self) -> u64 {
        self.digest.finish(&self.state)
    }

    /// How many more entities can be created before the world needs another block of ids.
    pub fn ids_left(&self) -> u64 {
        self.state.ids.left()
    }

    /// Some of the entities, at most `limit`, and the cursor to go on from if there are more. Start
    /// at 0. An entity that lives through a whole scan comes exactly once, in no particular order.
    pub fn scan(
        &self,
        cursor: u64,
        limit: usize,
    ) -> (impl Iterator<Item = Entity<'_>>, Option<u64>) {
        let capacity = self.state.tree.capacity();
        let start = usize::try_from(cursor).map_or(capacity, |start| start.min(capacity));
        let end = start.saturating_add(limit).min(capacity);
        (self.state.living_in(start..end), (end < capacity).then_some(end as u64))
    }

    /// Becomes `earlier`, whose save differs from its own in the rows that `undone` names.
    pub(crate) fn give_way_to<'a>(
        &mut self,
        earlier: Self,
        undone: impl Iterator<Item = &'a ChangeSet>,
    ) {
        let mut later = std::mem::replace(self, earlier);
        let motions = later.unsaved.take_all(&later.state);
        let unsaved = ChangeSet { clock: None, changes: later.unreported, motions };
        let mut keys = BTreeSet::from_iter(unsaved.keys());
        keys.extend(undone.flat_map(ChangeSet::keys));
        self.unreported = keys.into_iter().map(|key| key.change_in(&self.state)).collect();
        (self.threads, self.watching) = (later.threads, later.watching);
    }

    pub(crate) fn around(mut state: State) -> Self {
        refresh_views(&mut state, &Threads::default());
        Self::unsighted(state)
    }

    fn unsighted(state: State) -> Self {
        Self {
            digest: Digest::of(&state),
            unsaved: UnsavedMotion::new(state.rules.settings().tick_rate),
            state,
            log: Log::default(),
            changes: Changes::default(),
            unreported: Vec::new(),
            threads: Threads::default(),
            watching: Watching::default(),
        }
    }
}

impl Deref for World {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}
