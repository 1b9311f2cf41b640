//! Moves the mechanisms that are on their way, and lets the automatic ones notice walkers.

use demesne_domains::{Aabb, Context, Entity, EntityId, Error, Op, Patch, Value, Vec3};
use demesne_physics::WalkerBody;

use super::{
    MECHANISM, Mechanism, MechanismKind, NAME, REST, RETURN, STROKE, UNTIL, is_ready, operate,
    tick_in,
};
use crate::events::{feet, governed, is_governed, is_turn_of};
use crate::is_dead;

const SENSE_S: f32 = 0.1;
/// An automatic door opens for a walker this near.
const NEAR_M: f32 = 1.5;
/// A lift that has come back stays this long, so that its riders can step off.
const DWELL_S: f32 = 1.0;
/// Feet this near the top of something stand on it.
const STANDING_M: f32 = 0.1;

pub(super) fn start(
    context: &mut Context<'_>,
    id: EntityId,
    is_outward: bool,
) -> Result<(), Error> {
    let entity = context.entity(id)?;
    let Some(pos) = entity.pos() else { return Ok(()) };
    let rest = entity.prop(REST).cloned().unwrap_or(pos.into());
    context.apply(Op::patch(
        id,
        patch([(REST, rest), (STROKE, is_outward.into()), (UNTIL, Value::Null)]),
    ))?;
    context.broadcast(0, id, if is_outward { "opening" } else { "closing" }, Value::Null)
}

pub(super) fn turn_back(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let entity = context.entity(id)?;
    let is_due = tick_in(entity, UNTIL).is_some_and(|it| it <= context.tick());
    let Some(settings) = Mechanism::of(entity).filter(|_| is_due && entity.prop(REST).is_some())
    else {
        return Ok(());
    };
    if settings.kind == MechanismKind::Door
        && settings.auto
        && !callers(entity, &settings)?.is_empty()
    {
        return stay(context, id, settings.wait.max(SENSE_S));
    }
    start(context, id, false)
}

pub(super) fn advance(context: &mut Context<'_>) -> Result<(), Error> {
    let moving = governed(context, context.holder(), NAME, STROKE).map(Entity::id);
    for id in moving.collect::<Vec<_>>() {
        // One that cannot go on, as at the edge of its domain, stops there and holds up no other.
        if context.attempt(|context| step(context, id)).is_err() && context.entity(id).is_ok() {
            let is_outward = context.entity(id)?.prop(STROKE) == Some(&true.into());
            arrive(context, id, is_outward)?;
        }
    }
    Ok(())
}

fn step(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let entity = context.entity(id)?;
    let (rest, is_outward) =
        (entity.prop(REST).and_then(Value::as_vec3), entity.prop(STROKE) == Some(&true.into()));
    let (Some(settings), Some(pos), Some(rest)) = (Mechanism::of(entity), entity.pos(), rest)
    else {
        return context.apply(Op::set(id, STROKE, Value::Null)).map(drop);
    };
    let end = if is_outward { rest + settings.travel_of(entity) } else { rest };
    let (left, stride) = (end - pos, settings.speed * context.dt());
    let next = if left.length() <= stride + 1e-4 { end } else { pos + left.normalize() * stride };
    if !is_outward && meets_a_walker(entity, pos, next)? {
        return start(context, id, true);
    }
    context.apply(Op::move_to(id, next))?;
    if next == end { arrive(context, id, is_outward) } else { Ok(()) }
}

fn arrive(context: &mut Context<'_>, id: EntityId, is_outward: bool) -> Result<(), Error> {
    let settings = Mechanism::of(context.entity(id)?);
    context.apply(Op::set(id, STROKE, Value::Null))?;
    context.broadcast(0, id, "stopped", Value::Null)?;
    match settings {
        Some(it) if is_outward && it.wait < 0.0 => Ok(()),
        Some(it) if is_outward => stay(context, id, it.wait),
        it => {
            let dwell =
                it.filter(|it| it.kind == MechanismKind::Lift).map(|_| context.ticks_in(DWELL_S));
            let until = dwell.map_or(Value::Null, |it| Value::Int((context.tick() + it) as i64));
            context.apply(Op::patch(id, patch([(REST, Value::Null), (UNTIL, until)]))).map(drop)
        }
    }
}

