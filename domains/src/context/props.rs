//! The built-in handler of Set, and what follows from a change in an entity's properties.

use std::sync::Arc;

use super::impetus::Impetus;
use crate::domain::physical::{Pick, Site, Wish, active_rotation};
use crate::props::{Mode, Own, Profile, Props, known};
use crate::rules::DomainIndex;
use crate::things::modifiers;
use crate::tree::{Image, Slot};
use crate::{Context, Destination, EntityType, Error, Patch, Rules, Value, index};

impl Context<'_> {
    pub(crate) fn patch(&mut self, slot: Slot, mut patch: Patch) -> Result<(), Error> {
        let own = Own::take_from(&mut patch)?;
        let impetus = Impetus::take_from(&mut patch, &self.rules)?;
        self.merge_props(slot, patch)?;
        if own != Own::default() {
            self.relocate(slot, self.own_destination(slot, own))?;
        }
        self.impel(slot, impetus)
    }

    /// Applies a patch that has no own pose and no impetus in it.
    pub(super) fn merge_props(&mut self, slot: Slot, patch: Patch) -> Result<(), Error> {
        let mut changes = Vec::with_capacity(patch.len());
        for (name, value) in patch {
            // So that what was read can be written back.
            if known::is_mark(&name) && self.at(slot).stored().get(&name) == Some(&value) {
                continue;
            }
            known::check_writable(&name)?;
            let merged = value.merged_over(self.at(slot).base_prop(&name));
            let value = merged.map(|value| known::check(&self.rules.catalogue, &name, value));
            let value = match value.transpose()? {
                Some(effects) if name == known::EFFECTS => self.time_effects(slot, effects)?,
                value => value,
            };
            // Whoever names a mode for a floating thing means it to last.
            changes.extend((name == known::MODE).then(|| (known::AFLOAT.to_owned(), None)));
            changes.push((name, value));
        }
        self.write_props(slot, changes)
    }

    /// The final pose that an entity has with this `own` entry in its transforms.
    pub(super) fn own_destination(&self, slot: Slot, own: Own) -> Destination {
        let (outside, active) = (self.at(slot).profile().outside, active_rotation(self.at(slot)));
        Destination {
            pos: own.translate.map(|own| own + outside.translate),
            orientation: own.rotate.map(|own| own * outside.rotate * active),
            ..Destination::default()
        }
    }

    /// Writes values that have been checked, or that only the core may write. `None` removes.
    pub(crate) fn write_props(
        &mut self,
        slot: Slot,
        changes: impl IntoIterator<Item = (impl AsRef<str>, Option<Value>)>,
    ) -> Result<(), Error> {
        let Some(before) = self.store_props(slot, changes)? else { return Ok(()) };
        let entity = self.at(slot);
        let differs = |name| entity.stored().get(name) != before.props.get(name);
        let is_altered = !Arc::ptr_eq(&before.profile, &entity.node().profile);
        let wearer = entity.parent().filter(|_| differs(known::MODIFIERS) || before.profile.inert);
        let (wearer, is_replanted) = (wearer.map(|it| it.slot), differs(known::PLANTED_ON));
        // A new entity is seated when it gets its parent.
        if (is_altered || is_replanted) && (before.parent.is_some() || slot == self.root) {
            self.follow_profile(slot, &before, is_replanted)?;
        } else if is_altered {
            self.state.scenes.sync(&self.state.tree, slot);
        }
        wearer.map_or(Ok(()), |wearer| self.write_props(wearer, None::<(&str, _)>))
    }

    /// Writes the core's notes on an entity, with no side effect.
    pub(crate) fn mark(
        &mut self,
        slot: Slot,
        marks: impl IntoIterator<Item = (&'static str, Option<Value>), IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        let marks = marks.into_iter();
        if marks.len() == 0 { Ok(()) } else { self.store_props(slot, marks).map(drop) }
    }

    /// Returns how the entity was before, if anything changed.
    fn store_props(
        &mut self,
        slot: Slot,
        changes: impl IntoIterator<Item = (impl AsRef<str>, Option<Value>)>,
    ) -> Result<Option<Image>, Error> {
        let tree = &self.state.tree;
        let (entity_type, before) = (tree.entity_type(slot), tree.image(slot));
        let props = before.props.with(changes.into_iter().map(|(name, value)| {
            let differs = value.filter(|value| entity_type.prop(name.as_ref()) != Some(value));
            (self.state.names.intern(name.as_ref()), differs)
        }));
        let shown = modifiers::apply(tree, entity_type, &props);
        let changed = shown.changed_since(&before.shown);
        if changed.is_empty() && props == before.props {
            return Ok(None);
        }
        props.check_size()?;
        let old = before.profile.clone();
        let profile = if old.inert {
            // It may need several writes before all that is wrong with it is mended.
            checked_profile_for(&self.rules, entity_type, &shown).unwrap_or(old)
        } else if changed.iter().any(|name| known::is_in_profile(name)) {
            profile_for(&self.rules, entity_type, &shown)?
        } else {
            old
        };
        self.touch(slot);
        self.state.tree.set_props(slot, props, shown, profile);
        Ok(Some(before))
    }

    /// The side effects of a new profile or support: the entity is seated again, and so are its
    /// children if their domain has changed.
    fn follow_profile(
        &mut self,
        slot: Slot,
        before: &Image,
        is_replanted: bool,
    ) -> Result<(), Error> {
        let entity = self.at(slot);
        let (old, new, mut wish) = (&*before.profile, entity.profile(), Wish::of(entity));
        // An inert profile has no transforms, though the pose still holds them.
        if old.outside != new.outside && !old.inert {
            let (active, shift) =
                (active_rotation(entity), new.outside.translate - old.outside.translate);
            if old.outside.rotate != new.outside.rotate {
                let own = wish.orientation * active.inverse() * old.outside.rotate.inverse();
                wish.orientation = own * new.outside.rotate * active;
            }
            wish.pos = wish.pos.map(|pos| pos + shift);
            let bounds =
                entity.parent().and_then(|parent| parent.bounds()).unwrap_or(Site::ANYWHERE);
            let shifted = wish.pos.filter(|_| old.outside.translate != new.outside.translate);
            shifted.map_or(Ok(()), |pos| Site::check_inside(bounds, pos))?;
        }
        match (old.mode, new.mode) {
            (Mode::Planted, Mode::Planted) => {
                wish.pos
                    .iter_mut()
                    .for_each(|pos| pos.y += new.planted_offset - old.planted_offset);
            }
            (_, Mode::Planted) if entity.planted_on().is_none() && !old.inert => {
                wish.pick = Pick::Anew
            }
            _ => {}
        }
        if is_replanted {
            wish.pick = Pick::Named;
        }
        let same_domain = index::same_domain(old, new);
        self.unsettle(slot);
        self.settle(slot, before, wish)?;
        if same_domain {
            return Ok(());
        }
        let children: Vec<Slot> = self.tree.children(slot).collect();
        for &child in children.iter().filter(|_| old.domain == Some(DomainIndex::INVENTORY)) {
            self.unequip(child)?;
        }
        // Those that have just come into a physical domain have no place in it until they are seated.
        for child in children {
            self.resettle(child)?;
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
