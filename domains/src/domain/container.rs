//! The container domain: its contents are for those who have opened it.

use crate::props::known;
use crate::{Domain, Entity, EntityId, Verdict};

pub(crate) struct Container;

impl Domain for Container {
    fn name(&self) -> &str {
        "container"
    }

    fn sees(&self, holder: Entity<'_>, observer: Entity<'_>, _: Entity<'_>) -> Verdict {
        if holder.is_open_to(observer.id()) {
            Verdict::allow("the observer has opened the container")
        } else {
            Verdict::refuse("a container shows its contents only to those who have opened it")
        }
    }

    fn reaches(&self, holder: Entity<'_>, actor: Entity<'_>, child: Entity<'_>) -> Verdict {
        self.sees(holder, actor, child)
    }

    fn sight_reads(&self, property: &str) -> bool {
        property == known::OPENED_BY
    }

    fn shown_to(&self, holder: Entity<'_>, observer: Entity<'_>) -> Option<Vec<EntityId>> {
        (!holder.is_open_to(observer.id())).then(Vec::new)
    }

    fn onlookers(&self, holder: Entity<'_>, _: Entity<'_>) -> Option<Vec<EntityId>> {
        Some(holder.openers().collect())
    }
}
