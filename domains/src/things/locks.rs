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

    pub(super) fn check_key(self, actor: Self) -> Result<(), Error> {
        if actor.can_unlock(self) {
            return Ok(());
        }
        Err(Error::forbidden(format!("there is no key to entity {} at hand", self.id())))
    }
}

/// Refuses a thing that is someone else's, and one of nobody's that is locked or that holds what
/// could not be taken by itself. Its owner may always take it, or anyone could pin it by a gift.
pub(crate) fn check_may_take(actor: Entity<'_>, thing: Entity<'_>) -> Result<(), Error> {
    let (id, is_carried) = (thing.id(), thing.is_inside(actor));
    let is_barred = |it: Entity<'_>| match it.owner() {
        Some(owner) => owner != actor.id(),
        None => it.is_locked() && !is_carried,
    };
    let message = match thing.owner() {
        Some(_) if is_barred(thing) => "belongs to someone else",
        None if is_barred(thing) => "is locked",
        None if thing.descendants().any(is_barred) => "holds something locked or someone else's",
        _ => return Ok(()),
    };
    Err(Error::forbidden(format!("entity {id} {message}")))
}

impl Context<'_> {
    pub(super) fn turn_lock(
        &mut self,
        actor: EntityId,
        id: EntityId,
        locked: bool,
    ) -> Result<(), Error> {
        self.entity(id)?.check_key(self.entity(actor)?)?;
        self.apply(Op::set(id, known::LOCKED, locked).by(actor)).map(drop)
    }
}
