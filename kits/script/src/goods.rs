//! Counting, giving and taking things by their type, and where entities are to each other.

use demesne_domains::{Context, Entity, EntityId, Error, NewEntity, Op, Value, Vec3};

use crate::limits;
use crate::values::invalid;

pub(crate) fn name_of(entity: Entity<'_>) -> &str {
    entity.prop("name").and_then(Value::as_str).unwrap_or(entity.entity_type().name())
}

/// The physical domain that it is in, and its position there or that of what carries it.
pub(crate) fn place(entity: Entity<'_>) -> Option<(Entity<'_>, Vec3)> {
    let mut lineage = std::iter::once(entity).chain(entity.ancestors());
    lineage.find_map(|it| it.parent().filter(|holder| holder.bounds().is_some()).zip(it.pos()))
}

/// Between their origins. It is infinite if they are in different domains.
pub(crate) fn distance(a: Entity<'_>, b: Entity<'_>) -> f32 {
    let places = place(a).zip(place(b)).filter(|(a, b)| a.0 == b.0);
    places.map_or(f32::INFINITY, |(a, b)| a.1.distance(b.1))
}

/// Of the type or one that extends it, among its direct children.
pub(crate) fn count(holder: Entity<'_>, type_name: &str) -> u64 {
    let held = holder.children().filter(|it| it.entity_type().is_a(type_name));
    held.map(Entity::amount).fold(0, u64::saturating_add)
}

/// What does not fit in the holder is put down at its feet, so that nothing is lost.
pub(crate) fn give(
    context: &mut Context<'_>,
    holder: EntityId,
    type_name: &str,
    count: u64,
) -> Result<(), Error> {
    let (mut thing, mut times) = (NewEntity::of(type_name), count);
    if context.rules().entity_type(type_name)?.prop("amount").is_some() {
        (thing, times) = (thing.with("amount", count.min(i64::MAX as u64) as i64), count.min(1));
    } else if count > limits::LOOSE_THINGS {
        let most = limits::LOOSE_THINGS;
        return Err(invalid(format!(
            "{type_name:?} does not stack, so at most {most} can be given"
        )));
    }
    for _ in 0..times {
        let Err(error) = context.apply(Op::create(holder, thing.clone())) else { continue };
        let (around, feet) = place(context.entity(holder)?).ok_or(error)?;
        context.apply(Op::create(around.id(), thing.clone().at(feet)))?;
    }
    Ok(())
}

/// Destroys so many, or none and returns false if it has fewer. What it wields or wears goes last.
pub(crate) fn take(
    context: &mut Context<'_>,
    holder: EntityId,
    type_name: &str,
    mut wanted: u64,
) -> Result<bool, Error> {
    let type_name = context.rules().entity_type(type_name)?.name().to_owned();
    let holder = context.entity(holder)?;
    if count(holder, &type_name) < wanted {
        return Ok(false);
    }
    let held = holder.children().filter(|it| it.entity_type().is_a(&type_name));
    let mut held = Vec::from_iter(held.map(|it| (it.id(), it.amount())));
    held.sort_by_key(|&(id, _)| holder.outfit().any(|(_, worn)| worn == id));
    context.attempt(|context| {
        for (id, amount) in held {
            match amount.saturating_sub(wanted) {
                _ if wanted == 0 => break,
                0 => context.apply(Op::delete(id))?,
                left => context.apply(Op::set(id, "amount", left as i64))?,
            };
            wanted = wanted.saturating_sub(amount);
        }
        Ok(true)
    })
}
