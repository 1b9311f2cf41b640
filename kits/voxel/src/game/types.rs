//! The entity types that a declaration gives.

use demesne_domains::{TypeDeclaration, Value};

use crate::names::{CHEST, ITEM, MOB, PROJECTILE, RULESET};
use crate::{Declaration, Gait, MobType, PlayerType, limits};

/// A small thing is seen from further than its size alone would let it be.
const SEEN_M: f32 = 64.0;
/// Above the highest block.
const SKY_M: f32 = 128.0;
/// Over one block, with a little to spare.
const MOB_JUMP_M: f32 = 1.25;
pub(super) const ARROW_GRAVITY: f32 = 9.0;

pub(crate) fn types(declaration: &Declaration) -> Vec<TypeDeclaration> {
    let Declaration { world, player, .. } = declaration;
    let (far, top) = (limits::EXTENT as f32, declaration.generation.height as f32 + SKY_M);
    let jump = |height: f32| (2.0 * world.gravity * height).sqrt();
    let sky = Value::map([("day-length", world.day_length.into()), ("hour", world.hour.into())]);
    let loose = |name| TypeDeclaration::new(name).with("solid", false).with("portable", false);
    let mut types = vec![
        TypeDeclaration::new("world")
            .with("bbox", [-far, 0.0, -far, far, top, far])
            .with("rulesets", [RULESET])
            .with("sky", sky)
            .with("sounds", Value::map(declaration.sounds.clone())),
        TypeDeclaration::new("character")
            .with("health", player.health)
            .with("max-health", player.health)
            .with("speed-ground", player.speed)
            .with("speed-jump", jump(player.jump))
            .with("speed-flight", player.flight)
            .with("gravity", world.gravity)
            // The core measures from the feet.
            .with("reach", player.reach + PlayerType::EYE_HEIGHT + super::REACH_SLACK_M)
            .with("vis-dist", 2.0 * SEEN_M),
        // As a walker that never walks, it falls, floats and sleeps at far less cost than a rigid body.
        loose(ITEM)
            .with("amount", 1)
            .with("bbox", [-0.125, 0.0, -0.125, 0.125, 0.25, 0.125])
            .with("speed-ground", 0)
            .with("speed-water", 1)
            .with("step-height", 0)
            .with("gravity", world.gravity)
            .with("vis-dist", SEEN_M / 2.0),
        loose(CHEST)
            .with("mode", "fixed")
            .with("domain", "container")
            .with("bbox", [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5])
            .with("vis-dist", 24),
        loose(PROJECTILE)
            .with("mode", "projectile")
            .with("gravity", ARROW_GRAVITY)
            .with("vis-dist", SEEN_M),
        TypeDeclaration::new(MOB)
            .with("gravity", world.gravity)
            .with("speed-jump", jump(MOB_JUMP_M))
            .with("vis-dist", SEEN_M),
    ];
    types.extend(declaration.mobs.iter().map(|(name, mob)| mob_type(name, mob)));
    types
}

fn mob_type(name: &str, mob: &MobType) -> TypeDeclaration {
    let (half, height) = (mob.size[0] / 2.0, mob.size[1]);
    let declared = TypeDeclaration::new(name)
        .extending(MOB)
        .with(MOB, name)
        .with("bbox", [-half, 0.0, -half, half, height, half])
        .with("health", mob.health)
        .with("max-health", mob.health)
        .with("speed-ground", mob.speed)
        .with("speed-flight", if mob.gait == Gait::Fly { mob.speed } else { 0.0 });
    if mob.look == Value::Null { declared } else { declared.with("look", mob.look.clone()) }
}
