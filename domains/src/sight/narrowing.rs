//! Which changes may alter what a ruleset hides.

use std::sync::Arc;

use crate::Entity;
use crate::store::{Edit, Touched};
use crate::tree::Slot;

/// Whether a ruleset that narrows sight may answer otherwise, of `entity` or for it, after this tick.
pub(crate) fn may_narrow_otherwise(entity: Entity<'_>, before: &Touched) -> bool {
    let (state, holder) = (entity.state, entity.holder());
    if !entity.is_observer() && (holder == entity || !holder.profile().narrows_sight) {
        return false;
    }
    let changed = match &before.edit {
        Edit::None => Vec::new(),
        Edit::Written { parent, shown, profile, .. }
            if *parent == entity.node().parent && Arc::ptr_eq(profile, &entity.node().profile) =>
        {
            state.tree.shown(entity.slot).changed_since(shown)
        }
        _ => return true,
    };
    // Only the rulesets of its own domain know what its place means.
    let narrows_too = |&slot: &Slot| slot != holder.slot && state.at(slot).profile().narrows_sight;
    let own = holder.profile().rulesets.iter().map(|&at| state.rules.catalogue.ruleset(at));
    state.governed.values().any(narrows_too)
        || own.filter(|it| it.narrows_sight()).any(|ruleset| {
            changed.iter().any(|name| ruleset.sight_reads(name))
                || before.motion.pos.is_none_or(|from| ruleset.motion_changes_sight(entity, from))
        })
}
