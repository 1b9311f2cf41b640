//! Brings every view up to date, by asking the one rule again about each pair that may be stale.
//!
//! Asking about too many pairs only costs time, so the commits and the broadphase that mark them
//! need not be exact. They must only never miss one.

use demesne_physics::visibility::Crossing;
use smallvec::SmallVec;

use super::Views;
use super::audience::candidates;
use crate::tree::{PREFETCH_BATCH, Slot};
use crate::world::Threads;
use crate::{Entity, Sighting, State};

/// Up to this many children, asking about each beats asking their domain for a short list.
const FEW_CHILDREN: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    /// Children are asked about only if the answer for their parent changed.
    WhereChanged,
    /// Children of a visible parent are asked about too.
    Whole,
}

/// Returns the Appearances and Disappearances, in the order that `TickOutput` promises.
pub(crate) fn refresh_views(state: &mut State, threads: &Threads) -> Vec<Sighting> {
    let observers = distinct(std::mem::take(&mut state.views.stale_observers));
    let targets = distinct(std::mem::take(&mut state.views.stale_targets));
    let mut crossings = Vec::new();
    state.spaces.take_crossings(threads, &mut crossings);

    let mut refresh = Refresh { state, sightings: Vec::with_capacity(crossings.len()) };
    observers.iter().for_each(|&observer| refresh.observer(observer));
    targets.iter().for_each(|&target| refresh.target(target));
    for lookout in std::mem::take(&mut refresh.state.views.stale_lookouts) {
        let known = refresh.state.views.observers.get_mut(&lookout);
        for deck in known.map(|known| std::mem::take(&mut known.decks)).unwrap_or_default() {
            refresh.pair(lookout, deck, Depth::Whole);
        }
    }
    refresh.crossings(&crossings, threads);

    let Refresh { state, mut sightings } = refresh;
    for slot in observers {
        if state.views.observers.get(&slot).is_some_and(|observer| observer.post.is_none()) {
            state.views.observers.remove(&slot);
        } else {
            state.views.remembered.remove(&state.tree.node(slot).id);
        }
    }
    sightings.sort_unstable_by_key(|seen| (seen.observer, seen.appeared, seen.depth, seen.entity));
    sightings
}

/// Starts all that these pairs need on its way from memory together.
fn prefetch(state: &State, crossings: &[Crossing]) {
    let (tree, views) = (&state.tree, &state.views);
    let touch =
        |slot| usize::from(tree.node(slot).alive) + usize::from(tree.motion(slot).pos.is_some());
    let touched = crossings.iter().map(|crossing| {
        let (observer, target) = (Slot(crossing.observer), Slot(crossing.target));
        let seen = views.observers.get(&observer).map_or(0, |known| known.seen.len());
        touch(observer) + touch(target) + views.riders(observer).len() + seen
    });
    std::hint::black_box(touched.sum::<usize>());
    views.prefetch_watchers(crossings.iter().map(|crossing| Slot(crossing.target)));
}

/// What the rule says of one pair. Recording other pairs does not change it: views decide only in
/// a margin, where they stay as they are.
#[derive(Clone, Copy)]
struct Answer {
    observer: Slot,
    target: Slot,
    sighting: Sighting,
    is_deck: bool,
    has_children: bool,
}

impl Answer {
    #[inline]
    fn ask(state: &State, observer_slot: Slot, target_slot: Slot) -> Self {
        let (observer, target) = (state.at(observer_slot), state.at(target_slot));
        let sees = observer.node().alive && target.node().alive && observer.sees(target);
        let depth = if sees { target.ancestors().count() as u8 } else { 0 };
        Self {
            observer: observer_slot,
            target: target_slot,
            sighting: Sighting {
                observer: observer.id(),
                entity: target.id(),
                appeared: sees,
                depth,
            },
            is_deck: target.profile().open_to_view
                && observer != target
                && !observer.is_inside(target),
            has_children: target.node().has_children,
        }
    }
}

struct Refresh<'w> {
    state: &'w mut State,
    sightings: Vec<Sighting>,
}

