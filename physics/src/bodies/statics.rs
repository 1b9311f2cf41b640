//! The statics that rapier holds for now.

use std::collections::BTreeMap;

use rapier3d::math::Pose;
use rapier3d::prelude::{
    ActiveHooks, ColliderHandle, PairFilterContext, PhysicsHooks, PhysicsWorld, SolverFlags,
};
use serde::{Deserialize, Serialize};

use super::body::unit;
use super::groups;
use super::shapes::Shapes;
use crate::{Aabb, Shape};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Statics(BTreeMap<u64, Static>);

#[derive(Serialize, Deserialize)]
struct Static {
    collider: ColliderHandle,
    bounds: Aabb,
    last_wanted: u64,
}

impl Statics {
    /// Gives rapier the static `id` unless it has it, and returns its collider and its box. A body
    /// that is its `carrier` passes through it.
    pub(super) fn load(
        &mut self,
        world: &mut PhysicsWorld,
        shapes: &mut Shapes,
        (id, shape, pose): &(u64, Shape, Pose),
        carrier: Option<u64>,
        now: u64,
    ) -> (ColliderHandle, Aabb) {
        let loaded = self.0.entry(*id).or_insert_with(|| {
            let solid = shapes.obstacle(shape);
            let pose = Pose::from_parts(pose.translation, unit(pose.rotation));
            let (bounds, pose) = (solid.bounds(&pose), solid.pose(&pose));
            let mut collider = groups::obstacle(solid.shape, groups::STATIC).position(pose);
            if let Some(carrier) = carrier {
                collider = collider.user_data(carrier.into()).active_hooks(Riders::HOOKS);
            }
            Static { collider: world.colliders.insert(collider), bounds, last_wanted: now }
        });
        loaded.last_wanted = now;
        (loaded.collider, loaded.bounds)
    }

    /// Drops `id`, and gives the box that it filled.
    pub(super) fn forget(&mut self, world: &mut PhysicsWorld, id: u64) -> Option<Aabb> {
        let loaded = self.0.remove(&id)?;
        world.remove_collider(loaded.collider);
        Some(loaded.bounds)
    }

    /// Drops the blocks whose middles are in `region`.
    pub(super) fn forget_cubes(&mut self, world: &mut PhysicsWorld, region: &Aabb) {
        let is_in = |_: &u64, loaded: &mut Static| region.contains(loaded.bounds.centre());
        for (_, loaded) in self.0.extract_if(super::cubes::FIRST_ID.., is_in) {
            world.remove_collider(loaded.collider);
        }
    }

    pub(super) fn drop_unwanted(&mut self, world: &mut PhysicsWorld, since: u64) {
        for (_, loaded) in self.0.extract_if(.., |_, loaded| loaded.last_wanted < since) {
            world.remove_collider(loaded.collider);
        }
    }
}

/// Keeps a body from meeting the statics that it carries, whose user data is its id.
pub(super) struct Riders;

impl Riders {
    const HOOKS: ActiveHooks = ActiveHooks::FILTER_CONTACT_PAIRS;
}

impl PhysicsHooks for Riders {
    fn filter_contact_pair(&self, pair: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let rider = if pair.rigid_body1.is_some() { pair.collider2 } else { pair.collider1 };
        let body = pair.rigid_body1.or(pair.rigid_body2)?;
        (pair.colliders[rider].user_data != pair.bodies[body].user_data).then(SolverFlags::default)
    }
}
