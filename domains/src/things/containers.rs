//! Opening and closing containers.

use crate::props::known;
use crate::tree::Slot;
use crate::{Context, Entity, EntityId, Error, Value, limits};

impl Entity<'_> {
    /// Those that have it open, if it is a container.
    pub fn openers(self) -> impl Iterator<Item = EntityId> {
        let list = self.stored().get(known::OPENED_BY).and_then(Value::as_list);
        list.unwrap_or_default().iter().filter_map(Value::as_entity)
    }

    pub(crate) fn is_open_to(self, id: EntityId) -> bool {
        self.openers().any(|opener| opener == id)
    }
}

impl Context<'_> {
    pub(super) fn open(&mut self, slot: Slot, actor: EntityId) -> Result<(), Error> {
        let mut openers: Vec<EntityId> =
            self.at(slot).openers().filter(|&id| id != actor).collect();
        if openers.len() >= limits::OPENERS {
            return Err(Error::limit("the number who have it open", limits::OPENERS, "entities"));
        }
        openers.push(actor);
        openers.sort_unstable();
        self.set_openers(slot, openers)
    }

    /// Closes a container for each opener that `picks`.
    pub(crate) fn close(
        &mut self,
        slot: Slot,
        picks: impl Fn(EntityId) -> bool,
    ) -> Result<(), Error> {
        if self.at(slot).openers().any(&picks) {
            self.set_openers(slot, self.at(slot).openers().filter(|&id| !picks(id)).collect())?;
        }
        Ok(())
    }

    fn set_openers(&mut self, slot: Slot, openers: Vec<EntityId>) -> Result<(), Error> {
        let list: Vec<Value> = openers.into_iter().map(Value::from).collect();
        self.mark(slot, [(known::OPENED_BY, (!list.is_empty()).then(|| list.into()))])
    }
}
