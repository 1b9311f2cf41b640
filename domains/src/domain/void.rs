//! The void domain: its contents are its holder's alone.

use crate::{Domain, Entity, EntityId, Verdict};

pub(crate) struct Void;

impl Domain for Void {
    fn name(&self) -> &str {
        "void"
    }

    fn sees(&self, holder: Entity<'_>, observer: Entity<'_>, _: Entity<'_>) -> Verdict {
        if observer == holder {
            Verdict::allow("a void shows its contents to its holder")
        } else {
            Verdict::refuse("a void shows its contents only to its holder")
        }
    }

    fn reaches(&self, holder: Entity<'_>, actor: Entity<'_>, child: Entity<'_>) -> Verdict {
        self.sees(holder, actor, child)
    }

    fn sight_reads(&self, _: &str) -> bool {
        false
    }

    fn shown_to(&self, holder: Entity<'_>, observer: Entity<'_>) -> Option<Vec<EntityId>> {
        (observer != holder).then(Vec::new)
    }

    fn onlookers(&self, _: Entity<'_>, _: Entity<'_>) -> Option<Vec<EntityId>> {
        Some(Vec::new())
    }
}
