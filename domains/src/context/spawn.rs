//! The built-in handlers of Create and Delete.

use super::Undo;
use crate::props::known;
use crate::tree::Slot;
use crate::{Context, Destination, EntityId, Error, Event, Hook, NewEntity, Value, players};

impl Context<'_> {
    pub(crate) fn create(&mut self, parent: EntityId, new: NewEntity) -> Result<EntityId, Error> {
        let entity_type = self.rules.entity_type(&new.type_name)?.clone();
        let parent_slot = self.entity(parent)?.slot;
        let id = self.fresh_id()?;
        let slot = self.state.tree.insert(id, entity_type.clone());
        self.log.undo.push(Undo::Created(slot));
        self.log.events.push(Event::Created(id));

        // The properties come first, because they decide where it sits and whether it is admitted.
        let mut props = new.props;
        if let Some(propel) = entity_type.prop(known::PROPEL) {
            props.entry(known::PROPEL.to_owned()).or_insert_with(|| propel.clone());
        }
        self.patch(slot, props)?;
        let to = Destination { parent: Some(parent), pos: new.pos, orientation: new.orientation };
        self.relocate(slot, to)?;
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
        players::disown(&mut self.rebound(None), id)?;
        for child in children {
            self.reparent(child, parent)?;
            self.put(child, pos, None);
            self.admit(child)?;
        }
        self.unequip(slot)?;
        self.touch(slot);
        self.state.tree.kill(slot);
        self.log.events.push(Event::Deleted(id));
        Ok(())
    }

    /// Passes over any id that an Attach brought in before its block was granted.
    fn fresh_id(&mut self) -> Result<EntityId, Error> {
        loop {
            let id = self.state.ids.take()?;
            self.log.undo.push(Undo::IdTaken(id));
            if !self.tree.has_slot_for(id) {
                return Ok(id);
            }
        }
    }
}
