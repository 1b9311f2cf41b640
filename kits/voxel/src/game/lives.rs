//! Where players start, what hurts any creature, and players' deaths.

use demesne_domains::{Context, Destination, Entity, EntityId, Error, NewEntity, Op, Value, Vec3};
use demesne_gameplay::{Damage, heal, hurt, is_dead, is_turn_of, revive};
use demesne_physics::Blocks;

use super::{apart, bags, drops, grid, intents, set};
use crate::ground::Land;
use crate::names::{BREATH, MINING};
use crate::{Catalogue, cell_at};

pub(super) const SPAWN_POINT: &str = "spawn-point";
pub(super) const RESPAWN: &str = "voxel-respawn";
/// The height that a creature in a long fall has come from.
const FELL_FROM: &str = "__fell-from";
/// A character that has had the declaration's kit.
const EQUIPPED: &str = "__voxel-kit";
/// Without these a walker cannot move, whatever its player sends, and its client predicts the same.
const SPEEDS: [&str; 4] = ["speed-ground", "speed-jump", "speed-water", "speed-flight"];
/// A mob thinks, and a player picks things up, this often.
pub(super) const GLANCE_S: f32 = 0.1;
/// Breath, harm and healing are counted at each so many of those.
const GLANCES: u64 = 5;
/// In a second.
const DROWNING: f32 = 2.0;

/// Readies a new world. Returns its spawn point, if this has made one.
pub(super) fn found(context: &mut Context<'_>) -> Result<Option<Vec3>, Error> {
    if !Land::pin(context)? {
        return Ok(None);
    }
    // What the folder put "on the ground" is on the floor of the world, since no block was there yet.
    let generator = Land::of(context)?.generator.clone();
    let sunken = context
        .root()
        .children()
        .filter_map(|it| Some((it.id(), it.pos().filter(|it| it.y < 1.0)?)));
    for (id, pos) in Vec::from_iter(sunken) {
        let height = generator.height_at(cell_at(pos).x, cell_at(pos).z) as f32;
        apart(context, id, |it| it.apply(Op::move_to(id, pos + Vec3::Y * height)));
    }
    if !spawn_points(context).is_empty() {
        return Ok(None);
    }
    let point = NewEntity::of(SPAWN_POINT).at(generator.start()).with("mode", "fixed");
    context.apply(Op::create(context.root().id(), point)).map(|_| Some(generator.start()))
}

/// For a character that is new, or has come from another zone.
pub(super) fn welcome(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
) -> Result<(), Error> {
    if let Some(start) = found(context)? {
        context.apply(Op::move_to(id, start))?;
    }
    // They count in the ticks and heights of another zone.
    [FELL_FROM, MINING, intents::STRIKES_AT]
        .into_iter()
        .try_for_each(|name| set(context, id, name, Value::Null))?;
    if context.entity(id)?.prop(EQUIPPED).is_none() {
        set(context, id, EQUIPPED, true)?;
        for (item, amount) in drops::roll(context, &catalogue.declaration().player.kit) {
            bags::give_or_drop(context, catalogue, id, item, amount)?;
        }
    }
    respawn(context, catalogue, id)
}

pub(super) fn tend_players(context: &mut Context<'_>, catalogue: &Catalogue) -> Result<(), Error> {
    let glance = context.ticks_in(GLANCE_S);
    for id in context.online() {
        apart(context, id, |context| {
            tend(context, catalogue, id)?;
            let can_collect =
                is_turn_of(id, context.tick(), glance) && context.entity(id).is_ok_and(is_about);
            if can_collect { drops::collect(context, catalogue, id) } else { Ok(()) }
        });
    }
    Ok(())
}

/// Whether it is alive, and among the blocks.
pub(super) fn is_about(creature: Entity<'_>) -> bool {
    creature.parent() == Some(creature.world().root()) && !is_dead(creature) && !creature.is_inert()
}

/// Call it at least at each of a creature's glances.
pub(super) fn tend(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
) -> Result<(), Error> {
    let (creature, grid, player) =
        (context.entity(id)?, grid(context)?, &catalogue.declaration().player);
    let Some(state) = creature.mover_state().filter(|_| is_about(creature)) else { return Ok(()) };
    let Some(underfoot) = grid.block(cell_at(state.pos + Vec3::Y * 0.1)) else { return Ok(()) };
    let (gravity, is_wet) =
        (catalogue.declaration().world.gravity, catalogue.traits(underfoot).is_liquid());
    let drop_m = state.velocity.y * state.velocity.y / (2.0 * gravity);
    match creature.number(FELL_FROM) {
        Some(height) if state.grounded || is_wet || state.velocity.y > 0.0 => {
            break_fall(context, id)?;
            let amount = (height - state.pos.y - player.safe_fall).round();
            if state.grounded && !is_wet && amount > 0.0 {
                hurt(context, id, Damage::new(amount).of_kind("fall"))?;
            }
        }
        // Half is enough to be sure of noticing between two glances.
        None if state.velocity.y < 0.0
            && drop_m > player.safe_fall / 2.0
            && !is_wet
            && creature.number("speed-flight").is_none_or(|it| it <= 0.0) =>
        {
            set(context, id, FELL_FROM, state.pos.y + drop_m)?;
        }
        _ => {}
    }
    let period = GLANCES * context.ticks_in(GLANCE_S);
    match is_turn_of(id, context.tick(), period) && context.entity(id).is_ok_and(is_about) {
        true => endure(context, catalogue, id, state.pos, period as f32 * context.dt()),
        false => Ok(()),
    }
}

