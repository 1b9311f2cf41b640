//! What each observer has been told of, both ways round, and what may have made that stale.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;

use demesne_physics::Lookup;
use smallvec::SmallVec;

use super::seen::Seen;
use crate::domain::physical;
use crate::tree::{Column, Slot};
use crate::{Entity, EntityId, State};

#[derive(Default)]
pub(crate) struct Views {
    /// For each entity, the observers that see it, in order: an update's audience, ready to copy.
    watchers: Column<SmallVec<[EntityId; 2]>>,
    pub(super) observers: Lookup<Slot, Observer>,
    /// For each holder, the observers whose nearest domain is its.
    insiders: Lookup<Slot, BTreeSet<Slot>>,
    /// For each direct child of a holder, the observers that see from its place.
    riders: Lookup<Slot, SmallVec<[Slot; 2]>>,
    /// What a parked or just restored observer saw from inside a margin, in order.
    pub(crate) remembered: BTreeMap<EntityId, Vec<EntityId>>,
    /// Entities that any observer may now see differently, with all that is inside them.
    pub(crate) stale_targets: Vec<Slot>,
    /// Observers whose whole view may have changed.
    pub(crate) stale_observers: Vec<Slot>,
    /// Observers that have moved, and may so see otherwise into the decks that they see.
    pub(super) stale_lookouts: Vec<Slot>,
    /// Observers that the open transaction has written, and that the indexes may so have wrong.
    pub(crate) unsettled: Vec<Slot>,
}

#[derive(Default)]
pub(super) struct Observer {
    /// `None` once it has stopped observing, until the next refresh empties its view.
    pub(super) post: Option<Post>,
    pub(super) seen: Seen,
    /// At least those of `seen` that hold a physical domain which it sees into from outside. No
    /// broadphase spans two domains, so their contents are asked about whenever it moves.
    pub(super) decks: Vec<Slot>,
}

/// Where an observer looks from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Post {
    holder: Slot,
    body: Slot,
}

impl Post {
    pub(super) fn holder(self) -> Slot {
        self.holder
    }
}

impl Views {
    pub(crate) fn post_of(entity: Entity<'_>) -> Option<Post> {
        (entity.node().alive && entity.is_observer())
            .then(|| Post { holder: entity.holder().slot, body: entity.body().slot })
    }

    pub(crate) fn watchers(&self, target: Slot) -> &[EntityId] {
        self.watchers.get(target).map_or(&[], |watchers| watchers)
    }

    /// Starts the watchers of `targets` on their way into the processor's cache. With nothing
    /// waiting on them, these reads overlap, where those of the real work would queue.
    #[inline]
    pub(crate) fn prefetch_watchers(&self, targets: impl Iterator<Item = Slot> + Clone) {
        const PER_LINE: usize = 8;
        black_box(targets.clone().map(|target| self.watchers(target).len()).sum::<usize>());
        let mut all = 0;
        for watchers in targets.map(|target| self.watchers(target)) {
            let Some(last) = watchers.len().checked_sub(1) else { continue };
            // A fixed number of reads, since a mispredicted end of the loop would stop the overlap.
            for line in 0..6 {
                all ^= watchers[(line * PER_LINE).min(last)].0;
            }
        }
        black_box(all);
    }

    pub(crate) fn seen(&self, observer: Slot) -> Vec<Slot> {
        self.observers.get(&observer).map(|observer| observer.seen.members()).unwrap_or_default()
    }

    pub(crate) fn insiders(&self, holder: Slot) -> impl Iterator<Item = Slot> + use<'_> {
        self.insiders.get(&holder).into_iter().flatten().copied()
    }

    pub(crate) fn riders(&self, body: Slot) -> &[Slot] {
        self.riders.get(&body).map_or(&[], |riders| riders)
    }

    /// Has those that see from the place of `body` look into their decks again.
    pub(crate) fn doubt_lookouts(&mut self, body: Slot) {
        let riders = self.riders.get(&body).into_iter().flatten();
        let has_decks =
            |rider: &&Slot| self.observers.get(*rider).is_some_and(|it| !it.decks.is_empty());
        self.stale_lookouts.extend(riders.filter(has_decks));
    }

    pub(crate) fn unsettled<'w>(&'w self, state: &'w State) -> impl Iterator<Item = Entity<'w>> {
        self.unsettled.iter().map(|&slot| state.at(slot))
    }

    /// Whether `observer` saw `target` when last it looked, which is what decides in a margin.
    pub(crate) fn has_in_sight(&self, observer: Entity<'_>, target: Entity<'_>) -> bool {
        let remembers = |seen: &Vec<EntityId>| seen.binary_search(&target.id()).is_ok();
        self.watchers(target.slot).binary_search(&observer.id()).is_ok()
            || self.remembered.get(&observer.id()).is_some_and(remembers)
    }

    /// For each observer, the part of its view that cannot be worked out from the tree, in order.
    pub(crate) fn all_margin_sight(&self, state: &State) -> BTreeMap<EntityId, Vec<EntityId>> {
        let mut all = self.remembered.clone();
        for observer in self.observers.sorted_keys().into_iter().map(|slot| state.at(slot)) {
            if observer.node().alive && observer.is_observer() {
                all.insert(observer.id(), Self::margin_sight(observer));
            }
        }
        all
    }

    /// The part of one view that cannot be worked out from the tree, in order.
    pub(crate) fn margin_sight(observer: Entity<'_>) -> Vec<EntityId> {
        let mut view = observer.view();
        view.retain(|&id| {
            observer.state.entity(id).is_ok_and(|seen| physical::in_margin(observer, seen))
        });
        view
    }

    /// Files an entity under its post, or under none. Adds to `bodies` those whose riders changed.
    pub(crate) fn enrol(&mut self, slot: Slot, post: Option<Post>, bodies: &mut Vec<Slot>) {
        if post.is_none() && !self.observers.contains(&slot) {
            return;
        }
        self.stale_observers.push(slot);
        let observer = self.observers.get_or_insert_with(slot, Observer::default);
        let old = std::mem::replace(&mut observer.post, post);
        if old == post {
            return;
        }
        if let Some(Post { holder, body }) = old {
            if self.insiders.get_mut(&holder).is_some_and(|all| all.remove(&slot) && all.is_empty())
            {
                self.insiders.remove(&holder);
            }
            self.riders
                .get_mut(&body)
                .into_iter()
                .for_each(|all| all.retain(|rider| *rider != slot));
            if self.riders(body).is_empty() {
                self.riders.remove(&body);
            }
            bodies.push(body);
        }
        if let Some(Post { holder, body }) = post {
            self.insiders.get_or_insert_with(holder, BTreeSet::new).insert(slot);
            self.riders.get_or_insert_with(body, SmallVec::new).push(slot);
            bodies.push(body);
        }
    }

    /// Records whether `observer` sees `target`, and returns whether that is news.
    #[inline]
    pub(super) fn record(
        &mut self,
        observer: Slot,
        id: EntityId,
        target: Slot,
        sees: bool,
    ) -> bool {
        let watchers = self.watchers.at_mut(target);
        match (watchers.binary_search(&id), self.observers.get_mut(&observer)) {
            (Err(at), Some(observer)) if sees => {
                watchers.insert(at, id);
                observer.seen.toggle(target, true);
            }
            (Ok(at), Some(observer)) if !sees => {
                watchers.remove(at);
                // Memory follows who is watching now, not the largest crowd that ever passed.
                if watchers.spilled() && watchers.len() < watchers.capacity() / 4 {
                    watchers.shrink_to_fit();
                }
                observer.seen.toggle(target, false);
            }
            _ => return false,
        }
        true
    }
}
