//! The entries, and the changes and queries that come between updates.

mod search;
#[cfg(test)]
mod tests;
mod update;

use glam::Vec3;

pub use self::search::Search;
use super::edge_cache::EdgeCache;
use super::grid::{Layer, ObserverGrid, SphereGrid};
use super::mover::{LEASH, Mover, Sight};
use super::path::Change;
use super::sphere::{SLACK, Sphere, within};
use super::sweep::Sweep;

/// Names an entry of a [`Broadphase`] until it is removed. A later entry may then get the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SphereHandle(u32);

/// A pair whose [`Band`](super::Band) has become `Inside` or `Outside`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crossing {
    /// The key of the entry that observes.
    pub observer: u32,
    /// The key of the entry whose sphere it entered or left.
    pub target: u32,
}

/// Spheres and their observers, indexed so that the cost of an update follows what has changed.
///
/// Coordinates must lie within ±32,768 m, and radii between 0 and 1,000 km.
///
/// # Panics
///
/// A method that takes a handle panics if its entry has been removed and the handle not yet reused.
#[derive(Clone, Debug, Default)]
pub struct Broadphase {
    /// Indexed by slot, which is what a handle holds.
    states: Vec<State>,
    vacant: Vec<u32>,
    /// Every entry. A resting one is stored nowhere else.
    spheres: SphereGrid,
    /// The entries that observe.
    observers: ObserverGrid,
    movers: Vec<Mover>,
    sweep: Sweep,
    /// The slots that have been [`State::New`] since the last update.
    arrivals: Vec<u32>,
    /// The keys and spheres that have stopped resting since the last update, which edge caches may
    /// still hold.
    departures: Vec<(u32, Sphere)>,
    /// Whether any entry observed at the last update.
    was_observed: bool,
    /// Whether the next update has anything to do.
    changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Vacant,
    /// Inserted since the last update, and filed as resting. Never an observer.
    New,
    Resting,
    /// Holds an index into [`Broadphase::movers`].
    Moving(u32),
}

