//! Reads the rows of a save back into a state.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::rows::{CLOCK, ENTITY, JOB, MOTION, RECORD};
use super::{Change, ChangeSet, Clock, Key, Meter, SAVE_FORMAT};
use crate::context::checked_profile_for;
use crate::id::IdPool;
use crate::props::{Name, Names, Profile, Props};
use crate::queue::{Job, JobKey, Queue};
use crate::records::Records;
use crate::things::modifiers;
use crate::tree::Motion;
use crate::{EntityId, EntityType, Error, Rename, Rules, State, index, limits};

/// Why a save or a checkpoint will not open.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// A later release wrote it.
    #[error("the save is in format {0}, and this release reads up to format {SAVE_FORMAT}")]
    Newer(u32),
    /// A checkpoint opens only in the release that made it.
    #[error("the checkpoint was made by release {0:?}, and opens in no other")]
    OtherRelease(String),
    /// A kit cannot carry on from what it has stored.
    #[error("{0}")]
    Refused(String),
    /// It is not what any release writes.
    #[error("the save is damaged: {0}")]
    Damaged(String),
}

/// The rows of a save, gathered in any order for [`World::open`](crate::World::open).
#[derive(Default)]
pub struct Save {
    clock: Option<Clock>,
    entities: Vec<Stored>,
    motions: Vec<(EntityId, Motion)>,
    queue: Queue,
    records: Records,
    names: Names,
}

struct Stored {
    id: EntityId,
    type_name: Name,
    parent: Option<EntityId>,
    props: Props,
    motion: Motion,
}

impl Save {
    /// Adds one row. Each key may come once.
    pub fn add_row(&mut self, key: &[u8], value: &[u8]) -> Result<(), LoadError> {
        let damaged =
            |cause: String| LoadError::Damaged(format!("row {}: {cause}", key.escape_ascii()));
        let numbers: Vec<u64> = match key.get(1..).unwrap_or_default().as_chunks() {
            (words, []) => words.iter().map(|&word| u64::from_be_bytes(word)).collect(),
            _ => Vec::new(),
        };
        match (key, numbers.as_slice()) {
            ([CLOCK], _) => {
                let (format, _) = decode::<(u32, serde::de::IgnoredAny)>(value).map_err(damaged)?;
                if format > SAVE_FORMAT {
                    return Err(LoadError::Newer(format));
                }
                self.clock = Some(decode::<(u32, Clock)>(value).map_err(damaged)?.1);
            }
            ([ENTITY, ..], &[id]) => {
                let (type_name, parent, mut props, motion): (&str, _, Props, _) =
                    decode(value).map_err(damaged)?;
                props.intern_names(&mut self.names);
                let type_name = self.names.intern(type_name);
                self.entities.push(Stored { id: EntityId(id), type_name, parent, props, motion });
            }
            ([MOTION, ..], &[id]) => {
                self.motions.push((EntityId(id), decode(value).map_err(damaged)?))
            }
            ([JOB, ..], &[due, arrival]) => {
                self.queue.insert(JobKey { due, arrival }, decode(value).map_err(damaged)?);
            }
            ([RECORD, name @ ..], _) => {
                let name = str::from_utf8(name).map_err(|error| damaged(error.to_string()))?;
                self.records.insert(name.to_owned(), decode(value).map_err(damaged)?);
            }
            _ => return Err(damaged("no release writes such a key".to_owned())),
        }
        Ok(())
    }

    /// Whether it has no row, as in a store that has never held a world.
    pub fn is_empty(&self) -> bool {
        self.clock.is_none() && self.entities.is_empty()
    }

    /// All of `state`, migrated for `rules`, and the keys of what that has changed.
    pub(crate) fn of(
        state: &State,
        rules: &Rules,
        rename: Option<&Rename>,
    ) -> Result<(Self, Vec<Key>), Error> {
        let (queue, records) = (state.queue.clone(), state.records.clone());
        let mut save = Self { clock: Some(state.clock.clone()), queue, records, ..Self::default() };
        let mut changed = Vec::new();
        save.entities.reserve(state.entity_count());
        for entity in state.living() {
            let migrated = rename.map(|it| it.migrate(entity, rules)).transpose()?.flatten();
            changed.extend(migrated.is_some().then(|| Key::Entity(entity.id())));
            let (type_name, mut props) = migrated
                .unwrap_or_else(|| (entity.entity_type().name.clone(), entity.stored().clone()));
            props.intern_names(&mut save.names);
            let (id, parent) = (entity.id(), entity.parent().map(|it| it.id()));
            save.entities.push(Stored { id, type_name, parent, props, motion: *entity.motion() });
        }
        for (&key, job) in &mut save.queue {
            if let Job::Op { op, depth } = &**job
                && let Some(op) = rename.and_then(|it| it.migrate_op(op, state))
            {
                *job = Arc::new(Job::Op { op, depth: *depth });
                changed.push(Key::Job(key));
            }
        }
        changed.sort_unstable();
        Ok((save, changed))
    }

    pub(crate) fn entity_count(&self) -> usize {
        self.entities.len()
    }

    /// The state that these rows hold under `rules`, indexed but with no view worked out yet.
    pub(crate) fn into_state(self, rules: Arc<Rules>) -> Result<State, LoadError> {
        let mut meter = Meter::new(self.entity_count(), None);
        self.into_state_metered(rules, &mut meter)
    }

