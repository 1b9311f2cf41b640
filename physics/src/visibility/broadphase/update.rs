//! The update: each kind of pair in turn.

use std::mem;

use super::{Broadphase, Crossing, Search, State};
use crate::visibility::block::trim;
use crate::visibility::edge_cache::LARGEST_BALL;
use crate::visibility::grid::Layer;
use crate::visibility::mover::{LEASH, Mover, Sight};
use crate::visibility::path::{Change, Path, crossed};
use crate::visibility::sphere::{SLACK, Sphere, within};
use crate::visibility::sweep::Sweep;

impl Broadphase {
    /// Appends every pair that is now `Inside` and was not at the last update, or is now `Outside`
    /// and was not.
    ///
    /// The order depends only on the calls made so far, and a moving observer's pairs come in a few
    /// runs. One case is reported twice or needlessly: an observer that moves across the edge of a
    /// sphere inserted since the last update.
    pub fn update(&mut self, crossings: &mut Vec<Crossing>) {
        self.update_sharing(crossings, |_| {});
    }

    /// As [`update`](Self::update), with the same result, but most of the work is first offered to
    /// `share`, which may run its pieces on any threads. Those that it leaves are run afterwards.
    pub fn update_sharing(
        &mut self,
        crossings: &mut Vec<Crossing>,
        share: impl FnOnce(&mut [Search<'_>]),
    ) {
        if !mem::take(&mut self.changed) {
            return;
        }
        // Departures come first, because an arrival may have taken over a departed key.
        self.forget_departures();
        self.announce_arrivals(crossings);
        if self.observers.is_empty(Layer::Moving) {
            self.sweep = Sweep::default();
        } else {
            self.sweep.rebuild(&self.movers);
            let mut searches = Search::all(&self.sweep, &mut self.movers, &self.spheres);
            share(&mut searches);
            searches.into_iter().for_each(|search| search.finish(crossings));
        }
        self.cross_movers_with_resting_observers(crossings);
        self.rest_idle_movers();
        self.was_observed =
            !(self.observers.is_empty(Layer::Resting) && self.observers.is_empty(Layer::Moving));
    }

    fn forget_departures(&mut self) {
        for (key, sphere) in mem::take(&mut self.departures) {
            self.for_each_moving_observer_near(sphere, |mover| mover.cache.remove(key, sphere));
        }
    }

    fn announce_arrivals(&mut self, crossings: &mut Vec<Crossing>) {
        for slot in mem::take(&mut self.arrivals) {
            if self.states[slot as usize] != State::New {
                continue;
            }
            self.states[slot as usize] = State::Resting;
            // New observers search for themselves, so a world being loaded has nobody to tell.
            if !self.was_observed {
                continue;
            }
            let (target, sphere) = self.spheres.member(slot);
            self.for_each_moving_observer_near(sphere, |mover| {
                mover.cache.add(target, sphere);
                if mover.sight == Sight::Established && sphere.contains(mover.sphere.now.centre) {
                    crossings.push(Crossing { observer: mover.key, target });
                }
            });
            let change = Change { was: Sphere::ABSENT, now: sphere };
            self.show_resting_observers(target, change, crossings);
        }
    }

    fn cross_movers_with_resting_observers(&self, crossings: &mut Vec<Crossing>) {
        if self.observers.is_empty(Layer::Resting) {
            return;
        }
        // Where a crowd walks and a few have stopped, it is quicker for the few to look at the crowd.
        let resting = || self.observers.cells(Layer::Resting).map(|cell| &cell.spheres);
        let room = resting().try_fold(self.movers.len() / 2, |room, it| room.checked_sub(it.len()));
        if room.is_some() && !self.observers.is_empty(Layer::Moving) {
            for (observer, eye) in resting().flat_map(|it| (0..it.len()).map(|at| it.member(at))) {
                let report = |target| crossings.push(Crossing { observer, target });
                self.sweep.find_crossings_of(Path::still(eye.centre), report);
            }
            return;
        }
        for mover in self.movers.iter().filter(|mover| !mover.sphere.is_still()) {
            self.show_resting_observers(mover.key, mover.sphere, crossings);
        }
    }

    fn rest_idle_movers(&mut self) {
        let mut rested = Vec::new();
        // Backwards, so that the mover swapped into a gap has had its turn.
        for index in (0..self.movers.len()).rev() {
            self.movers[index].end_update();
            if self.movers[index].is_ready_to_rest() {
                let mut mover = self.take_mover(index);
                mover.file(Layer::Resting, &mut self.spheres, &mut self.observers);
                self.states[mover.slot as usize] = State::Resting;
                rested.push((mover.key, mover.sphere.now));
            }
        }
        trim(&mut self.movers);
        // Only now, so that a crowd that stops together does not patch caches about to be dropped.
        for (key, sphere) in rested {
            self.for_each_moving_observer_near(sphere, |mover| mover.cache.add(key, sphere));
        }
    }

    /// Reports the resting observers that a changed sphere has taken in or let go.
    fn show_resting_observers(
        &self,
        target: u32,
        sphere: Change<Sphere>,
        crossings: &mut Vec<Crossing>,
    ) {
        sphere.path().for_each_leg(|leg| {
            let distance = sphere.reach() + leg.spread;
            self.observers.search(Layer::Resting, leg.centre, distance, |cell| {
                cell.spheres.select(
                    #[inline(always)]
                    |eye| crossed(Path::still(eye.centre), sphere),
                    |_, observer, eye| {
                        if leg.finds.includes(eye.centre, sphere.now) {
                            crossings.push(Crossing { observer, target });
                        }
                    },
                );
            });
        });
    }

    /// Visits every moving observer that `sphere` reaches or whose cache it belongs in, and others.
    ///
    /// An observer that has left its cache's ball may be missed, but that cache is about to go.
    fn for_each_moving_observer_near(&mut self, sphere: Sphere, mut visit: impl FnMut(&mut Mover)) {
        let distance = sphere.reach() + 2.0 * (LARGEST_BALL + SLACK) + LEASH;
        self.observers.search(Layer::Moving, sphere.centre, distance, |cell| {
            cell.spheres.select(
                #[inline(always)]
                |filed| within(filed.centre, sphere.centre, distance),
                |index, _, _| {
                    if let State::Moving(mover) = self.states[cell.slots[index] as usize] {
                        visit(&mut self.movers[mover as usize]);
                    }
                },
            );
        });
    }
}
