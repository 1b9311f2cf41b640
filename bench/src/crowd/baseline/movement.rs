//! Walking with rapier's `KinematicCharacterController`.
//!
//! Nothing here is dynamic, so there is no physics pipeline to step: the controller queries a
//! collider set and a `Bvh` directly, which is the cheapest way to use it.

use demesne_physics::Vec3;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, ColliderSet, QueryFilter, QueryPipeline, RigidBodySet,
    SharedShape,
};

use crate::crowd::scene::{SPEED_M_S, Scene, Turn, WALKER_HEIGHT_M, WALKER_RADIUS_M};
use crate::landscape::TICK_RATE;

const DT: f32 = 1.0 / TICK_RATE as f32;
const GRAVITY: f32 = 9.81;
const FEET_TO_CENTRE: Vec3 = Vec3::new(0.0, WALKER_HEIGHT_M / 2.0, 0.0);
/// A capsule must start clear of a slope, as the controller does not free one that is moving.
const SPAWN_LIFT: Vec3 = Vec3::new(0.0, 0.04, 0.0);
/// A walker's leaf is this much too large, so that most steps leave the tree alone.
const LEAF_MARGIN_M: f32 = 0.5;

pub(super) struct Movement {
    controller: KinematicCharacterController,
    /// Always empty, but queries ask for one.
    bodies: RigidBodySet,
    colliders: ColliderSet,
    index: Bvh,
    walkers: Vec<Walker>,
    feet: Vec<Vec3>,
    /// How far from the origin a walker may go along x and z.
    limit_m: f32,
}

struct Walker {
    collider: ColliderHandle,
    velocity: Vec3,
}

impl Movement {
    pub(super) fn new(scene: &Scene) -> Self {
        let mut colliders = ColliderSet::new();
        scene.land.add_colliders(&mut colliders, |_| {});
        let capsule = SharedShape::capsule_y(FEET_TO_CENTRE.y - WALKER_RADIUS_M, WALKER_RADIUS_M);
        let feet: Vec<_> = scene.spawns.iter().map(|&spawn| spawn + SPAWN_LIFT).collect();
        let walkers = feet.iter().map(|&feet| {
            let collider = ColliderBuilder::new(capsule.clone()).translation(feet + FEET_TO_CENTRE);
            Walker { collider: colliders.insert(collider), velocity: Vec3::ZERO }
        });
        let walkers = walkers.collect();

        let leaves = (colliders.iter())
            .map(|(handle, collider)| (leaf(handle) as usize, collider.compute_aabb()));
        let index = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        let controller = KinematicCharacterController {
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(0.5),
                ..CharacterAutostep::default()
            }),
            snap_to_ground: Some(CharacterLength::Absolute(0.3)),
            ..KinematicCharacterController::default()
        };
        let limit_m = scene.land.half_side_m() - WALKER_RADIUS_M;
        Self { controller, bodies: RigidBodySet::new(), colliders, index, walkers, feet, limit_m }
    }

    pub(super) fn feet(&self) -> &[Vec3] {
        &self.feet
    }

    pub(super) fn step(&mut self, turns: &[Turn]) {
        for turn in turns {
            let velocity = &mut self.walkers[turn.walker].velocity;
            *velocity = (turn.direction * SPEED_M_S).with_y(velocity.y);
        }
        let limit = Vec3::new(self.limit_m, f32::INFINITY, self.limit_m);
        for (walker, feet) in self.walkers.iter_mut().zip(&mut self.feet) {
            let queries = QueryPipeline {
                dispatcher: &DefaultQueryDispatcher,
                bvh: &self.index,
                bodies: &self.bodies,
                colliders: &self.colliders,
                filter: QueryFilter::new().exclude_collider(walker.collider),
            };
            let collider = &self.colliders[walker.collider];
            let (shape, pose, wish) = (collider.shape(), collider.position(), walker.velocity * DT);
            let moved = self.controller.move_shape(DT, &queries, shape, pose, wish, |_| {});
            // Only in the air: pushing down on a grounded walker stalls the controller.
            walker.velocity.y = if moved.grounded { 0.0 } else { walker.velocity.y - GRAVITY * DT };

            let centre = (pose.translation + moved.translation).clamp(-limit, limit);
            *feet = centre - FEET_TO_CENTRE;
            let collider = &mut self.colliders[walker.collider];
            collider.set_translation(centre);
            // Costs a descent of the tree at most, where a refit would visit every box.
            self.index.reinsert_or_update_with_change_detection(
                collider.compute_aabb(),
                leaf(walker.collider),
                LEAF_MARGIN_M,
            );
        }
    }
}

fn leaf(handle: ColliderHandle) -> u32 {
    handle.into_raw_parts().0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crowd::tests::tiny_scene;

    #[test]
    fn walkers_that_meet_far_from_their_spawns_block_each_other() {
        let mut scene = tiny_scene();
        scene.land.boxes = 0;
        let spawn = |x| Vec3::new(x, scene.land.ground.height(x, 0.5).unwrap(), 0.5);
        scene.spawns = vec![spawn(-4.0), spawn(4.0)];
        let mut movement = Movement::new(&scene);
        let turn = |walker, direction| Turn { walker, yaw: 0.0, direction };
        let mut nearest = f32::INFINITY;
        for _ in 0..45 {
            movement.step(&[turn(0, Vec3::X), turn(1, Vec3::NEG_X)]);
            nearest = nearest.min(movement.feet[0].distance(movement.feet[1]));
        }
        assert!((0.59..0.8).contains(&nearest), "they came within {nearest} m");
    }
}
