//! The landscape as a real `World`, built by the inputs that a server would give it.

use anyhow::{Context, Result, anyhow};
use demesne_domains::{
    EntityId, Input, NewEntity, Op, Rules, RulesBuilder, Settings, TypeDeclaration, Vec3, World,
};

use super::{BOX_HALF_WIDTH_M, BOX_HEIGHT_M, Landscape, SIGHT_M, TICK_RATE};

pub(crate) const BOX_TYPE: &str = "box";
/// Entities created by one call, which bounds the size of its output.
const BATCH: usize = 1024;

impl Landscape {
    /// A world that also knows the type `extra`. `created` is given each box in turn.
    pub(crate) fn build_world(
        &self,
        seed: u64,
        extra: TypeDeclaration,
        created: impl FnMut(EntityId),
    ) -> Result<World> {
        let mut world = World::new(self.rules(seed, extra)?, 1..1 << 32)?;
        create(&mut world, BOX_TYPE, self.statics(), created)?;
        Ok(world)
    }

    /// The ground and the types, with `extra`.
    pub(crate) fn declare(&self, extra: TypeDeclaration) -> RulesBuilder {
        let half = BOX_HALF_WIDTH_M;
        let planted_box = TypeDeclaration::new(BOX_TYPE)
            .with("bbox", [-half, 0.0, -half, half, BOX_HEIGHT_M, half])
            .with("mode", "planted")
            .with("vis-dist", SIGHT_M);
        Rules::builder()
            .with_terrain("rolling", self.ground.clone())
            .with_type(TypeDeclaration::new("world").with("terrain", "rolling"))
            .with_type(planted_box)
            .with_type(extra)
    }

    fn rules(&self, seed: u64, extra: TypeDeclaration) -> Result<Rules> {
        let mut settings = Settings::default();
        settings.tick_rate = TICK_RATE;
        settings.seed = seed;
        self.declare(extra).with_settings(settings).build().map_err(|errors| {
            let causes: Vec<_> = errors.iter().map(ToString::to_string).collect();
            anyhow!("the scene's rules were refused: {}", causes.join("; "))
        })
    }
}

pub(crate) fn create(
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
