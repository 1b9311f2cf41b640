//! Mobs that appear by themselves, around players.

use demesne_domains::{Context, EntityId, Error, NewEntity, Op, State, Value, Vec3};
use demesne_gameplay::is_turn_of;
use demesne_physics::math::{sin_cos, yaw_rotation};
use glam::IVec3;

use super::paths::Ways;
use super::{Prey, WILD, haunt};
use crate::game::{apart, grid};
use crate::names::MOB;
use crate::{Catalogue, MobType, Spawning, cell_at};

/// A place is sought from so many blocks above a player to as many below.
const SEARCHED: i32 = 16;

pub(in crate::game) fn spawn(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
) -> Result<(), Error> {
    let players = Prey::all(context);
    for (index, (name, mob)) in (0..).zip(&catalogue.declaration().mobs) {
        let Some(spawning) = &mob.spawn else { continue };
        let (tick, period) = (context.tick(), context.ticks_in(spawning.every));
        for player in
            players.iter().filter(|it| is_turn_of(EntityId(it.id.0 ^ index << 48), tick, period))
        {
            let range = haunt(catalogue);
            let (angle, far) = (
                context.random().between(0.0, std::f32::consts::TAU),
                context.random().between(0.3, 0.7),
            );
            let (rise, (sin, cos)) =
                (context.random().below(SEARCHED as u64 + 1) as i32, sin_cos(angle));
            let top =
                cell_at(player.feet + Vec3::new(sin, 0.0, cos) * far * range) + IVec3::Y * rise;
            let is_like = |it: &demesne_domains::Entity<'_>| {
                it.pos().is_some_and(|it| it.distance(player.feet) <= range)
                    && it.entity_type().is_a(name)
            };
            if let Some(feet) = footing(context, mob, top)
                && players.iter().all(|it| it.feet.distance(feet.as_vec3()) >= range / 4.0)
                && context.having(MOB).filter(is_like).take(spawning.most as usize).count()
                    < spawning.most as usize
                && suits(context, catalogue, spawning, feet)
            {
                let new = NewEntity::of(name)
                    .at(feet.as_vec3() + Vec3::new(0.5, 0.0, 0.5))
                    .facing(yaw_rotation(angle))
                    .with(WILD, true);
                apart(context, player.id, |it| it.apply(Op::create(it.root().id(), new)));
            }
        }
    }
    Ok(())
}

/// The first dry place with room for it, at or below `top`.
fn footing(state: &State, mob: &MobType, top: IVec3) -> Option<IVec3> {
    let ways = Ways { grid: grid(state).ok()?, tall: mob.size[1].ceil() as i32 };
    let stands = |&it: &IVec3| {
        ways.grid.traits(it - IVec3::Y).is_some_and(|it| it.is_solid()) && ways.fits(it)
    };
    let feet = (0..2 * SEARCHED).map(|down| top - IVec3::Y * down).find(stands)?;
    ways.grid.traits(feet).filter(|it| !it.is_liquid()).map(|_| feet)
}

fn suits(state: &State, catalogue: &Catalogue, spawning: &Spawning, feet: IVec3) -> bool {
    let Ok(grid) = grid(state) else { return false };
    let (under, [least, most]) = (grid.name_at(feet - IVec3::Y), spawning.light);
    (spawning.on.is_empty() || spawning.on.iter().any(|it| Some(it.as_str()) == under))
        && (least..=most).contains(&grid.light_at(feet).at_hour(hour(state, catalogue)).into())
}

/// By the root's `sky`, which an admin may have changed.
fn hour(state: &State, catalogue: &Catalogue) -> f32 {
    let (world, sky) = (&catalogue.declaration().world, state.root().prop("sky"));
    let number = |key, usual: f32| {
        sky.and_then(|it| it.get(key)).and_then(Value::as_f64).unwrap_or(usual.into())
    };
    let (day, seconds) =
        (number("day-length", world.day_length), state.tick() as f64 * f64::from(state.dt()));
    (number("hour", world.hour) + if day > 0.0 { seconds / day * 24.0 } else { 0.0 })
        .rem_euclid(24.0) as f32
}