fn endure(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
    feet: Vec3,
    seconds: f32,
) -> Result<(), Error> {
    let (creature, grid, player) =
        (context.entity(id)?, grid(context)?, &catalogue.declaration().player);
    let head = feet + Vec3::Y * 0.9 * creature.bbox().map_or(0.0, |it| it.max.y);
    let blocks = [feet + Vec3::Y * 0.1, head].map(|it| grid.block(cell_at(it)).unwrap_or_default());
    if catalogue.traits(blocks[0]).is_solid() {
        // It was put down before these blocks had come, or they were set around it.
        let top = (grid as &dyn Blocks).floor(feet + Vec3::Y * 0.1).unwrap_or(feet.y);
        return context.apply(Op::move_to(id, feet.with_y(top))).map(drop);
    }
    let harm = blocks.iter().map(|&it| catalogue.block_type(it).harm).fold(0.0, f32::max);
    let breath = grid.liquid_at(head).map(|_| creature.number(BREATH).unwrap_or(player.breath));
    let is_player = creature.is_player();
    set(context, id, BREATH, breath.map_or(Value::Null, |it| (it - seconds).max(0.0).into()))?;
    match (harm, breath) {
        (0.0, Some(0.0)) => {
            hurt(context, id, Damage::new(DROWNING * seconds).of_kind("drowning")).map(drop)
        }
        (0.0, None) if is_player => heal(context, id, player.regeneration * seconds).map(drop),
        (0.0, _) => Ok(()),
        _ => hurt(context, id, Damage::new(harm * seconds).of_kind("harm")).map(drop),
    }
}

pub(super) fn break_fall(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    set(context, id, FELL_FROM, Value::Null)
}

/// Throws a walker that stands on something into the air.
pub(super) fn toss_up(context: &mut Context<'_>, id: EntityId, speed: f32) -> Result<(), Error> {
    match context.entity(id).ok().and_then(Entity::mover_state) {
        Some(state) if state.grounded => set(context, id, "velocity", Vec3::Y * speed),
        _ => Ok(()),
    }
}

pub(super) fn on_died(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
) -> Result<(), Error> {
    let player = &catalogue.declaration().player;
    lie_down(context, id)?;
    if let Some(feet) = context.entity(id)?.pos().filter(|_| !player.keeps_items) {
        drops::spill(context, catalogue, id, feet + Vec3::Y * 0.5)?;
    }
    context.send_after(context.ticks_in(player.respawn_seconds), Op::tick(id, RESPAWN))
}

pub(super) fn lie_down(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let stilled = SPEEDS
        .map(|it| (it, 0.into()))
        .into_iter()
        .chain([("solid", false.into()), (MINING, Value::Null)]);
    context
        .apply(Op::patch(id, stilled.map(|(name, value)| (name.to_owned(), value)).collect()))?;
    context.broadcast(0, id, "died", Value::Null)
}

/// Does nothing to one that lives.
pub(super) fn respawn(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
) -> Result<(), Error> {
    if !is_dead(context.entity(id)?) {
        return Ok(());
    }
    revive(context, id, catalogue.declaration().player.health)?;
    let restored = SPEEDS.into_iter().chain(["solid", BREATH, FELL_FROM]);
    context.apply(Op::patch(id, restored.map(|it| (it.to_owned(), Value::Null)).collect()))?;
    let points = spawn_points(context);
    let point = points.get(context.random().below(points.len() as u64) as usize).copied();
    let start = point.map_or_else(|| Land::of(context).map(|it| it.generator.start()), Ok)?;
    context.apply(Op::move_to(id, Destination::from(context.root().id()).at(start))).map(drop)
}

fn spawn_points(context: &Context<'_>) -> Vec<Vec3> {
    let is_start = |it: &Entity<'_>| {
        it.prop(SPAWN_POINT) == Some(&true.into()) && it.parent() == Some(context.root())
    };
    context.having(SPAWN_POINT).filter(is_start).filter_map(Entity::pos).collect()
}
