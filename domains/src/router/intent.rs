//! What a player may ask of its character. Rulesets meet only the ops that pass.

use crate::domain::physical::reach;
use crate::props::Mode;
use crate::things::check_may_take;
use crate::{Code, Destination, Entity, EntityId, Error, Op, TradeStep, Value, Verb};

/// Checks ownership, sight and reach. No answer tells a hidden entity from a missing one.
pub(crate) fn check_intent(actor: Entity<'_>, op: &Op) -> Result<(), Error> {
    op.check()?;
    match &op.verb {
        Verb::Look => actor.look_at(op.to).map(drop),
        Verb::Use(verb) => {
            let reach = actor.look_at(op.to)?.find_use(actor, verb).map(|terms| terms.reach);
            actor.reach_within(op.to, reach).map(drop)
        }
        Verb::Trade(TradeStep::Cancel) if actor.trades_with(op.to) => Ok(()),
        Verb::Trade(_) | Verb::Named { .. } => actor.reach_for(op.to).map(drop),
        Verb::Talk(_) | Verb::Message(_) => check_own(actor, op.to),
        Verb::Wield { item, .. } => {
            check_own(actor, op.to)?;
            item.map_or(Ok(()), |item| actor.look_at(item).map(drop))
        }
        Verb::Move(to) => check_move(actor, actor.reach_for(op.to)?, to),
        Verb::Create(_)
        | Verb::Delete
        | Verb::Set(_)
        | Verb::Update
        | Verb::Hit(_)
        | Verb::Tick(_)
        | Verb::Enter
        | Verb::Leave
        | Verb::Travel(_)
        | Verb::Timer(_) => {
            Err(Error::forbidden("a player may only look, talk, use, wield, trade and move things"))
        }
    }
}

fn check_own(actor: Entity<'_>, id: EntityId) -> Result<(), Error> {
    if actor.id() == id {
        Ok(())
    } else {
        Err(Error::forbidden("a player acts only through its own character"))
    }
}

fn check_move(actor: Entity<'_>, item: Entity<'_>, to: &Destination) -> Result<(), Error> {
    let holder = actor.holder();
    if item == actor || actor.is_inside(item) || !is_portable(item) {
        return Err(Error::forbidden(format!("entity {} is not portable", item.id())));
    }
    if !item.is_inside(actor) {
        check_may_take(actor, item)?;
    }
    let parent = to.parent.map(|id| actor.look_at(id)).transpose()?.or(item.parent());
    if parent == Some(actor) {
        return Ok(());
    }
    if let Some(container) = parent.filter(|it| it.is_open_to(actor.id())) {
        let reach = container.find_use(actor, "open").map(|terms| terms.reach);
        return actor.reach_within(container.id(), reach).map(drop);
    }
    let feet = actor.body().pos().filter(|_| parent == Some(holder) && holder.bounds().is_some());
    let Some(feet) = feet else {
        return Err(Error::forbidden(
            "a thing can be put in the character's inventory, in a container that it has open, or down beside it",
        ));
    };
    match to.pos.map(|pos| pos.distance(feet)) {
        Some(distance) if distance > reach(actor) => {
            let numbers = format!("{distance:.2} m, with a reach of {} m", reach(actor));
            Err(Error::new(Code::OutOfReach, format!("that place is out of reach ({numbers})")))
        }
        _ => Ok(()),
    }
}

/// Unless `portable` says otherwise: what is carried or stored, and what is free and lifeless.
pub(crate) fn is_portable(item: Entity<'_>) -> bool {
    let profile = item.profile();
    let lifeless = !profile.perceptive && profile.mover.is_none() && profile.site.is_none();
    let is_loose = (profile.mode == Mode::Free || item.is_afloat())
        && lifeless
        && !profile.trigger
        && !profile.water;
    let by_default = is_loose || item.parent().is_some_and(Entity::is_store);
    item.prop("portable").and_then(Value::as_bool).unwrap_or(by_default)
}
