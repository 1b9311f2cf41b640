//! Bodies that were put inside each other.
//!
//! Two part gently by themselves. In a knot of several the solver's pushes add up to an explosion,
//! so until a body is clear it may not gather speed.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rapier3d::prelude::{ContactPair, PhysicsWorld};
use serde::{Deserialize, Serialize};

use super::awake::{Awake, body_ids};
use super::body::{BodyState, limited};

/// A shallower overlap, in metres, is only a contact.
const TOLERANCE: f32 = 0.03;
/// In m/s and rad/s.
const GENTLE: f32 = 1.0;

/// The ids of the bodies that have not been clear of others since they, or those, were put there.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Parting(BTreeSet<u64>);

impl Parting {
    pub(super) fn suspect(&mut self, id: u64) {
        self.0.insert(id);
    }

    /// Keeps those that overlapped something in the last step, and adds the heaps that they push on.
    pub(super) fn review(&mut self, world: &PhysicsWorld, awake: &BTreeMap<u64, Awake>) {
        let pairs = |id: u64| {
            awake.get(&id).into_iter().flat_map(|awake| world.contact_pairs_with(awake.collider))
        };
        let is_deep = |pair: &ContactPair| {
            pair.find_deepest_contact().is_some_and(|(_, contact)| contact.dist < -TOLERANCE)
        };
        self.0.retain(|&id| pairs(id).any(is_deep));
        let mut unvisited: Vec<_> = self.0.iter().copied().collect();
        while let Some(id) = unvisited.pop() {
            let touching = pairs(id).filter(|pair| pair.has_any_active_contact());
            let others = touching.flat_map(|pair| body_ids(world, pair));
            unvisited.extend(others.filter(|&other| self.0.insert(other)));
        }
    }

    #[inline]
    pub(super) fn contains(&self, id: u64) -> bool {
        self.0.contains(&id)
    }
}

/// Leaves `state` no faster than `before` would have become by falling `gain` m/s faster.
pub(super) fn restrain(state: &mut BodyState, before: &BodyState, gain: f32) {
    let falling = before.velocity - Vec3::Y * gain;
    state.velocity = limited(state.velocity, falling.length().max(GENTLE));
    state.spin = limited(state.spin, before.spin.length().max(GENTLE));
}
