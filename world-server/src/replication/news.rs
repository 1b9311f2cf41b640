//! One turn's changes, each encoded once for all who see it.

use std::collections::BTreeMap;
use std::ops::Range;

use demesne_domains::{Entity, EntityId, Moved, State, TickOutput, Update, Vec3};

use super::debts::Owed;
use super::{Viewers, parts};

#[derive(Default)]
pub(super) struct News {
    /// In order of id.
    pub(super) items: Vec<Item>,
    bytes: Vec<u8>,
    /// What moved in the last tick by an update, or with more precision than a packed record has.
    /// The latter is true, and is followed by its exact place as soon as it stops.
    restless: BTreeMap<EntityId, bool>,
    tick: u64,
}

/// What changed in one entity.
pub(super) struct Item {
    pub(super) id: EntityId,
    /// What a client that misses this is owed.
    pub(super) owed: Owed,
    /// Its parent and position.
    pub(super) place: Option<(EntityId, Vec3)>,
    /// It may now name a parent or a model that a client has yet to get.
    pub(super) has_needs: bool,
    update: Range<usize>,
    motion: Range<usize>,
}

enum Change<'a> {
    Update(&'a Update),
    Moved(&'a Moved),
    /// It has stopped, and clients have only its rounded place.
    Settled,
}

impl News {
    /// Replaces the items with those of `output`, and tells each viewer which are for it.
    pub(super) fn gather(&mut self, world: &State, output: &TickOutput, viewers: &mut Viewers) {
        self.items.clear();
        self.bytes.shrink_to(2 * self.bytes.len());
        self.bytes.clear();
        let time_passed = std::mem::replace(&mut self.tick, world.tick()) != world.tick();
        let was_restless = std::mem::take(&mut self.restless);

        let updates = output.updates.iter();
        let updates = updates.map(|it| (it.entity, Change::Update(it), output.update_audience(it)));
        let moved =
            output.moved.iter().map(|it| (it.entity, Change::Moved(it), output.moved_audience(it)));
        let mut changes: Vec<_> =
            updates.chain(moved).filter(|it| viewers.has_any_of(it.2)).collect();
        changes.sort_unstable_by_key(|&(id, ..)| id);
        let is_quiet = |id: &EntityId| changes.binary_search_by_key(id, |it| it.0).is_err();
        let rounded = was_restless.iter().filter(|&(id, &rounded)| rounded && is_quiet(id));
        let settled: Vec<_> =
            rounded.filter_map(|(&id, _)| Some((id, world.entity(id).ok()?.seen_by()))).collect();
        if !settled.is_empty() {
            changes
                .extend(settled.iter().map(|(id, audience)| (*id, Change::Settled, &audience[..])));
            changes.sort_by_key(|&(id, ..)| id);
        }

        for (id, change, audience) in changes {
            let Ok(entity) = world.entity(id) else { continue };
            if let Change::Update(update) = change
                && entity.is_observer()
                && let Some(controller) = viewers.get(id)
            {
                controller.private = parts::private(entity, update.props());
            }
            let Some(item) = self.encode(entity, &change, time_passed, was_restless.get(&id))
            else {
                continue;
            };
            for &observer in audience {
                if let Some(viewer) = viewers.get(observer) {
                    viewer.inbox.push(self.items.len() as u32);
                }
            }
            self.items.push(item);
        }
    }

    /// A partial frame, or nothing.
    pub(super) fn update(&self, item: &Item) -> &[u8] {
        &self.bytes[item.update.clone()]
    }

    /// A record of `moved`, or nothing.
    pub(super) fn motion(&self, item: &Item) -> &[u8] {
        &self.bytes[item.motion.clone()]
    }

    /// Whether all who see it will get its exact place when it stops.
    pub(super) fn is_rounded(&self, id: EntityId) -> bool {
        self.restless.get(&id) == Some(&true)
    }

    /// `None` if all that changed is private.
    fn encode(
        &mut self,
        entity: Entity<'_>,
        change: &Change<'_>,
        time_passed: bool,
        was_restless: Option<&bool>,
    ) -> Option<Item> {
        let (id, was_rounded) = (entity.id(), was_restless == Some(&true));
        let update = if let Change::Update(update) = change { Some(*update) } else { None };
        let travelled = match *change {
            Change::Moved(moved) => Some((moved.from, moved.turned)),
            // What a rule moves goes exactly the first time, which may be the only time.
            Change::Update(update) if update.relocated && was_restless.is_some() => {
                update.travelled_from.map(|from| (from, true))
            }
            _ => None,
        };
        let packed = travelled.filter(|_| time_passed);
        let packed = packed.and_then(|(from, turned)| parts::motion(entity, from, turned));
        let relocated = update.is_none_or(|it| it.relocated);
        let jumped = update.is_some_and(|it| it.relocated && it.travelled_from.is_none());

        let start = self.bytes.len();
        let location = (packed.is_none() && (relocated || was_rounded)).then_some(jumped);
        let has_more = parts::update(entity, update, location, &mut self.bytes);
        let middle = self.bytes.len();
        packed.iter().for_each(|(motion, _)| motion.write(&mut self.bytes));
        let is_rounded = packed.is_some_and(|(_, is_exact)| was_rounded || !is_exact);
        if is_rounded || time_passed && update.is_some() && relocated {
            self.restless.insert(id, is_rounded);
        }
        (self.bytes.len() > start).then(|| Item {
            id,
            owed: match (jumped, has_more) {
                (true, _) => Owed::Jump,
                (_, true) => Owed::Refresh,
                _ => Owed::Place,
            },
            place: entity.parent().map(Entity::id).zip(entity.pos()),
            has_needs: jumped || update.is_some_and(|it| it.collider_changed),
            update: start..middle,
            motion: middle..self.bytes.len(),
        })
    }
}

impl Item {
    /// Roughly the bytes that it adds to a frame.
    pub(super) fn cost(&self) -> i64 {
        (self.update.len() + self.motion.len() + 1) as i64
    }
}