    /// As [`into_state`](Self::into_state), in five passes.
    pub(crate) fn into_state_metered(
        mut self,
        rules: Arc<Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<State, LoadError> {
        let clock = self.clock.ok_or_else(|| damage("it has no clock"))?;
        // No world counts this far, and one that began here could overflow.
        if clock.tick.max(clock.arrivals) > u64::MAX / 2 {
            return Err(damage("its clock is out of range"));
        }
        if self.queue.keys().any(|key| key.arrival >= clock.arrivals) {
            return Err(damage("its queue is ahead of its clock"));
        }
        let mut state = State::empty(rules, clock);
        (state.queue, state.records, state.names) = (self.queue, self.records, self.names);
        self.entities.sort_unstable_by_key(|stored| stored.id);
        if let Some(pair) = self.entities.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(damage(format!("entity {} is in it twice", pair[0].id)));
        }
        state.ids = IdPool::above(self.entities.last().map_or(EntityId(0), |stored| stored.id));

        let parents = insert_all(&mut state, self.entities, meter)?;
        link_all(&mut state, &parents, meter)?;
        for (id, motion) in self.motions {
            let slot =
                state.tree.slot_of(id).ok_or_else(|| damage(format!("{id} moves, but is gone")))?;
            state.tree.set_motion(slot, motion);
        }
        for slot in meter.pass() {
            let entity = state.at(slot);
            entity.motion().check(entity.id()).map_err(|error| damage(error.message))?;
            let (props, entity_type) = (entity.stored(), entity.entity_type());
            let shown = modifiers::apply(&state.tree, entity_type, props);
            if !shown.is(props)
                && !entity.is_inert()
                && let Ok(profile) = checked_profile_for(&state.rules, entity_type, &shown)
            {
                state.tree.set_props(slot, props.clone(), shown, profile);
            }
        }
        index::build(&mut state, meter);
        state.open_blocks().map_err(|error| LoadError::Refused(error.to_string()))?;
        Ok(state)
    }
}

impl State {
    /// The whole state, as the change set that writes it into an empty store.
    pub(crate) fn whole(&self) -> ChangeSet {
        let mut entities: Vec<_> = self.living().collect();
        entities.sort_unstable_by_key(|entity| entity.id());
        let changes = (entities.into_iter().map(|entity| Change::Created(entity.snapshot())))
            .chain(self.queue.iter().map(|(&key, job)| Change::Job(key, Some(job.clone()))))
            .chain(
                self.records
                    .iter()
                    .map(|(key, record)| Change::Record(key.clone(), Some(record.clone()))),
            );
        ChangeSet {
            clock: Some(self.clock.clone()),
            changes: changes.collect(),
            motions: Vec::new(),
        }
    }
}

/// Returns the parent that each slot is to have.
fn insert_all(
    state: &mut State,
    entities: Vec<Stored>,
    meter: &mut Meter<'_>,
) -> Result<Vec<Option<EntityId>>, LoadError> {
    let mut types = BTreeMap::<Name, Arc<EntityType>>::new();
    let inert = Arc::new(Profile::inert());
    let mut parents = Vec::with_capacity(entities.len());
    state.tree.reserve(entities.len());
    for (Stored { id, type_name, parent, props, motion }, _) in
        entities.into_iter().zip(meter.pass())
    {
        let entity_type = types.entry(type_name).or_insert_with_key(|name| {
            let known = state.rules.entity_type(name).cloned();
            known.unwrap_or_else(|_| Arc::new(EntityType::missing(name.clone())))
        });
        let profile = checked_profile_for(&state.rules, entity_type, &props)
            .unwrap_or_else(|_| inert.clone());
        let slot = state.tree.insert(id, entity_type.clone());
        state.tree.set_props(slot, props.clone(), props, profile);
        state.tree.set_motion(slot, motion);
        parents.push(parent);
    }
    Ok(parents)
}

fn link_all(
    state: &mut State,
    parents: &[Option<EntityId>],
    meter: &mut Meter<'_>,
) -> Result<(), LoadError> {
    let mut roots = Vec::new();
    for (&parent, slot) in parents.iter().zip(meter.pass()) {
        let Some(parent) = parent else {
            roots.push(slot);
            continue;
        };
        let orphan = || damage(format!("the parent {parent} of {} is gone", state.at(slot).id()));
        let parent = state.tree.slot_of(parent).ok_or_else(orphan)?;
        state.tree.set_parent(slot, Some(parent));
    }
    let [root] = roots[..] else { return Err(damage(format!("it has {} roots", roots.len()))) };
    state.root = root;
    match state.living().find(|entity| entity.ancestors().nth(limits::TREE_DEPTH).is_some()) {
        Some(entity) => Err(damage(format!("entity {} is in a cycle, or too deep", entity.id()))),
        None => Ok(()),
    }
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, String> {
    // Deep enough for the deepest value in the deepest contents of a queued Create.
    decode_nested(bytes, 2 * (limits::TREE_DEPTH + limits::VALUE_DEPTH) + 16)
}

pub(crate) fn decode_nested<'a, T: Deserialize<'a>>(
    bytes: &'a [u8],
    depth: usize,
) -> Result<T, String> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(depth);
    T::deserialize(&mut deserializer).map_err(|error| error.to_string())
}

pub(super) fn damage(cause: impl Into<String>) -> LoadError {
    LoadError::Damaged(cause.into())
}
