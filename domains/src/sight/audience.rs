//! Who perceives an entity. The domains offer candidates, and the one rule for sight sifts them.

use crate::domain::physical;
use crate::props::TALK_RANGE_M;
use crate::{Entity, EntityId};

impl<'w> Entity<'w> {
    /// The observers that see it right now, in order of id.
    pub fn seen_by(self) -> Vec<EntityId> {
        let mut observers = candidates(self);
        observers.extend(self.state.views.unsettled(self.state));
        observers.retain(|observer| observer.node().alive && observer.sees(self));
        sorted_ids(observers)
    }

    /// All that it saw at the end of the last step, in order of id: itself and the holder of its
    /// domain too. Empty unless it is an observer.
    pub fn view(self) -> Vec<EntityId> {
        let seen = self.state.views.seen(self.slot).into_iter().map(|slot| self.state.at(slot));
        sorted_ids(seen.filter(|entity| entity.node().alive).collect())
    }
}

/// At least every observer that sees `target`, as of the last commit; some may come twice.
pub(super) fn candidates(target: Entity<'_>) -> Vec<Entity<'_>> {
    let (state, mut found) = (target.state, Vec::new());
    let mut child = target;
    loop {
        found.extend(Some(child).filter(|child| child.is_observer()));
        found.extend(state.views.insiders(child.slot).map(|slot| state.at(slot)));
        let Some(holder) = child.parent() else { return found };
        if let Some(onlookers) = holder.domain().and_then(|domain| domain.onlookers(holder, child))
        {
            found.extend(Some(holder).filter(|holder| holder.is_observer()));
            found.extend(onlookers.into_iter().filter_map(|id| state.entity(id).ok()));
            return found;
        }
        child = holder;
    }
}

/// The observers that hear `speaker`, whether or not they see it: itself, those inside it, the
/// holder of its domain, and those in that domain, within `talk-range` if it is a physical one.
pub(crate) fn hearers(speaker: Entity<'_>) -> Vec<Entity<'_>> {
    let (state, holder) = (speaker.state, speaker.holder());
    // The index is as of the last commit, and the open transaction may have moved some in or out.
    let inside = |holder: Entity<'_>| {
        let (slot, indexed) = (holder.slot, state.views.insiders(holder.slot));
        let candidates = indexed.map(|slot| state.at(slot)).chain(state.views.unsettled(state));
        candidates.filter(move |observer| observer.holder().slot == slot)
    };
    let mut found = match speaker.body().pos().filter(|_| holder.profile().site.is_some()) {
        Some(pos) => {
            physical::in_earshot(holder, pos, speaker.number("talk-range").unwrap_or(TALK_RANGE_M))
        }
        None => inside(holder).collect(),
    };
    found.extend(inside(speaker).chain([speaker, holder]));
    found.retain(|hearer| hearer.node().alive && hearer.is_observer());
    found.sort_unstable_by_key(|hearer| hearer.id());
    found.dedup();
    found
}

fn sorted_ids(entities: Vec<Entity<'_>>) -> Vec<EntityId> {
    let mut ids: Vec<EntityId> = entities.into_iter().map(Entity::id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
