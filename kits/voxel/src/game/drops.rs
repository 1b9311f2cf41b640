//! Stacks that lie in the world.

use demesne_domains::{Aabb, Context, Entity, EntityId, Error, NewEntity, Op, Value, Vec3};

use super::bags::{Bag, item_of};
use super::{expire, grid};
use crate::names::ITEM;
use crate::{Catalogue, Loot};

/// The tick from which a drop can be picked up.
const READY: &str = "__ready";
/// So that it is seen to fall.
const SETTLE_S: f32 = 0.3;
/// Around a player's body.
const GRASP_M: f32 = 1.2;

/// How many of each are won this time.
pub(super) fn roll<'a>(context: &mut Context<'_>, loot: &'a [Loot]) -> Vec<(&'a str, u64)> {
    let random = context.random();
    let roll = |it: &'a Loot| {
        let [least, most] = it.amount.map(u64::from);
        (random.fraction() < it.chance)
            .then(|| (it.item.as_str(), least + random.below(most - least + 1)))
    };
    loot.iter().filter_map(roll).collect()
}

/// Drops a stack somewhere in the cell around `pos`.
pub(super) fn scatter(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    pos: Vec3,
    item: &str,
    amount: u64,
) -> Result<(), Error> {
    let [x, z] = [(); 2].map(|()| context.random().between(0.25, 0.75));
    put_down(context, catalogue, pos.floor() + Vec3::new(x, 0.3, z), item, amount, SETTLE_S)
}

pub(super) fn put_down(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    pos: Vec3,
    item: &str,
    amount: u64,
    ready_s: f32,
) -> Result<(), Error> {
    if amount == 0 {
        return Ok(());
    }
    let (root, ready) = (context.root(), (context.tick() + context.ticks_in(ready_s)) as i64);
    let pos = root.bounds().map_or(pos, |it| it.clamp(pos));
    let stack = NewEntity::of(ITEM)
        .at(pos)
        .with(ITEM, item)
        .with("amount", amount as i64)
        .with(READY, ready)
        .with("velocity", Vec3::Y * 3.0);
    let id = context.apply(Op::create(root.id(), stack))?;
    expire(context, id, catalogue.declaration().world.drop_seconds)
}

/// Drops all the stacks in a bag or a chest.
pub(super) fn spill(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    holder: EntityId,
    pos: Vec3,
) -> Result<(), Error> {
    let stacks = context
        .entity(holder)?
        .children()
        .filter_map(|it| Some((it.id(), item_of(it)?.to_owned(), it.amount())));
    for (id, item, amount) in Vec::from_iter(stacks) {
        context.apply(Op::delete(id))?;
        scatter(context, catalogue, pos, &item, amount)?;
    }
    Ok(())
}

/// Has a player pick up what is beside it, as far as it has room.
pub(super) fn collect(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
) -> Result<(), Error> {
    let (player, grid) = (context.entity(id)?, grid(context)?);
    let (Some(feet), Some(body)) = (player.pos(), player.bbox()) else { return Ok(()) };
    let is_ready = |it: &Entity<'_>| {
        it.prop(READY).and_then(Value::as_i64).is_none_or(|it| it <= context.tick() as i64)
            && it.pos().is_some_and(|at| {
                [0.5, 1.5].iter().any(|y| grid.is_clear(feet + Vec3::Y * *y, at + Vec3::Y * 0.2))
            })
    };
    let near = context.root().in_box(Aabb::new(feet + body.min, feet + body.max).grown(GRASP_M))?;
    let found = near.into_iter().filter_map(|it| {
        Some((it.id(), item_of(it).filter(|_| is_ready(&it))?.to_owned(), it.amount()))
    });
    for (stack, item, amount) in Vec::from_iter(found) {
        let taken = Bag::of(catalogue, context.entity(id)?).add(context, &item, amount)?;
        if taken > 0 {
            context.apply(if taken == amount {
                Op::delete(stack)
            } else {
                Op::set(stack, "amount", (amount - taken) as i64)
            })?;
            context.broadcast(0, id, "take", Value::Null)?;
        }
    }
    Ok(())
}
