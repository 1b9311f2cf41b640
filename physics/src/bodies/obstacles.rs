//! The statics and walkers that rapier holds for now.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, SharedShape};
use serde::{Deserialize, Serialize};

use super::awake::body_ids;
use super::body::unit;
use super::form::MIN_HALF_SIZE;
use super::groups;
use super::shapes::Shapes;
use crate::{Aabb, Cylinder, Shape};

/// Bodies pass under this much of a walker, in metres, so that a raft can lift its passenger.
const FOOT_ROOM: f32 = 0.1;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Statics(BTreeMap<u64, Static>);

#[derive(Serialize, Deserialize)]
struct Static {
    collider: ColliderHandle,
    bounds: Aabb,
    last_wanted: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Walkers(BTreeMap<u64, Walker>);

#[derive(Serialize, Deserialize)]
struct Walker {
    collider: ColliderHandle,
    radius: f64,
    height: f64,
}

impl Statics {
    /// Gives rapier the static `id` unless it has it, and returns its collider and its box.
    pub(super) fn load(
        &mut self,
        world: &mut PhysicsWorld,
        shapes: &mut Shapes,
        (id, shape, pose): &(u64, Shape, Pose),
        now: u64,
    ) -> (ColliderHandle, Aabb) {
        let loaded = self.0.entry(*id).or_insert_with(|| {
            let solid = shapes.obstacle(shape);
            let pose = Pose::from_parts(pose.translation, unit(pose.rotation));
            let (bounds, pose) = (solid.bounds(&pose), solid.pose(&pose));
            let collider = groups::obstacle(solid.shape, groups::STATIC).position(pose);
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

    pub(super) fn drop_unwanted(&mut self, world: &mut PhysicsWorld, since: u64) {
        for (_, loaded) in self.0.extract_if(.., |_, loaded| loaded.last_wanted < since) {
            world.remove_collider(loaded.collider);
        }
    }
}

impl Walkers {
    /// Makes `near` the walkers that rapier holds. They are placed rather than moved, and have no
    /// friction, so that only a shove lets one drive a body.
    pub(super) fn replace(&mut self, world: &mut PhysicsWorld, near: &BTreeMap<u64, Cylinder>) {
        let stays = |id: &u64, walker: &Walker| {
            near.get(id)
                .is_some_and(|now| (now.radius, now.height) == (walker.radius, walker.height))
        };
        for (_, walker) in self.0.extract_if(.., |id, walker| !stays(id, walker)) {
            world.remove_collider(walker.collider);
        }
        for (&id, &Cylinder { feet, radius, height }) in near {
            let room = FOOT_ROOM.min(height as f32 * 0.25);
            let half_height = ((height as f32 - room) * 0.5).max(MIN_HALF_SIZE);
            let centre = feet.as_vec3() + Vec3::Y * (room + half_height);
            let walker = self.0.entry(id).or_insert_with(|| {
                let shape = SharedShape::cylinder(half_height, (radius as f32).max(MIN_HALF_SIZE));
                let collider = groups::obstacle(shape, groups::WALKER).friction(0.0);
                Walker { collider: world.colliders.insert(collider), radius, height }
            });
            if world.colliders[walker.collider].translation() != centre {
                world.colliders[walker.collider].set_translation(centre);
            }
        }
    }

    /// The ids of the bodies that press on a walker.
    pub(super) fn burdens(&self, world: &PhysicsWorld) -> Vec<u64> {
        let pairs = self.0.values().flat_map(|walker| world.contact_pairs_with(walker.collider));
        pairs
            .filter(|pair| pair.has_any_active_contact() && pair.total_impulse_magnitude() > 0.0)
            .flat_map(|pair| body_ids(world, pair))
            .collect()
    }
}
