//! The built-in handlers of Set and Wield.

use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_physics::quantise;

use crate::props::{Profile, Props, known};
use crate::rules::DomainIndex;
use crate::tree::Slot;
use crate::{Context, EntityId, EntityType, Error, Event, Patch, Rules, Value, index, limits};

impl Context<'_> {
    pub(crate) fn patch(&mut self, slot: Slot, patch: Patch) -> Result<(), Error> {
        let mut changes = Vec::with_capacity(patch.len());
        for (name, value) in patch {
            known::check_writable(&name)?;
            let merged = value.merged_over(self.at(slot).prop(&name));
            let value = merged.map(|value| known::check(&self.rules.catalogue, &name, value));
            let value = value.transpose()?;
            if name == known::PROPEL {
                self.set_propel(slot, value.as_ref());
            } else {
                changes.push((name, value));
            }
        }
        self.write_props(slot, changes)
    }

    /// Writes values that have been checked, or that only the core may write. `None` removes.
    pub(crate) fn write_props(
        &mut self,
        slot: Slot,
        changes: impl IntoIterator<Item = (impl AsRef<str>, Option<Value>)>,
    ) -> Result<(), Error> {
        let tree = &self.state.tree;
        let (entity_type, before) = (tree.entity_type(slot), tree.props(slot));
        let props = before.with(changes.into_iter().map(|(name, value)| {
            let differs = value.filter(|value| entity_type.prop(name.as_ref()) != Some(value));
            (self.state.names.intern(name.as_ref()), differs)
        }));
        let changed = props.changed_since(before);
        if changed.is_empty() {
            return Ok(());
        }
        props.check_size()?;
        let old = tree.node(slot).profile.clone();
        let profile = if old.inert {
            // It may need several writes before all that is wrong with it is mended.
            checked_profile_for(&self.rules, entity_type, &props).unwrap_or_else(|_| old.clone())
        } else if changed.iter().any(|name| known::is_in_profile(name)) {
            profile_for(&self.rules, entity_type, &props)?
        } else {
            old.clone()
        };
        self.touch(slot);
        self.state.tree.set_props(slot, props, profile.clone());
        if Arc::ptr_eq(&old, &profile) { Ok(()) } else { self.follow_profile(slot, &old, &profile) }
    }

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
    pub(super) fn unequip(&mut self, item: Slot) -> Result<(), Error> {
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

    /// `propel` changes too often to be a stored property, so it lives with the motion.
    fn set_propel(&mut self, slot: Slot, value: Option<&Value>) {
        let mut motion = *self.tree.motion(slot);
        motion.gait.propel =
            quantise::round_propel(value.and_then(Value::as_vec3).unwrap_or_default());
        self.touch(slot);
        self.state.tree.set_motion(slot, motion);
    }

    /// The side effects of a new profile: the entity is seated again, and so are its children if
    /// their domain has changed.
    fn follow_profile(&mut self, slot: Slot, old: &Profile, new: &Profile) -> Result<(), Error> {
        self.put(slot, self.tree.motion(slot).pos, None);
        self.unsettle(slot);
        if index::same_domain(old, new) {
            return Ok(());
        }
        for child in self.tree.children(slot).collect::<Vec<_>>() {
            if old.domain == Some(DomainIndex::INVENTORY) {
                self.unequip(child)?;
            }
            self.put(child, self.tree.motion(child).pos, None);
            self.unsettle(child);
        }
        Ok(())
    }
}

/// As `profile_for`, for properties that come from a save or from another world.
pub(crate) fn checked_profile_for(
    rules: &Rules,
    entity_type: &EntityType,
    props: &Props,
) -> Result<Arc<Profile>, Error> {
    props
        .iter()
        .try_for_each(|(name, value)| known::check_stored(&rules.catalogue, name, value))?;
    profile_for(rules, entity_type, props)
}

/// The profile of an instance of `entity_type` that has `props` of its own.
fn profile_for(
    rules: &Rules,
    entity_type: &EntityType,
    props: &Props,
) -> Result<Arc<Profile>, Error> {
    if entity_type.profile.inert || !props.iter().any(|(name, _)| known::is_in_profile(name)) {
        return Ok(entity_type.profile.clone());
    }
    Profile::of(&rules.catalogue, |name| props.get(name).or_else(|| entity_type.prop(name)))
        .map(Arc::new)
}
