//! The scene as a real `World`, kicked by an admin's ops.

use std::time::Duration;

use anyhow::{Context, Result};
use demesne_domains::{EntityId, Input, Op, TypeDeclaration, Vec3, World};

use super::measure::Subject;
use super::scene::{CRATE_HALF_SIZE_M, CRATE_MASS_KG, FRICTION, Kick, Scene};
use crate::landscape::{SIGHT_M, create};
use crate::phases::Phases;

const CRATE_TYPE: &str = "crate";

pub(super) struct Ours {
    world: World,
    boxes: Vec<EntityId>,
    crates: Vec<EntityId>,
    /// Of the watched ticks.
    phases: Phases,
    watched: bool,
}

impl Ours {
    pub(super) fn build(scene: &Scene) -> Result<Self> {
        let half = CRATE_HALF_SIZE_M;
        let crate_type = TypeDeclaration::new(CRATE_TYPE)
            .with("bbox", [-half, -half, -half, half, half, half])
            .with("mass", CRATE_MASS_KG)
            .with("friction", FRICTION)
            .with("vis-dist", SIGHT_M);
        let (mut boxes, mut crates) = (Vec::new(), Vec::new());
        let mut world = scene.land.build_world(scene.plan.seed, crate_type, |id| boxes.push(id))?;
        create(&mut world, CRATE_TYPE, scene.spawns.iter().copied(), |id| crates.push(id))?;
        Ok(Self { world, boxes, crates, phases: Phases::default(), watched: false })
    }

    pub(super) fn into_phases(self) -> Phases {
        self.phases
    }
}

impl Subject for Ours {
    fn step(&mut self, kicks: &[Kick], deletions: &[usize]) -> Result<Duration> {
        let kicks = kicks
            .iter()
            .map(|kick| Op::set(self.crates[kick.body], "velocity", kick.velocity.to_array()));
        let deletions = deletions.iter().map(|&index| Op::delete(self.boxes[index]));
        let inputs = kicks.chain(deletions).map(Input::Admin).collect();

        let phases = if self.watched { &mut self.phases } else { &mut Phases::default() };
        let mut refusal = None;
        let time = phases.time_step(&mut self.world, inputs, |output| {
            refusal = output.outcomes.iter().find_map(|outcome| outcome.as_ref().err().cloned());
        });
        refusal.map_or(Ok(time), Err).context("the world refused a kick or a deletion")
    }

    fn crates(&self) -> Vec<(Vec3, bool)> {
        let state = |&id| {
            let entity = self.world.entity(id).ok()?;
            Some((entity.pos()?, entity.is_asleep()))
        };
        // One that has gone counts as under the ground.
        self.crates.iter().map(|id| state(id).unwrap_or((Vec3::NAN, false))).collect()
    }

    fn watch(&mut self, on: bool) {
        self.watched = on;
    }
}
