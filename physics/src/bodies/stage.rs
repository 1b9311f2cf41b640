//! Rapier, and the record of what it holds beside bodies.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude::PhysicsWorld;
use serde::{Deserialize, Deserializer, Serialize};

use super::awake::Awake;
use super::body::MAX_SPEED;
use super::dispatcher::Dispatcher;
use super::escape::Search;
use super::ground::Patches;
use super::roster::{Place, Roster};
use super::shapes::Shapes;
use super::statics::Statics;
use super::walkers::Walkers;
use crate::Scene;

/// The solver's substeps a second: what rapier takes by default at 60 Hz. With half as many, a
/// stack of five crates can sway for ever.
const SUBSTEP_RATE: f32 = 240.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Stage {
    #[serde(deserialize_with = "read_world")]
    pub(super) world: PhysicsWorld,
    pub(super) patches: Patches,
    pub(super) statics: Statics,
    pub(super) walkers: Walkers,
    pub(super) steps: u64,
}

impl Default for Stage {
    fn default() -> Self {
        let mut world = with_dispatcher(PhysicsWorld::new());
        // Each body scales this by its own gravity.
        world.gravity = Vec3::NEG_Y;
        world.integration_parameters.normalized_max_linear_velocity = MAX_SPEED;
        let (patches, statics, walkers) = Default::default();
        Self { world, patches, statics, walkers, steps: 0 }
    }
}

impl Stage {
    pub(super) fn begin_step(&mut self, dt: f32) {
        self.steps += 1;
        let parameters = &mut self.world.integration_parameters;
        parameters.dt = dt;
        parameters.num_solver_iterations = (dt * SUBSTEP_RATE).round().max(2.0) as usize;
    }

    /// Loads the ground and statics around a body, and notes the sleepers there.
    pub(super) fn survey(
        &mut self,
        awake: &mut Awake,
        scene: &Scene,
        roster: &Roster,
        shapes: &mut Shapes,
        dt: f32,
    ) {
        let Self { world, patches, statics, steps, .. } = self;
        awake.plan_survey(world, patches, dt);
        let region = awake.surveyed;
        patches.load(world, scene.ground(), awake.level, &region, *steps);

        awake.sleepers.clear();
        let (own_id, mut found) = (awake.id(world), Vec::new());
        scene.visit_solids(&region, |id, posed| match (roster.place(id), posed.shape) {
            (Some(Place::Asleep(other)), _) if awake.body.settings.solid => {
                awake.sleepers.push((id, other.bounds()));
            }
            (None, Some(shape)) if scene.carrier(id) != Some(own_id) => {
                found.push((id, shape.clone(), Pose::from_parts(posed.pos, posed.orientation)));
            }
            _ => {}
        });
        awake.sleepers.sort_unstable_by_key(|&(id, _)| id);
        super::cubes::gather(scene, &region, &mut found);
        found.sort_unstable_by_key(|&(id, ..)| id);
        let loaded = found
            .iter()
            .map(|solid| statics.load(world, shapes, solid, scene.carrier(solid.0), *steps));
        let known = std::mem::replace(&mut awake.statics, loaded.collect());

        // Only a static that is new to it can be around it: it has collided with the others.
        let (body, level) = (&awake.body, awake.level);
        let (bounds, mut search) =
            (body.bounds(), Search { id: own_id, body, level, scene, roster, patches, shapes });
        let way_out = awake
            .statics
            .iter()
            .filter(|entry| entry.1.intersects(&bounds) && !known.contains(entry))
            .find_map(|&(collider, _)| search.way_out_of(&world.colliders[collider]));
        if way_out.is_some() {
            awake.set_escape(world, way_out);
        }
    }
}

/// Rapier's serialised form leaves the dispatcher out.
fn read_world<'de, D: Deserializer<'de>>(reader: D) -> Result<PhysicsWorld, D::Error> {
    PhysicsWorld::deserialize(reader).map(with_dispatcher)
}

fn with_dispatcher(mut world: PhysicsWorld) -> PhysicsWorld {
    world.narrow_phase.set_query_dispatcher(Dispatcher);
    world
}
