//! The quick way to reload: if nothing that is derived can differ, each entity only gets its new type.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::context::checked_profile_for;
use crate::props::{Name, known};
use crate::tree::Slot;
use crate::{Entity, EntityType, Rules, State};

/// What becomes of one of the old types.
struct Successor {
    entity_type: Arc<EntityType>,
    has_changed: bool,
    /// An index, a shape or a place may depend on what has changed.
    is_felt: bool,
}

impl State {
    /// Returns the types that have changed, or `None`, with nothing done, if this way will not do.
    pub(crate) fn swap_rules(&mut self, rules: &Arc<Rules>) -> Option<Vec<String>> {
        let narrows = self.governed.values().any(|&it| self.at(it).profile().narrows_sight);
        if narrows || !self.rules.catalogue.is_like(&rules.catalogue) {
            return None;
        }
        let successor = |old: &EntityType| Some((old.name.clone(), Successor::of(old, rules)?));
        let successors: BTreeMap<Name, _> =
            self.rules.entity_types().filter_map(successor).collect();
        let of = |entity: Entity<'_>| successors.get(entity.entity_type().name());
        let is_undisturbed = |entity: Entity<'_>| match of(entity) {
            None => entity.is_inert() && rules.find_type(entity.entity_type().name()).is_none(),
            Some(next) if entity.is_inert() => {
                checked_profile_for(rules, &next.entity_type, entity.stored()).is_err()
            }
            // A modifier works on the default.
            Some(next) if next.has_changed => {
                let is_modified = [known::OUTFIT, known::EFFECTS].map(|it| entity.stored().get(it));
                !next.is_felt && is_modified == [None; 2]
            }
            Some(_) => true,
        };
        if !self.living().all(is_undisturbed) {
            return None;
        }
        for slot in (0..self.tree.capacity() as u32).map(Slot) {
            if let Some(next) = successors.get(self.tree.entity_type(slot).name()) {
                self.tree.set_type(slot, next.entity_type.clone());
            }
        }
        self.rules = rules.clone();
        let changed = successors.into_iter().filter(|(_, next)| next.has_changed);
        Some(changed.map(|(name, _)| name.to_string()).collect())
    }
}

impl Successor {
    fn of(old: &EntityType, rules: &Rules) -> Option<Self> {
        let new = rules.find_type(old.name()).filter(|new| new.name == old.name)?;
        let changed = new.props.changed_since(&old.props);
        let has_same_ancestors =
            new.ancestors().map(EntityType::name).eq(old.ancestors().map(EntityType::name));
        let is_felt = |name: &Name| {
            known::is_in_profile(name)
                || **name == *known::MODIFIERS
                || rules.catalogue.indexed.contains(&&**name)
                || rules.catalogue.sight_reads(name)
        };
        Some(Self {
            entity_type: new.clone(),
            has_changed: !changed.is_empty() || !has_same_ancestors,
            is_felt: changed.iter().any(is_felt),
        })
    }
}
