//! Gives the gifts of what players walk over, and brings those back.

use demesne_domains::kit::Field;
use demesne_domains::{Context, EntityId, Error, NewEntity, Op, Value, Vec3};
use demesne_gameplay::announce;

use crate::bodies::{Figure, is_clear};
use crate::names::{GIFT, PICKED_UP};
use crate::news::tell;
use crate::ruleset::Setup;
use crate::store::{each, set};
use crate::wire::{self, event::Kind};
use crate::{Mode, Offer, Pickup};

pub(crate) const RESTOCK: &str = "shooter-restock";
/// While it is gone: the tick at which it is back, or -1.
const TAKEN: &str = "__taken";
/// A monster left it, so it does not come back.
const DROPPED: &str = "__dropped";
/// From a body's surface to the middle of a pickup.
const REACH_M: f32 = 0.45;
const MIDDLE: Vec3 = Vec3::new(0.0, 0.25, 0.0);

pub(crate) fn collect(context: &mut Context<'_>, setup: &Setup) -> Result<(), Error> {
    let (fighters, mut touches) = (Figure::fighters(context, context.holder()), Vec::new());
    for (item, middle) in context.having(GIFT).filter_map(|it| Some((it, it.pos()? + MIDDLE))) {
        let is_near = |it: &&Figure| {
            (it.feet.x - middle.x).abs() <= it.radius + REACH_M && it.distance(middle) <= REACH_M
        };
        for fighter in fighters.iter().filter(is_near) {
            let holder =
                item.parent().filter(|it| it.id() == fighter.domain && item.prop(TAKEN).is_none());
            if holder.is_some_and(|it| is_clear(it, fighter.chest(), middle, item.id())) {
                touches.push((item.id(), fighter.id));
            }
        }
    }
    for (item, taker) in touches {
        each(context, [item], |context, item| offer(context, setup, item, taker));
    }
    Ok(())
}

fn offer(
    context: &mut Context<'_>,
    setup: &Setup,
    id: EntityId,
    taker: EntityId,
) -> Result<(), Error> {
    let (item, roster) = (context.entity(id)?, &setup.roster);
    let written = item.prop(GIFT).filter(|_| item.prop(TAKEN).is_none());
    let Some(pickup) = written.and_then(|it| Field::read(it, |it| Pickup::read(&it, "kind")).0)
    else {
        return Ok(());
    };
    let (Some(gift), is_dropped) = (setup.gifts.get(&pickup.gift), item.prop(DROPPED).is_some())
    else {
        return Ok(());
    };
    let (of, amount) =
        (pickup.of.as_deref().unwrap_or(""), pickup.amount.unwrap_or(gift.default_amount()));
    // A weapon that comes back for each co-operating player is no endless store of ammo.
    let is_shared = roster.game.mode == Mode::Coop && pickup.respawn.is_none() && !is_dropped;
    let owns = |it: crate::Arsenal<'_>| it.weapons().any(|it| it.0 == of);
    if is_shared
        && pickup.gift == "weapon"
        && crate::Arsenal::of(context.entity(taker)?).is_some_and(owns)
    {
        return Ok(());
    }
    let Some(text) = gift.give(context, &Offer { roster, taker, of, amount })? else {
        return Ok(());
    };

    let seconds = pickup.respawn.unwrap_or(match (roster.game.mode, pickup.gift.as_str()) {
        (Mode::Deathmatch, _) => 20.0,
        (_, "key" | "weapon") => 10.0,
        _ => -1.0,
    });
    let ticks = (seconds >= 0.0).then(|| context.ticks_in(seconds));
    let event = wire::PickedUp { gift: pickup.gift.clone(), text: pickup.message.unwrap_or(text) };
    tell(context, vec![taker], Kind::PickedUp(event))?;
    announce(
        context,
        PICKED_UP,
        id,
        Value::map([("by", taker.into()), ("gift", pickup.gift.into())]),
    )?;
    if is_dropped {
        return context.apply(Op::delete(id)).map(drop);
    }
    let back = ticks.map_or(-1, |it| (context.tick() + it) as i64);
    set(context, id, [(TAKEN, back.into()), ("visibility", "private".into())])?;
    ticks.map_or(Ok(()), |it| context.send_after(it, Op::tick(id, RESTOCK)))
}

pub(crate) fn restock(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let back = context.entity(id)?.prop(TAKEN).and_then(Value::as_i64);
    if back.is_some_and(|it| (0..=context.tick() as i64).contains(&it)) {
        reset(context, id)
    } else {
        Ok(())
    }
}

/// Makes a pickup as it was when the round began.
pub(crate) fn reset(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let item = context.entity(id)?;
    match (item.prop(DROPPED), item.prop(TAKEN)) {
        (Some(_), _) => context.apply(Op::delete(id)).map(drop),
        (_, Some(_)) => set(context, id, [(TAKEN, Value::Null), ("visibility", Value::Null)]),
        _ => Ok(()),
    }
}

pub(crate) fn leave(context: &mut Context<'_>, type_name: &str, at: &Figure) -> Result<(), Error> {
    context
        .apply(Op::create(at.domain, NewEntity::of(type_name).at(at.feet).with(DROPPED, true)))
        .map(drop)
}

pub(crate) fn is_lying(item: demesne_domains::Entity<'_>) -> bool {
    item.pos().is_some() && item.prop(TAKEN).is_none()
}
