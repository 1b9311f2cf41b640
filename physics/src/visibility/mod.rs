//! The visibility broadphase: which observers have entered or left which spheres.
//!
//! Every entry is a sphere, and some entries also observe, from their centre. Range belongs to the
//! thing seen: [`band`] places an observer inside a target's sphere, in its margin, or outside.
//! [`Broadphase::update`] reports the pairs that have become [`Band::Inside`] or [`Band::Outside`].
//! It keeps no record of who sees whom, so hysteresis is the caller's.
//!
//! ```
//! use demesne_physics::Vec3;
//! use demesne_physics::visibility::{Broadphase, Crossing};
//!
//! let (tree, walker) = (1, 2);
//! let mut broadphase = Broadphase::default();
//! broadphase.insert(tree, Vec3::ZERO, 64.0, false);
//! let handle = broadphase.insert(walker, Vec3::new(70.0, 0.0, 0.0), 25.0, true);
//!
//! let mut crossings = Vec::new();
//! broadphase.update(&mut crossings);
//! assert_eq!(crossings, []);
//!
//! broadphase.move_to(handle, Vec3::new(63.0, 0.0, 0.0));
//! broadphase.update(&mut crossings);
//! assert_eq!(crossings, [Crossing { observer: walker, target: tree }]);
//! ```
//!
//! # How it works
//!
//! An entry is either *resting* or *moving*. A change makes it a mover, which remembers how it was
//! at the last update; after a few updates without a change it rests again. Resting entries lie in
//! a grid with a level per size of sphere, and an update visits them only from something nearby
//! that changed. Each kind of pair has one path:
//!
//! | Observer | Target | How the pair is found |
//! |---|---|---|
//! | moving | resting | The observer's *edge cache*: the few spheres with an edge near its path. A fast or new observer searches the grid instead |
//! | moving | moving | The *sweep*: a table of all movers, sorted by place afresh in each update |
//! | resting | moving | The target searches the grid of resting observers. If those are few, they search the sweep instead |
//! | any | newly inserted | The target searches for observers once |
//!
//! The grids divide x and z only, which suits worlds that are wider than they are tall. Height
//! counts in full in every test.
//!
//! # Why it is exact
//!
//! Grids, caches and the sweep only choose candidates. Each candidate is judged at its previous
//! and its present place by the very arithmetic of [`band`], so it is enough that no candidate is
//! lost:
//!
//! - A pair that enters is within range now, and a pair that leaves was within range before. Every
//!   search covers both places: as one widened search for a step, or as two for a jump.
//! - An edge cache holds every resting sphere with an edge that passes through a small ball. While
//!   the observer stays in that ball, no other resting sphere can change band. The cache is refilled
//!   when the observer leaves the ball, and patched when a sphere starts or stops resting.
//! - The sweep passes over a nearby pair only if it is further from both edges than the two have
//!   moved between them.
//! - Every bound is widened by more than `f32` can round away, for coordinates within ±32,768 m.

mod block;
mod broadphase;
mod edge_cache;
mod grid;
mod mover;
mod path;
mod sphere;
mod sweep;
#[cfg(test)]
mod tests;

pub use broadphase::{Broadphase, Crossing, Search, SphereHandle};
pub use sphere::{Band, band, margin};
