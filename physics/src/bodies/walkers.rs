//! The walkers that rapier holds for now.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::query;
use rapier3d::prelude::{Collider, ColliderHandle, PhysicsWorld, SharedShape};
use serde::{Deserialize, Serialize};

use super::awake::body_ids;
use super::body::Body;
use super::form::MIN_HALF_SIZE;
use super::groups;
use crate::Cylinder;

/// Bodies pass under this much of a walker, in metres, so that a raft can lift its passenger.
const FOOT_ROOM: f32 = 0.1;
/// A walker that gets this much deeper into a hull in a step, in metres, is going inside.
const ENTERING: f32 = 0.002;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Walkers(BTreeMap<u64, Walker>);

#[derive(Serialize, Deserialize)]
struct Walker {
    collider: ColliderHandle,
    radius: f64,
    height: f64,
    /// The hollow bodies to which it was an obstacle in the last step.
    met: Vec<u64>,
}

/// A walker that a body may reach in the next step.
pub(super) struct Bystander<'a> {
    pub(super) cylinder: Cylinder,
    /// The hollow ones among those bodies, with their ids.
    pub(super) hulls: Vec<(u64, &'a Body)>,
}

impl Walkers {
    /// Makes `near` the walkers that rapier holds. They are placed rather than moved, and have no
    /// friction, so that only a shove lets one drive a body.
    pub(super) fn replace(
        &mut self,
        world: &mut PhysicsWorld,
        near: &BTreeMap<u64, Bystander<'_>>,
    ) {
        let stays = |id: &u64, walker: &Walker| {
            let now = near.get(id).map(|now| (now.cylinder.radius, now.cylinder.height));
            now == Some((walker.radius, walker.height))
        };
        for (_, walker) in self.0.extract_if(.., |id, walker| !stays(id, walker)) {
            world.remove_collider(walker.collider);
        }
        for (&id, Bystander { cylinder, hulls }) in near {
            let Cylinder { feet, radius, height } = *cylinder;
            let room = FOOT_ROOM.min(height as f32 * 0.25);
            let half_height = ((height as f32 - room) * 0.5).max(MIN_HALF_SIZE);
            let centre = feet.as_vec3() + Vec3::Y * (room + half_height);
            let walker = self.0.entry(id).or_insert_with(|| {
                let shape = SharedShape::cylinder(half_height, (radius as f32).max(MIN_HALF_SIZE));
                let collider = groups::obstacle(shape, groups::WALKER).friction(0.0);
                Walker {
                    collider: world.colliders.insert(collider),
                    radius,
                    height,
                    met: Vec::new(),
                }
            });
            walker.place(world, centre, hulls);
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

impl Walker {
    /// A mesh moves as its hull, which has room inside. A walker that a hull has run into is an
    /// obstacle to it. One that was inside already, or has gone in by itself, is a passenger.
    fn place(&mut self, world: &mut PhysicsWorld, centre: Vec3, hulls: &[(u64, &Body)]) {
        let collider = &world.colliders[self.collider];
        let last = collider.translation();
        let is_passenger = hulls.iter().any(|&(id, hull)| {
            let struck = self.met.contains(&id).then(|| depth(collider, last, hull) + ENTERING);
            depth(collider, centre, hull) > struck.unwrap_or(0.0)
        });
        self.met.clear();
        self.met.extend(hulls.iter().filter(|_| !is_passenger).map(|&(id, _)| id));

        let group = if is_passenger { groups::PASSENGER } else { groups::WALKER };
        if collider.collision_groups().memberships != group {
            world.colliders[self.collider].set_collision_groups(groups::of_obstacle(group));
        }
        if last != centre {
            world.colliders[self.collider].set_translation(centre);
        }
    }
}

/// How far `walker`, put at `centre`, is inside `hull`.
fn depth(walker: &Collider, centre: Vec3, hull: &Body) -> f32 {
    let (solid, at) = (&hull.form.solid, Pose::from_translation(centre));
    query::contact(&at, walker.shape(), &solid.pose(&hull.state.pose()), &*solid.shape, 0.0)
        .ok()
        .flatten()
        .map_or(0.0, |contact| -contact.dist)
}
