//! The state of a world, and the ways to read it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::domain::physical::{Scenes, Spaces};
use crate::id::IdPool;
use crate::props::Names;
use crate::queue::Queue;
use crate::records::{Records, full_key};
use crate::sight::Views;
use crate::store::Clock;
use crate::tree::{Slot, Tree};
use crate::{Entity, EntityId, Error, Record, Rules};

/// A world, to read. [`World`](crate::World) and [`Context`](crate::Context) both dereference to it.
pub struct State {
    pub(crate) rules: Arc<Rules>,
    pub(crate) clock: Clock,
    pub(crate) tree: Tree,
    pub(crate) root: Slot,
    pub(crate) queue: Queue,
    pub(crate) records: Records,
    pub(crate) ids: IdPool,
    pub(crate) names: Names,
    /// The walkers that skip this tick's step. It is empty between turns.
    pub(crate) waiting: BTreeSet<EntityId>,
    /// Derived from the tree, and follows each write.
    pub(crate) scenes: Scenes,
    // The rest is derived too, and follows each commit.
    pub(crate) views: Views,
    pub(crate) spaces: Spaces,
    /// The holders of domains that name rulesets.
    pub(crate) governed: BTreeMap<EntityId, Slot>,
    pub(crate) spawn_points: BTreeMap<EntityId, Slot>,
    /// The holders of physical domains that are open to view.
    pub(crate) decks: BTreeMap<EntityId, Slot>,
    /// The open containers, and the entities that have a task or a trade.
    pub(crate) tied: BTreeMap<EntityId, Slot>,
    /// The bearers of each property that the catalogue has as indexed.
    pub(crate) bearers: Vec<BTreeMap<EntityId, Slot>>,
}

impl State {
    /// A state whose first entity will be its root.
    pub(crate) fn empty(rules: Arc<Rules>, clock: Clock) -> Self {
        Self {
            bearers: vec![BTreeMap::new(); rules.catalogue.indexed.len()],
            rules,
            clock,
            tree: Tree::default(),
            root: Slot(0),
            queue: Queue::new(),
            records: Records::new(),
            ids: IdPool::default(),
            names: Names::default(),
            waiting: BTreeSet::new(),
            scenes: Scenes::default(),
            views: Views::default(),
            spaces: Spaces::default(),
            governed: BTreeMap::new(),
            spawn_points: BTreeMap::new(),
            decks: BTreeMap::new(),
            tied: BTreeMap::new(),
        }
    }

    /// The rules that it runs by.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The number of the tick that is running, or that ran last. A new world is at tick 0.
    pub fn tick(&self) -> u64 {
        self.clock.tick
    }

    /// The length of a tick, in seconds.
    pub fn dt(&self) -> f32 {
        1.0 / self.rules.settings().tick_rate as f32
    }

    /// The whole number of ticks nearest to `seconds`, and at least one.
    pub fn ticks_in(&self, seconds: f32) -> u64 {
        ((seconds * self.rules.settings().tick_rate as f32).round() as u64).max(1)
    }

    /// The top of the tree.
    pub fn root(&self) -> Entity<'_> {
        self.at(self.root)
    }

    /// The entity `id`.
    pub fn entity(&self, id: EntityId) -> Result<Entity<'_>, Error> {
        self.tree.slot_of(id).map(|slot| self.at(slot)).ok_or_else(|| Error::no_entity(id))
    }

    /// The number of entities, the root included.
    pub fn entity_count(&self) -> usize {
        self.tree.len()
    }

    /// The entities that have the property `name`, in order of id, if a ruleset
    /// [indexes](crate::Ruleset::indexes) it. One that has gained it in the open transaction is not
    /// among them yet.
    pub fn having(&self, name: &str) -> impl Iterator<Item = Entity<'_>> + use<'_> {
        let listed = self.rules.catalogue.indexed.binary_search(&name).ok();
        let slots = listed.into_iter().flat_map(|at| self.bearers[at].values());
        slots.map(|&slot| self.at(slot)).filter(|entity| entity.node().alive)
    }

    /// The record `key` of the ruleset `owner`.
    pub fn record(&self, owner: &str, key: &str) -> Option<&Record> {
        self.records.get(&full_key(owner, key))
    }

    /// The records of the ruleset `owner` whose keys start with `prefix`, in order of key.
    pub fn records(
        &self,
        owner: &str,
        prefix: &str,
    ) -> impl Iterator<Item = (&str, &Record)> + use<'_> {
        let (start, key_at) = (full_key(owner, prefix), owner.len() + 1);
        self.records
            .range(start.clone()..)
            .take_while(move |(key, _)| key.starts_with(&start))
            .map(move |(key, record)| (&key[key_at..], record))
    }

    pub(crate) fn at(&self, slot: Slot) -> Entity<'_> {
        Entity { state: self, slot }
    }

    /// In no order that a result may depend on.
    pub(crate) fn living(&self) -> impl Iterator<Item = Entity<'_>> {
        self.living_in(0..self.tree.capacity())
    }

    pub(crate) fn living_in(
        &self,
        slots: std::ops::Range<usize>,
    ) -> impl Iterator<Item = Entity<'_>> {
        slots.map(|slot| self.at(Slot(slot as u32))).filter(|entity| entity.node().alive)
    }
}