impl Refresh<'_> {
    fn observer(&mut self, slot: Slot) {
        let observer = self.state.at(slot);
        let seen = self.state.views.seen(slot);
        if observer.node().alive && observer.is_parked() && !seen.is_empty() {
            let (id, margin) = (observer.id(), Views::margin_sight(observer));
            self.state.views.remembered.insert(id, margin);
        }
        if let Some(post) = self.state.views.observers.get(&slot).and_then(|known| known.post) {
            self.pair(slot, post.holder(), Depth::Whole);
            self.pair(slot, slot, Depth::Whole);
        }
        for target in seen {
            self.pair(slot, target, Depth::WhereChanged);
        }
    }

    fn target(&mut self, slot: Slot) {
        let (tree, target) = (&self.state.tree, self.state.at(slot));
        let watchers = self.state.views.watchers(slot).iter().filter_map(|&id| tree.slot_of(id));
        let mut observers: Vec<Slot> = watchers.collect();
        if target.node().alive {
            observers.extend(candidates(target).into_iter().map(|observer| observer.slot));
        }
        for observer in distinct(observers) {
            self.pair(observer, slot, Depth::Whole);
        }
    }

    fn crossings(&mut self, crossings: &[Crossing], threads: &Threads) {
        // Threads answer all at once. One alone records each batch while it is still in its cache.
        let is_shared = threads.would_share(crossings.len());
        for stretch in crossings.chunks(if is_shared { crossings.len() } else { PREFETCH_BATCH }) {
            let state = &*self.state;
            let answers = threads.map_batches(stretch, |batch| {
                prefetch(state, batch);
                batch.iter().flat_map(move |crossing| {
                    let riders = state.views.riders(Slot(crossing.observer)).iter();
                    riders.map(move |&rider| Answer::ask(state, rider, Slot(crossing.target)))
                })
            });
            for batch in answers.chunks(PREFETCH_BATCH) {
                if is_shared {
                    self.state.views.prefetch_watchers(batch.iter().map(|answer| answer.target));
                }
                batch.iter().for_each(|&answer| self.record(answer, Depth::WhereChanged));
            }
        }
    }

    fn pair(&mut self, observer: Slot, target: Slot, depth: Depth) {
        self.record(Answer::ask(self.state, observer, target), depth);
    }

    fn record(&mut self, answer: Answer, depth: Depth) {
        let Answer {
            observer: observer_slot,
            target: target_slot,
            sighting,
            is_deck,
            has_children,
        } = answer;
        let sees = sighting.appeared;
        let changed = self.state.views.record(observer_slot, sighting.observer, target_slot, sees);
        if changed {
            self.sightings.push(sighting);
        }
        if is_deck && let Some(known) = self.state.views.observers.get_mut(&observer_slot) {
            known.decks.retain(|&deck| deck != target_slot);
            known.decks.extend(sees.then_some(target_slot));
        }
        if has_children && (changed || sees && depth == Depth::Whole) {
            let (observer, parent) = (self.state.at(observer_slot), self.state.at(target_slot));
            for child in children_to_ask(observer, parent, sees) {
                self.pair(observer_slot, child, depth);
            }
        }
    }
}

/// At least the children of `parent` that `observer` saw, and those that it sees now.
fn children_to_ask(
    observer: Entity<'_>,
    parent: Entity<'_>,
    sees_parent: bool,
) -> SmallVec<[Slot; FEW_CHILDREN]> {
    let state = parent.state;
    let all = || state.tree.children(parent.slot);
    if all().len() <= FEW_CHILDREN {
        return all().collect();
    }
    let shown = match parent.domain() {
        _ if !sees_parent => Some(Vec::new()),
        Some(domain) => domain.shown_to(parent, observer),
        None => None,
    };
    let (Some(shown), Some(known)) = (shown, state.views.observers.get(&observer.slot)) else {
        return all().collect();
    };
    let mut children: SmallVec<_> =
        shown.into_iter().filter_map(|id| state.tree.slot_of(id)).collect();
    if all().len() < known.seen.len() {
        let is_seen =
            |&child: &Slot| state.views.watchers(child).binary_search(&observer.id()).is_ok();
        children.extend(all().filter(is_seen));
    } else {
        let seen = known.seen.members().into_iter();
        children.extend(seen.filter(|&slot| state.tree.node(slot).parent == Some(parent.slot)));
    }
    children
}

fn distinct(mut slots: Vec<Slot>) -> Vec<Slot> {
    slots.sort_unstable();
    slots.dedup();
    slots
}
