//! Bare rapier: one pipeline that holds the whole scene, and nothing else.
//!
//! It does less than our step. It has no entities, index of places, change set or digest.

use std::time::{Duration, Instant};

use anyhow::Result;
use demesne_physics::Vec3;
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle, SharedShape,
};

use super::measure::Subject;
use super::scene::{CRATE_HALF_SIZE_M, CRATE_MASS_KG, FRICTION, Kick, Scene};
use crate::landscape::TICK_RATE;

/// As many as `demesne_physics::Bodies` takes at this rate. Its other settings are the defaults.
const SUBSTEPS: usize = 8;

pub(super) struct Baseline {
    world: PhysicsWorld,
    boxes: Vec<ColliderHandle>,
    crates: Vec<RigidBodyHandle>,
}

impl Baseline {
    pub(super) fn build(scene: &Scene) -> Self {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = 1.0 / TICK_RATE as f32;
        world.integration_parameters.num_solver_iterations = SUBSTEPS;
        let mut boxes = Vec::new();
        scene.land.add_colliders(&mut world.colliders, |handle| boxes.push(handle));

        let cube = SharedShape::cuboid(CRATE_HALF_SIZE_M, CRATE_HALF_SIZE_M, CRATE_HALF_SIZE_M);
        // The landscape's own friction is lower, so a crate's applies everywhere, as in ours.
        let collider = ColliderBuilder::new(cube)
            .mass(CRATE_MASS_KG)
            .friction(FRICTION)
            .friction_combine_rule(CoefficientCombineRule::Max);
        let add = |&centre| {
            world.insert(RigidBodyBuilder::dynamic().translation(centre), collider.clone()).0
        };
        let crates = scene.spawns.iter().map(add).collect();
        Self { world, boxes, crates }
    }
}

impl Subject for Baseline {
    fn step(&mut self, kicks: &[Kick], deletions: &[usize]) -> Result<Duration> {
        let started = Instant::now();
        for kick in kicks {
            self.world.bodies[self.crates[kick.body]].set_linvel(kick.velocity, true);
        }
        for &index in deletions {
            self.world.remove_collider(self.boxes[index]);
        }
        self.world.step();
        Ok(started.elapsed())
    }

    fn crates(&self) -> Vec<(Vec3, bool)> {
        let bodies = self.crates.iter().map(|&handle| &self.world.bodies[handle]);
        bodies.map(|body| (body.translation(), body.is_sleeping())).collect()
    }
}