fn stay(context: &mut Context<'_>, id: EntityId, seconds: f32) -> Result<(), Error> {
    let ticks = context.ticks_in(seconds);
    context.apply(Op::set(id, UNTIL, (context.tick() + ticks) as i64))?;
    context.send_after(ticks, Op::tick(id, RETURN))
}

/// Whether it would be in a walker at `next`. Those that ride on it do not count.
fn meets_a_walker(entity: Entity<'_>, pos: Vec3, next: Vec3) -> Result<bool, Error> {
    let (Some(shape), Some(holder)) =
        (entity.shape().filter(|_| entity.is_solid()), entity.parent())
    else {
        return Ok(false);
    };
    let (turn, top) = (entity.orientation(), shape.bounds_at(pos, entity.orientation()).max.y);
    let is_met = |walker: Entity<'_>| {
        let (Some(state), Some(bbox)) = (walker.mover_state(), walker.bbox()) else { return false };
        let mut body = WalkerBody::fitting(bbox).at(state.pos);
        body.radius = (body.radius - 0.02).max(0.01);
        walker.is_solid()
            && (body.feet.y as f32) < top - STANDING_M
            && shape.contact(next, turn, &body).is_some()
    };
    Ok(holder.in_box(shape.bounds_at(next, turn))?.into_iter().any(is_met))
}

pub(super) fn sense(context: &mut Context<'_>) -> Result<(), Error> {
    let (tick, period, holder) = (context.tick(), context.ticks_in(SENSE_S), context.holder());
    let looking = context.having(MECHANISM).filter(|&it| {
        is_turn_of(it.id(), tick, period)
            && it.is_solid()
            && is_ready(it)
            && is_governed(it, holder, NAME)
    });
    for id in looking.map(Entity::id).collect::<Vec<_>>() {
        let Ok(entity) = context.entity(id) else { continue };
        let is_riding_back =
            |it: &Mechanism| it.kind == MechanismKind::Lift && entity.prop(REST).is_some();
        let Some(settings) = Mechanism::of(entity).filter(|it| it.auto && !is_riding_back(it))
        else {
            continue;
        };
        let callers = callers(entity, &settings)?;
        if let Some(caller) = callers.iter().find(|it| !entity.is_locked() || it.can_unlock(entity))
        {
            let caller = caller.id();
            // A game's rule that refuses one must not hold up the others.
            _ = context.attempt(|context| operate(context, id, caller));
        }
    }
    Ok(())
}

/// The living walkers that stand on a lift, or are near the rest of anything else.
fn callers<'w>(entity: Entity<'w>, settings: &Mechanism) -> Result<Vec<Entity<'w>>, Error> {
    let place = entity.prop(REST).and_then(Value::as_vec3).or(entity.pos());
    let (Some(shape), Some(pos), Some(holder)) = (entity.shape(), place, entity.parent()) else {
        return Ok(Vec::new());
    };
    let (bounds, is_lift) =
        (shape.bounds_at(pos, entity.orientation()), settings.kind == MechanismKind::Lift);
    let lift = Vec3::Y * STANDING_M;
    let deck = Aabb::new(bounds.min.with_y(bounds.max.y) - lift, bounds.max + lift);
    let around = Vec3::new(NEAR_M, STANDING_M, NEAR_M);
    let mut near = holder.in_box(if is_lift {
        deck
    } else {
        Aabb::new(bounds.min - around, bounds.max + around)
    })?;
    near.retain(|&it| {
        it.mover_state().is_some()
            && !is_dead(it)
            && (!is_lift || feet(it).is_some_and(|it| deck.contains(it)))
    });
    Ok(near)
}

fn patch<const N: usize>(entries: [(&str, Value); N]) -> Patch {
    entries.map(|(name, value)| (name.to_owned(), value)).into()
}
