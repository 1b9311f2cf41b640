//! Owners, locks and keys.

use crate::props::known;
use crate::{Context, Entity, EntityId, Error, Op, Value};

impl<'w> Entity<'w> {
    /// Whose it is, if it is anyone's.
    pub fn owner(self) -> Option<EntityId> {
        self.prop(known::OWNER)?.as_entity()
    }

    /// Whether its `locked` is true.
    pub fn is_locked(self) -> bool {
        self.prop(known::LOCKED) == Some(&Value::Bool(true))
    }

    /// Whether it owns `thing`, or carries a key to its lock.
    pub fn can_unlock(self, thing: Self) -> bool {
        let fits =
            |lock| self.descendants().any(|it| !it.is_inert() && it.prop("key") == Some(lock));
        thing.owner() == Some(self.id()) || thing.prop("lock").is_some_and(fits)
    }
}

/// Refuses a thing that is, or holds, someone else's, or that is locked and not the actor's.
pub(crate) fn check_may_take(actor: Entity<'_>, thing: Entity<'_>) -> Result<(), Error> {
    let id = thing.id();
    let is_foreign = |it: Entity<'_>| it.owner().is_some_and(|owner| owner != actor.id());
    if is_foreign(thing) {
        return Err(Error::forbidden(format!("entity {id} belongs to someone else")));
    }
    if thing.descendants().any(is_foreign) {
        return Err(Error::forbidden(format!("entity {id} holds something of someone else's")));
    }
    if thing.is_locked() && thing.owner().is_none() && !thing.is_inside(actor) {
        return Err(Error::forbidden(format!("entity {id} is locked")).with_hint("unlock it first"));
    }
    Ok(())
}

impl Context<'_> {
    pub(super) fn turn_lock(
        &mut self,
        actor: EntityId,
        id: EntityId,
        locked: bool,
    ) -> Result<(), Error> {
        if !self.entity(actor)?.can_unlock(self.entity(id)?) {
            return Err(Error::forbidden(format!("there is no key to entity {id} at hand")));
        }
        self.apply(Op::set(id, known::LOCKED, locked).by(actor)).map(drop)
    }
}
