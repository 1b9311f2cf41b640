//! Rigid bodies.
//!
//! Rapier is given only the bodies that are awake and what is near them. A sleeper is a plain
//! record, found through the [`Scene`] and woken just before something reaches it.

mod awake;
mod body;
mod census;
mod checkpoint;
mod confine;
mod convert;
mod crossing;
mod cubes;
mod dispatcher;
mod escape;
mod footing;
mod form;
mod ground;
mod groups;
mod lattice;
mod parting;
mod rest;
mod roster;
mod shapes;
mod shove;
mod simulation;
mod stage;
mod statics;
#[cfg(test)]
mod tests;
mod walkers;
mod water;

use std::fmt;

use glam::Vec3;

use self::body::Body;
pub use self::body::{BodySettings, BodyState};
pub use self::checkpoint::DamagedBodies;
use self::roster::{Place, Roster};
use self::shapes::Shapes;
use self::simulation::Simulation;
use crate::{Aabb, Cylinder, Scene, Shape};

/// A longer step, in seconds, is taken in equal parts.
const MAX_PART: f32 = 0.051;
const MAX_PARTS: f32 = 20.0;
/// A sleeper this many metres from a change may have been leaning on what changed.
const TOUCH: f32 = 0.05;

/// The rigid bodies of one physical domain.
///
/// The caller keeps each body in the [`Scene`] too, under the same id: solid ones as statics and
/// the others as ghosts, moved there after each [`step`](Self::step).
#[derive(Default)]
pub struct Bodies {
    roster: Roster,
    /// Where bodies were before they were removed or teleported, since the last step.
    vacated: Vec<Aabb>,
    /// `None` while all sleep.
    simulation: Option<Box<Simulation>>,
    shapes: Shapes,
}

impl Bodies {
    /// Adds a body, or replaces the one with this id. With `state.asleep` it costs only memory.
    pub fn insert(&mut self, id: u64, shape: &Shape, settings: &BodySettings, state: &BodyState) {
        let body = Body::new(self.shapes.form(shape), settings, state);
        if let Some(old) = self.body(id).filter(|old| !old.fills_same_space(&body)) {
            self.vacated.push(old.bounds());
        }
        if let Some(simulation) = &mut self.simulation {
            if simulation.update(id, &body) {
                return;
            }
            simulation.forget(id);
            if body.state.asleep {
                simulation.resurvey(body.bounds());
            }
        }
        self.roster.enter(id, body);
    }

    /// Removes a body, if there is one with this id. What it bore wakes at the next step.
    pub fn remove(&mut self, id: u64) {
        let Some(bounds) = self.body(id).map(Body::bounds) else { return };
        self.roster.remove(id);
        self.vacated.push(bounds);
        if let Some(simulation) = &mut self.simulation {
            simulation.forget(id);
        }
        if self.is_empty() {
            (self.vacated, self.simulation) = (Vec::new(), None);
        }
    }

    /// Reports that the solid `id` (or, with `None`, the ground or water) has appeared, gone or
    /// changed in `region`, and wakes the sleepers there. For a solid that has moved, report both
    /// its old place and its new one.
    pub fn disturb(&mut self, scene: &Scene, id: Option<u64>, region: Aabb) {
        if self.is_empty() {
            return;
        }
        if let Some(simulation) = &mut self.simulation {
            match id {
                Some(id) => simulation.forget_static(id),
                None => simulation.doubt_ground(region),
            }
            simulation.resurvey(region);
        }
        // A body that woke whenever its rider followed it would never sleep.
        self.rouse(scene, region, id.and_then(|id| scene.carrier(id)));
    }

    /// Lets `walker`, who wants to move at `wish` m/s, push the solid bodies of up to `max_mass`
    /// that it presses against sideways, other than one that it stands on.
    ///
    /// A body is pushed at the walker's speed if it weighs nothing, and at half that at `max_mass`.
    pub fn shove(&mut self, scene: &Scene, walker: &Cylinder, wish: Vec3, max_mass: f32) {
        if self.is_empty() {
            return;
        }
        let mut ids = Vec::new();
        scene.visit_solids(&shove::reach(walker), |id, _| ids.push(id));
        ids.sort_unstable();
        for id in ids {
            let push = self.body(id).and_then(|body| shove::push(walker, wish, max_mass, body));
            let Some(push) = push else { continue };
            self.roster.wake(id);
            if let Some(body) = self.roster.waiting_mut(id) {
                body.state.velocity = push.applied_to(body.state.velocity);
            } else if let Some(simulation) = &mut self.simulation {
                simulation.push(id, &push);
            }
        }
    }

    /// Advances by `dt` seconds (at most 1), and appends to `moved`, in ascending order of id, every
    /// body that has moved, woken or fallen asleep.
    pub fn step(&mut self, scene: &Scene, dt: f32, moved: &mut Vec<(u64, BodyState)>) {
        if self.is_idle() || dt.is_nan() || dt <= 0.0 {
            return;
        }
        for region in std::mem::take(&mut self.vacated) {
            self.rouse(scene, region, None);
        }
        let parts = (dt / MAX_PART).ceil().min(MAX_PARTS);
        let first = moved.len();
        for _ in 0..parts as u32 {
            if self.is_idle() {
                break;
            }
            let simulation = self.simulation.get_or_insert_default();
            let dt = (dt / parts).min(MAX_PART);
            simulation.step(scene, &mut self.roster, &mut self.shapes, dt, moved);
            self.simulation.take_if(|simulation| simulation.is_empty());
        }
        if parts > 1.0 {
            let mut latest: Vec<_> = moved.drain(first..).rev().collect();
            latest.sort_by_key(|&(id, _)| id);
            latest.dedup_by_key(|&mut (id, _)| id);
            moved.append(&mut latest);
        }
    }

    /// The ids of all bodies, in ascending order.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.roster.ids()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.roster.len() == 0
    }

    /// Whether a step would do nothing.
    pub fn is_idle(&self) -> bool {
        self.simulation.is_none() && self.vacated.is_empty() && !self.roster.has_waiting()
    }

    fn body(&self, id: u64) -> Option<&Body> {
        match self.roster.place(id)? {
            Place::Asleep(body) | Place::Waiting(body) => Some(body),
            Place::Awake => self.simulation.as_ref()?.body(id),
        }
    }

    /// Wakes the sleepers in `region`, and keeps the others there from falling asleep yet.
    fn rouse(&mut self, scene: &Scene, region: Aabb, except: Option<u64>) {
        let region = region.grown(TOUCH);
        let mut ids = Vec::new();
        scene.visit_solids(&region, |id, _| ids.push(id));
        scene.visit_ghosts(&region, |id, _| ids.push(id));
        ids.sort_unstable();
        for id in ids.into_iter().filter(|&id| Some(id) != except) {
            self.roster.wake(id);
            if let Some(simulation) = &mut self.simulation {
                simulation.rouse(id);
            }
        }
    }
}

impl fmt::Debug for Bodies {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Bodies")
            .field("len", &self.roster.len())
            .field("idle", &self.is_idle())
            .finish_non_exhaustive()
    }
}
