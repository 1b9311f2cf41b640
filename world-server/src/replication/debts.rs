//! What one client has yet to be told. However long it stalls, that is one entry for each entity in
//! its view.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use demesne_domains::{Entity, EntityId, State, Vec3};
use rustc_hash::FxHashMap;

/// Distances are measured again once the character has gone this far.
const RESURVEY_M: f32 = 8.0;
/// Anything nearer than about this is as urgent as what is at hand.
const NEAR_M: f32 = 4.0;

/// Each covers those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Owed {
    /// Where it has travelled to.
    Place,
    /// All of it.
    Refresh,
    /// All of it, and that it was teleported or changed parent.
    Jump,
    /// The client does not have it.
    Appearance,
}

#[derive(Default)]
pub(super) struct Debts {
    /// Its order never shows: whatever is taken from it is ranked, with ties going by id.
    by_entity: FxHashMap<EntityId, Debt>,
    standpoint: Standpoint,
    /// How many are of the stream's first view.
    first_view: u32,
}

#[derive(Clone, Copy)]
struct Debt {
    owed: Owed,
    is_first_view: bool,
    /// The turn since which it has been owed.
    since: u64,
    distance: f32,
}

/// Where a character sees from: the holder of its domain, and its position there.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Standpoint(Option<(EntityId, Vec3)>);

/// An entity's claim on a frame. The greatest is the most urgent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    /// The bits of a positive float, which order as it does.
    urgency: u32,
    pub(super) id: Reverse<EntityId>,
    /// If it is this turn's news and no debt, its place among the items.
    pub(super) item: Option<u32>,
}

impl Debts {
    pub(super) fn len(&self) -> usize {
        self.by_entity.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_entity.is_empty()
    }

    pub(super) fn first_view(&self) -> u32 {
        self.first_view
    }

    pub(super) fn standpoint(&self) -> Standpoint {
        self.standpoint
    }

    pub(super) fn owed(&self, id: EntityId) -> Option<Owed> {
        self.by_entity.get(&id).map(|debt| debt.owed)
    }

    /// Follows the character.
    pub(super) fn stand_at(&mut self, world: &State, character: Option<Entity<'_>>) {
        let body = character.map(Entity::body);
        let now = Standpoint(body.and_then(|it| Some((it.parent()?.id(), it.pos()?))));
        let is_near = |((was_in, was), (is_in, is)): ((_, Vec3), (_, Vec3))| {
            was_in == is_in && was.distance(is) < RESURVEY_M
        };
        if self.is_empty() {
            self.standpoint = now;
        } else if now != self.standpoint && !self.standpoint.0.zip(now.0).is_some_and(is_near) {
            self.standpoint = now;
            for (&id, debt) in &mut self.by_entity {
                debt.distance = now.distance_to(world, id);
            }
        }
    }

    pub(super) fn add_first_view(&mut self, world: &State, view: Vec<EntityId>, turn: u64) {
        self.first_view = view.len() as u32;
        self.by_entity.extend(view.into_iter().map(|id| {
            let distance = self.standpoint.distance_to(world, id);
            (id, Debt { owed: Owed::Appearance, is_first_view: true, since: turn, distance })
        }));
    }

    pub(super) fn add(&mut self, id: EntityId, owed: Owed, distance: f32, turn: u64) {
        let new = Debt { owed, is_first_view: false, since: turn, distance };
        let debt = self.by_entity.entry(id).or_insert(new);
        (debt.owed, debt.distance) = (debt.owed.max(owed), distance);
    }

    pub(super) fn remove(&mut self, id: EntityId) -> Option<Owed> {
        let debt = self.by_entity.remove(&id)?;
        self.first_view -= u32::from(debt.is_first_view);
        // A first view may be far larger than all that follows it.
        if self.by_entity.capacity() > 4 * self.by_entity.len() + 256 {
            self.by_entity.shrink_to(2 * self.by_entity.len());
        }
        Some(debt.owed)
    }

    /// The turn from which the client may lack an action's effects. It cannot have acted on what it
    /// has never seen, and plain motion is no effect.
    pub(super) fn unshown_since(&self) -> Option<u64> {
        let effects =
            self.by_entity.values().filter(|it| it.owed > Owed::Place && !it.is_first_view);
        effects.map(|debt| debt.since).min()
    }

    /// Every debt, with `more`.
    pub(super) fn claims(&self, turn: u64, more: impl Iterator<Item = Claim>) -> BinaryHeap<Claim> {
        let claim =
            |(&id, debt): (_, &Debt)| Claim::new(id, turn - debt.since + 1, debt.distance, None);
        self.by_entity.iter().map(claim).chain(more).collect()
    }
}

impl Standpoint {
    /// To the entity, or to what it is in. What is not in the character's domain is at hand.
    pub(super) fn distance_to(self, world: &State, id: EntityId) -> f32 {
        let (Some((holder, pos)), Ok(entity)) = (self.0, world.entity(id)) else { return 0.0 };
        let mut lineage = std::iter::once(entity).chain(entity.ancestors());
        let top = lineage.find(|it| it.parent().is_some_and(|parent| parent.id() == holder));
        top.and_then(Entity::pos).map_or(0.0, |there| there.distance(pos))
    }

    /// The same, and quicker for an entity whose parent and position are known.
    #[inline]
    pub(super) fn distance(
        self,
        world: &State,
        id: EntityId,
        place: Option<(EntityId, Vec3)>,
    ) -> f32 {
        match self.0.zip(place) {
            Some(((holder, pos), (parent, there))) if holder == parent => there.distance(pos),
            _ => self.distance_to(world, id),
        }
    }
}

impl Claim {
    /// Urgency grows with waiting and without end, so nothing starves.
    pub(super) fn new(id: EntityId, turns_waited: u64, distance: f32, item: Option<u32>) -> Self {
        let urgency = turns_waited as f32 / (distance + NEAR_M);
        Self { urgency: urgency.to_bits(), id: Reverse(id), item }
    }
}
