//! Walking with rapier's `KinematicCharacterController`.
//!
//! Nothing here is dynamic, so there is no physics pipeline to step: the controller queries a
//! collider set and a `Bvh` directly, which is the cheapest way to use it.

use demesne_physics::{Heightfield, Vec3};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, ColliderSet, QueryFilter, QueryPipeline, RigidBodySet,
    SharedShape,
};

use crate::crowd::scene::{
    BOX_HALF_WIDTH_M, BOX_HEIGHT_M, SPEED_M_S, Scene, TICK_RATE, TILE_M, Turn, WALKER_HEIGHT_M,
    WALKER_RADIUS_M,
};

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
        let tiles = scene.plan.side_m / TILE_M;
        for at in 0..tiles * tiles {
            colliders.insert(tile(&scene.ground, at % tiles * TILE_M, at / tiles * TILE_M));
        }
        let cuboid = SharedShape::cuboid(BOX_HALF_WIDTH_M, BOX_HEIGHT_M / 2.0, BOX_HALF_WIDTH_M);
        for base in scene.statics() {
            let centre = base + Vec3::Y * (BOX_HEIGHT_M / 2.0);
            colliders.insert(ColliderBuilder::new(cuboid.clone()).translation(centre));
        }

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
        let limit_m = scene.half_side_m() - WALKER_RADIUS_M;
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

/// The tile whose first sample is at `column`, `row` of `ground`, with the very same triangles.
fn tile(ground: &Heightfield, column: u32, row: u32) -> ColliderBuilder {
    // parry's samples are column-major, and its heightfield is centred on its origin.
    let heights = (column..=column + TILE_M)
        .flat_map(|column| (row..=row + TILE_M).map(move |row| ground.sample(column, row)));
    let (samples, side) = (TILE_M as usize + 1, TILE_M as f32);
    let heights = Array2::new(samples, samples, heights.collect());
    let mut field = HeightField::new(heights, Vec3::new(side, 1.0, side));
    *field.cells_statuses_mut() =
        Array2::repeat(samples - 1, samples - 1, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
    let centre = ground.origin() + side / 2.0;
    let centre = Vec3::new(centre.x + column as f32, 0.0, centre.y + row as f32);
    ColliderBuilder::new(SharedShape::new(field)).translation(centre)
}

fn leaf(handle: ColliderHandle) -> u32 {
    handle.into_raw_parts().0
}

#[cfg(test)]
mod tests {
    use rapier3d::prelude::Ray;

    use super::*;
    use crate::crowd::tests::tiny_scene;

    #[test]
    fn a_tile_has_the_triangles_of_the_ground() {
        let heights = (0..129 * 129_u32).map(|at| (at * at % 7) as f32).collect();
        let ground = Heightfield::new(129, 129, 1.0, [-64.0, -64.0].into(), heights).unwrap();
        let tile = tile(&ground, 64, 0).build();
        for (x, z) in [(0.2, -0.3), (10.7, -50.9), (33.4, -7.2), (63.6, -63.5)] {
            let ray = Ray::new(Vec3::new(x, 10.0, z), Vec3::NEG_Y);
            let drop = tile.shape().cast_ray(tile.position(), &ray, 20.0, true).unwrap();
            assert!((10.0 - drop - ground.height(x, z).unwrap()).abs() < 1e-3, "at {x}, {z}");
        }
    }

    #[test]
    fn walkers_that_meet_far_from_their_spawns_block_each_other() {
        let mut scene = tiny_scene();
        scene.plan.statics = 0;
        let spawn = |x| Vec3::new(x, scene.ground.height(x, 0.5).unwrap(), 0.5);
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
