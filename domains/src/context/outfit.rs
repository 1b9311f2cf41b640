//! The built-in handler of Wield.

use std::collections::BTreeMap;

use crate::props::known;
use crate::rules::DomainIndex;
use crate::tree::Slot;
use crate::{Context, EntityId, Error, Event, Value, limits};

impl Context<'_> {
    pub(crate) fn wield(
        &mut self,
        holder: Slot,
        slot: &str,
        item: Option<EntityId>,
    ) -> Result<(), Error> {
        let entity = self.at(holder);
        let id = entity.id();
        if entity.profile().domain != Some(DomainIndex::INVENTORY) {
            return Err(Error::conflict(format!(
                "entity {id} has no inventory, so it has no slots"
            )));
        }
        if let Some(item) = item
            && self.entity(item)?.parent() != Some(entity)
        {
            return Err(Error::conflict(format!("entity {item} is not in the inventory of {id}"))
                .with_hint("move it there first"));
        }
        let slot = slot.to_lowercase();
        if entity.equipped(&slot) == item {
            return Ok(());
        }
        if let Some(item) = item {
            self.unequip(self.entity(item)?.slot)?;
        }
        self.fill_slot(holder, slot, item)
    }

    /// Empties the slot of its parent that an item is in, if it is in one.
    pub(crate) fn unequip(&mut self, item: Slot) -> Result<(), Error> {
        let item = self.at(item);
        let Some(holder) = item.parent() else { return Ok(()) };
        let filled = holder.outfit().find(|&(_, held)| held == item.id());
        match filled {
            Some((slot, _)) => self.fill_slot(holder.slot, slot.to_owned(), None),
            None => Ok(()),
        }
    }

    fn fill_slot(
        &mut self,
        holder: Slot,
        slot: String,
        item: Option<EntityId>,
    ) -> Result<(), Error> {
        let others = self.at(holder).outfit().filter(|&(name, _)| name != slot);
        let outfit: BTreeMap<String, Value> = (others
            .chain(item.map(|item| (slot.as_str(), item))))
        .map(|(name, item)| (name.to_owned(), item.into()))
        .collect();
        if outfit.len() > limits::SLOTS {
            return Err(Error::limit("the number of filled slots", limits::SLOTS, "slots"));
        }
        self.write_props(holder, [(known::OUTFIT, (!outfit.is_empty()).then(|| outfit.into()))])?;
        self.log.events.push(Event::Wielded { holder: self.at(holder).id(), slot, item });
        Ok(())
    }
}