impl Broadphase {
    /// Adds a sphere, which counts as having been outside every other.
    ///
    /// `key` names it in crossings and queries, and must differ from those of the other entries.
    pub fn insert(&mut self, key: u32, pos: Vec3, radius: f32, observes: bool) -> SphereHandle {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.states.push(State::Vacant);
            (self.states.len() - 1) as u32
        });
        self.states[slot as usize] = State::New;
        self.spheres.file(slot, Layer::Resting, key, Sphere { centre: pos, radius });
        self.arrivals.push(slot);
        self.changed = true;
        self.set_observes(SphereHandle(slot), observes);
        SphereHandle(slot)
    }

    /// Moves an entry, by a step or a teleport.
    #[inline]
    pub fn move_to(&mut self, handle: SphereHandle, pos: Vec3) {
        if self.sphere(handle.0).centre == pos {
            return;
        }
        let index = self.wake(handle.0);
        let mover = &mut self.movers[index];
        mover.sphere.now.centre = pos;
        if !within(pos, mover.filed_at, LEASH) {
            self.file_mover(index);
        }
    }

    /// Changes the distance from which an entry is seen.
    pub fn set_radius(&mut self, handle: SphereHandle, radius: f32) {
        if self.sphere(handle.0).radius == radius {
            return;
        }
        let index = self.wake(handle.0);
        self.movers[index].sphere.now.radius = radius;
        self.file_mover(index);
    }

    /// Starts or stops an entry observing.
    ///
    /// One that starts counts as having been outside every sphere, however briefly it had stopped.
    pub fn set_observes(&mut self, handle: SphereHandle, observes: bool) {
        let slot = handle.0;
        let state = self.state(slot);
        if self.observers.contains(slot) == observes {
            return;
        }
        if observes {
            let index = self.wake(slot);
            self.movers[index].sight = Sight::New;
            self.file_mover(index);
        } else {
            self.observers.remove(slot);
            if let State::Moving(index) = state {
                let mover = &mut self.movers[index as usize];
                mover.sight = Sight::Blind;
                mover.cache = EdgeCache::default();
            }
        }
    }

    /// Removes an entry. None of its pairs is reported, and its key is free at once.
    pub fn remove(&mut self, handle: SphereHandle) {
        let slot = handle.0;
        match self.state(slot) {
            State::Moving(index) => drop(self.take_mover(index as usize)),
            State::Resting => self.departures.push(self.spheres.member(slot)),
            State::New | State::Vacant => {}
        }
        self.spheres.remove(slot);
        self.observers.remove(slot);
        self.states[slot as usize] = State::Vacant;
        self.vacant.push(slot);
        self.changed = true;
    }

    /// Visits, once each, the keys of the observers that are now within `distance` of `centre`.
    ///
    /// It may also visit some that are a few centimetres further.
    pub fn observers_within(&self, centre: Vec3, distance: f32, mut visit: impl FnMut(u32)) {
        let distance = distance + SLACK;
        self.observers.search(Layer::Resting, centre, distance, |cell| {
            cell.spheres.select(
                #[inline(always)]
                |eye| within(eye.centre, centre, distance),
                |_, key, _| visit(key),
            );
        });
        self.observers.search(Layer::Moving, centre, distance + LEASH, |cell| {
            cell.spheres.select(
                #[inline(always)]
                |filed| within(filed.centre, centre, distance + LEASH),
                |index, key, _| {
                    if within(self.sphere(cell.slots[index]).centre, centre, distance) {
                        visit(key);
                    }
                },
            );
        });
    }

    /// Visits, once each, the keys of the entries whose band from `point` is now not `Outside`.
    pub fn spheres_around(&self, point: Vec3, mut visit: impl FnMut(u32)) {
        self.spheres.search(Layer::Resting, point, 0.0, |cell| {
            cell.spheres.select(
                #[inline(always)]
                |sphere| sphere.reaches(point),
                |_, key, _| visit(key),
            );
        });
        self.spheres.search(Layer::Moving, point, LEASH, |cell| {
            cell.spheres.select(
                #[inline(always)]
                |filed| within(filed.centre, point, filed.reach() + LEASH + SLACK),
                |index, key, _| {
                    if self.sphere(cell.slots[index]).reaches(point) {
                        visit(key);
                    }
                },
            );
        });
    }

    #[inline]
    fn state(&self, slot: u32) -> State {
        let state = self.states[slot as usize];
        assert!(state != State::Vacant, "the handle's entry has been removed");
        state
    }

    #[inline]
    fn sphere(&self, slot: u32) -> Sphere {
        match self.state(slot) {
            State::Moving(index) => self.movers[index as usize].sphere.now,
            _ => self.spheres.member(slot).1,
        }
    }

    /// Readies an entry for a change, and returns its index among the movers.
    #[inline]
    fn wake(&mut self, slot: u32) -> usize {
        self.changed = true;
        match self.state(slot) {
            State::Moving(index) => index as usize,
            _ => self.add_mover(slot),
        }
    }

    fn add_mover(&mut self, slot: u32) -> usize {
        let (key, now) = self.spheres.member(slot);
        let was = if self.state(slot) == State::New {
            Sphere::ABSENT
        } else {
            self.departures.push((key, now));
            now
        };
        let sight = if self.observers.contains(slot) { Sight::Established } else { Sight::Blind };
        let index = self.movers.len();
        self.movers.push(Mover::new(slot, key, Change { was, now }, sight));
        self.states[slot as usize] = State::Moving(index as u32);
        self.file_mover(index);
        index
    }

    /// Takes a mover off the list. Its own state and filing are left to the caller.
    fn take_mover(&mut self, index: usize) -> Mover {
        let mover = self.movers.swap_remove(index);
        if let Some(moved) = self.movers.get(index) {
            self.states[moved.slot as usize] = State::Moving(index as u32);
        }
        mover
    }

    fn file_mover(&mut self, index: usize) {
        self.movers[index].file(Layer::Moving, &mut self.spheres, &mut self.observers);
    }
}
