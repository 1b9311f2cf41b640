//! The inventory domain: what a holder carries is private, and what it wields or wears is not.

use crate::props::known;
use crate::{Domain, Entity, EntityId, Verdict};

pub(crate) struct Inventory;

impl Domain for Inventory {
    fn name(&self) -> &str {
        "inventory"
    }

    fn sees(&self, holder: Entity<'_>, observer: Entity<'_>, child: Entity<'_>) -> Verdict {
        if observer == holder {
            Verdict::allow("an inventory shows its contents to its holder")
        } else if is_equipped(holder, child) {
            Verdict::allow("a wielded or outfitted item is seen by whoever sees its holder")
        } else {
            Verdict::refuse("an item that is only carried is seen by its holder alone")
        }
    }

    fn reaches(&self, holder: Entity<'_>, actor: Entity<'_>, _: Entity<'_>) -> Verdict {
        if actor == holder {
            Verdict::allow("an inventory is reached by its holder")
        } else {
            Verdict::refuse("it is in someone else's inventory")
        }
    }

    fn sight_reads(&self, property: &str) -> bool {
        property == known::OUTFIT
    }

    fn shown_to(&self, holder: Entity<'_>, observer: Entity<'_>) -> Option<Vec<EntityId>> {
        (observer != holder).then(|| holder.outfit().map(|(_, item)| item).collect())
    }

    fn onlookers(&self, holder: Entity<'_>, child: Entity<'_>) -> Option<Vec<EntityId>> {
        (!is_equipped(holder, child)).then(Vec::new)
    }
}

fn is_equipped(holder: Entity<'_>, child: Entity<'_>) -> bool {
    holder.outfit().any(|(_, item)| item == child.id())
}
