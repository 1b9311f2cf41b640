//! The scene as a real `World`, built and steered by the inputs that a server would give it.

use anyhow::{Context, Result, anyhow};
use demesne_domains::{
    EntityId, Input, NewEntity, Op, Rules, Settings, TypeDeclaration, Vec3, World,
};

use super::scene::{BOX_HALF_WIDTH_M, BOX_HEIGHT_M, SIGHT_M, SPEED_M_S, Scene, TICK_RATE};

pub(super) const BOX_TYPE: &str = "box";
const WALKER_TYPE: &str = "walker";
/// Entities created by one call, which bounds the size of its output.
const BATCH: usize = 1024;

pub(super) struct Stage {
    pub(super) world: World,
    /// In the order of the scene's spawns, which is also that of their ids.
    pub(super) walkers: Vec<EntityId>,
}

impl Stage {
    /// Returns once every walker has its first view.
    pub(super) fn build(scene: &Scene) -> Result<Self> {
        let mut world = World::new(rules(scene)?, 1..1 << 32)?;
        let mut walkers = Vec::with_capacity(scene.spawns.len());
        create(&mut world, BOX_TYPE, scene.statics(), |_| {})?;
        create(&mut world, WALKER_TYPE, scene.spawns.iter().copied(), |id| walkers.push(id))?;
        Ok(Self { world, walkers })
    }

    pub(super) fn inputs(&self, scene: &Scene, tick: u32) -> Vec<Input> {
        let steers = scene.turns(tick).map(|turn| Input::Steer {
            entity: self.walkers[turn.walker],
            propel: turn.direction,
            yaw: Some(turn.yaw),
        });
        steers.collect()
    }
}

fn rules(scene: &Scene) -> Result<Rules> {
    let mut settings = Settings::default();
    settings.tick_rate = TICK_RATE;
    settings.seed = scene.plan.seed;
    let half = BOX_HALF_WIDTH_M;
    let planted_box = TypeDeclaration::new(BOX_TYPE)
        .with("bbox", [-half, 0.0, -half, half, BOX_HEIGHT_M, half])
        .with("mode", "planted")
        .with("vis-dist", SIGHT_M);
    let walker = TypeDeclaration::new(WALKER_TYPE)
        .extending("character")
        .with("speed-ground", SPEED_M_S)
        .with("vis-dist", SIGHT_M);
    Rules::builder()
        .with_settings(settings)
        .with_terrain("rolling", scene.ground.clone())
        .with_type(TypeDeclaration::new("world").with("terrain", "rolling"))
        .with_type(planted_box)
        .with_type(walker)
        .build()
        .map_err(|errors| {
            let causes: Vec<_> = errors.iter().map(ToString::to_string).collect();
            anyhow!("the scene's rules were refused: {}", causes.join("; "))
        })
}

fn create(
    world: &mut World,
    type_name: &str,
    places: impl Iterator<Item = Vec3>,
    mut created: impl FnMut(EntityId),
) -> Result<()> {
    let root = world.root().id();
    let mut inputs = places
        .map(|pos| Input::Admin(Op::create(root, NewEntity::of(type_name).at(pos))))
        .peekable();
    while inputs.peek().is_some() {
        for outcome in world.apply(inputs.by_ref().take(BATCH)).outcomes {
            let outcome = outcome.with_context(|| format!("cannot create a {type_name}"))?;
            created(outcome.entity.context("a Create returned no entity")?.id());
        }
    }
    Ok(())
}
