//! The built-in handlers of Create and Delete.

use super::Undo;
use super::impetus::Impetus;
use super::place::check_pos;
use crate::domain::physical::Stance;
use crate::props::Own;
use crate::tree::Slot;
use crate::{Context, EntityId, Error, Event, Hook, NewEntity, Value, players};

impl Context<'_> {
    /// Returns the new entity, or the stack that it joined.
    pub(crate) fn create(&mut self, parent: EntityId, new: NewEntity) -> Result<EntityId, Error> {
        let entity_type = self.rules.entity_type(&new.type_name)?.clone();
        let parent_slot = self.entity(parent)?.slot;
        let id = self.fresh_id()?;
        let slot = self.state.tree.insert(id, entity_type);
        self.log.undo.push(Undo::Created(slot));
        self.log.events.push(Event::Created(id));

        // The properties come first, because they decide where it sits and whether it is admitted.
        let mut props = new.props;
        let mut own = Own::take_from(&mut props)?;
        let impetus = Impetus::take_from(&mut props, &self.rules)?;
        self.merge_props(slot, props)?;
        own.rotate.get_or_insert_default();
        let to = self.own_destination(slot, own);
        let pos = new.pos.or(to.pos);
        check_pos(self.at(parent_slot), pos)?;
        self.transfer(slot, parent_slot, pos, new.orientation.or(to.orientation))?;
        self.launch(slot, impetus)?;
        if new.slot.is_some() || !new.contents.is_empty() {
            self.admit(slot)?;
        } else if let Some(stack) = Some(self.take_in(slot)?).filter(|&stack| stack != slot) {
            return Ok(self.at(stack).id());
        }
        if let Some(name) = &new.slot {
            self.wield(parent_slot, name, Some(id))?;
        }
        for child in new.contents {
            self.create(id, child)?;
        }
        self.publish(Hook::CREATED, id, &Value::Null)?;
        Ok(id)
    }

    pub(crate) fn delete(&mut self, id: EntityId) -> Result<(), Error> {
        if self.root().id() == id {
            return Err(Error::invalid("the root cannot be deleted"));
        }
        self.publish(Hook::DELETING, id, &Value::Null)?;
        // A hook may have deleted it already.
        let Ok(entity) = self.entity(id) else { return Ok(()) };
        let (slot, pos) = (entity.slot, entity.pos());
        let parent = entity.parent().expect("only the root has no parent").slot;
        let children: Vec<Slot> = self.tree.children(slot).collect();
        if let Some(mut ownership) = players::disown(&mut self.rebound(None), id)? {
            self.give_notice(vec![ownership.stamp(id, None)])?;
        }
        for &child in &children {
            self.transfer(child, parent, pos, None)?;
        }
        self.remove(slot)?;
        // They may overfill an inventory, or a full one could keep a bag from being deleted.
        for child in children {
            if self.merge(child)? == child {
                self.ask_domain(child)?;
            }
        }
        self.log.events.push(Event::Deleted(id));
        Ok(())
    }

    /// Takes a childless entity out of the world, and lets what is around it follow.
    pub(crate) fn remove(&mut self, slot: Slot) -> Result<(), Error> {
        self.unequip(slot)?;
        let before = Stance::now(&self.tree, slot);
        self.touch(slot);
        self.state.tree.kill(slot);
        self.spread(slot, before, false)?;
        self.sense(slot)
    }

    /// Passes over any id that an Attach brought in before its block was granted.
    pub(crate) fn fresh_id(&mut self) -> Result<EntityId, Error> {
        loop {
            let id = self.state.ids.take()?;
            self.log.undo.push(Undo::IdTaken(id));
            if !self.tree.has_slot_for(id) {
                return Ok(id);
            }
        }
    }
}
