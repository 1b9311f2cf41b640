//! The scene as a real `World`, built and steered by the inputs that a server would give it.

use anyhow::Result;
use demesne_domains::{EntityId, Input, TypeDeclaration, World};

use super::scene::{SPEED_M_S, Scene};
use crate::landscape::{SIGHT_M, create};

const WALKER_TYPE: &str = "walker";

pub(crate) struct Stage {
    pub(crate) world: World,
    /// In the order of the scene's spawns, which is also that of their ids.
    pub(super) walkers: Vec<EntityId>,
}

impl Stage {
    /// Returns once every walker has its first view.
    pub(crate) fn build(scene: &Scene) -> Result<Self> {
        let mut world = scene.land.build_world(scene.plan.seed, walker_type(), |_| {})?;
        world.set_threads(scene.plan.threads)?;
        let mut walkers = Vec::with_capacity(scene.spawns.len());
        create(&mut world, WALKER_TYPE, scene.spawns.iter().copied(), |id| walkers.push(id))?;
        Ok(Self { world, walkers })
    }

    pub(crate) fn inputs(&self, scene: &Scene, tick: u32) -> Vec<Input> {
        let steers = scene.turns(tick).map(|turn| Input::Steer {
            entity: self.walkers[turn.walker],
            propel: turn.direction,
            yaw: Some(turn.yaw),
        });
        steers.collect()
    }
}

pub(crate) fn walker_type() -> TypeDeclaration {
    TypeDeclaration::new(WALKER_TYPE)
        .extending("character")
        .with("speed-ground", SPEED_M_S)
        .with("vis-dist", SIGHT_M)
}
