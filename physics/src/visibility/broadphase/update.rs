//! The update: each kind of pair in turn.

use std::mem;

use super::{Broadphase, Crossing, State};
use crate::visibility::block::trim;
use crate::visibility::edge_cache::LARGEST_BALL;
use crate::visibility::grid::Layer;
use crate::visibility::mover::{LEASH, Mover, Sight};
use crate::visibility::path::{Change, Path, crossed};
use crate::visibility::sphere::{SLACK, Sphere, within};

impl Broadphase {
    /// Appends every pair that is now `Inside` and was not at the last update, or is now `Outside`
    /// and was not.
    ///
    /// A moving observer's pairs mostly come together. When a sphere has just been inserted, an
    /// observer that moves across its edge in the same update may be reported twice, or needlessly.
    pub fn update(&mut self, crossings: &mut Vec<Crossing>) {
        if !mem::take(&mut self.changed) {
            return;
        }
        // Departures come first, because an arrival may have taken over a departed key.
        self.forget_departures();
        self.announce_arrivals(crossings);
        self.follow_moving_observers(crossings);
        self.pass_resting_observers(crossings);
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

    /// Each observer here writes only to its own cache, so this loop can be split among threads.
    fn follow_moving_observers(&mut self, crossings: &mut Vec<Crossing>) {
        if self.observers.is_empty(Layer::Moving) {
            return;
        }
        self.sweep.rebuild(&self.movers);
        for mover in &mut self.movers {
            let Some(path) = mover.view() else { continue };
            let observer = mover.key;
            let mut report = |target| {
                if target != observer {
                    crossings.push(Crossing { observer, target });
                }
            };
            if !path.is_still() {
                mover.cache.follow(observer, path, &self.spheres, &mut report);
            }
            self.sweep.follow(path, &mut report);
        }
    }

    fn pass_resting_observers(&self, crossings: &mut Vec<Crossing>) {
        if self.observers.is_empty(Layer::Resting) {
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
