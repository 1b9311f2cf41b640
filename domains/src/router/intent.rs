//! What a player may ask of its character. Rulesets meet only the ops that pass.

use crate::domain::physical::reach;
use crate::props::Mode;
use crate::{Code, Destination, Entity, EntityId, Error, Op, Value, Verb};

/// Checks ownership, sight and reach. No answer tells a hidden entity from a missing one.
pub(crate) fn check_intent(actor: Entity<'_>, op: &Op) -> Result<(), Error> {
    op.check()?;
    match &op.verb {
        Verb::Look => actor.look_at(op.to).map(drop),
        Verb::Use(_) | Verb::Named { .. } => actor.reach_for(op.to).map(drop),
        Verb::Talk(_) => check_own(actor, op.to),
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
        | Verb::Tick(_) => {
            Err(forbidden("a player may only look, talk, use, wield and move things"))
        }
    }
}

fn check_own(actor: Entity<'_>, id: EntityId) -> Result<(), Error> {
    if actor.id() == id {
        Ok(())
    } else {
        Err(forbidden("a player acts only through its own character"))
    }
}

fn check_move(actor: Entity<'_>, item: Entity<'_>, to: &Destination) -> Result<(), Error> {
    let holder = actor.holder();
    if item == actor || item == holder || !is_portable(actor, item) {
        return Err(forbidden(format!("entity {} is not portable", item.id())));
    }
    let parent = to.parent.map(|id| actor.look_at(id)).transpose()?.or(item.parent());
    if parent == Some(actor) {
        return Ok(());
    }
    let feet = actor.body().pos().filter(|_| parent == Some(holder) && holder.bounds().is_some());
    let Some(feet) = feet else {
        return Err(forbidden(
            "a thing can be put in the character's inventory, or down beside it",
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

/// Unless `portable` says otherwise: what is carried already, and what is free and lifeless.
fn is_portable(actor: Entity<'_>, item: Entity<'_>) -> bool {
    let profile = item.profile();
    let lifeless = !profile.perceptive && profile.mover.is_none() && profile.site.is_none();
    let by_default = item.parent() == Some(actor) || profile.mode == Mode::Free && lifeless;
    item.prop("portable").and_then(Value::as_bool).unwrap_or(by_default)
}

fn forbidden(message: impl Into<String>) -> Error {
    Error::new(Code::Forbidden, message)
}
