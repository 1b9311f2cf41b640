//! Makes all that is derived from the tree follow a commit.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::domain::physical::Site;
use crate::props::Profile;
use crate::sight::Views;
use crate::tree::{Image, Slot};
use crate::{Entity, EntityId, State};

/// Follows the writes to these entities, each given once with its image from before them. A new
/// entity has none.
pub(crate) fn follow<'a>(
    state: &mut State,
    written: impl IntoIterator<Item = (Slot, Option<&'a Image>)>,
) {
    let (mut bodies, mut sites) = (Vec::new(), Vec::new());
    for (slot, before) in written {
        let (entity, node) = (state.at(slot), state.tree.node(slot));
        let unmade = before.filter(|_| node.alive).is_none_or(|before| {
            before.parent != node.parent || !Arc::ptr_eq(&before.profile, &node.profile)
        });
        let new_domain = before
            .is_some_and(|before| !node.alive || !same_domain(&before.profile, &node.profile));
        let moved = before.is_some_and(|before| before.motion != *entity.motion());
        if unmade || before.is_some_and(|before| sight_reads_change(entity, before)) {
            state.views.stale_targets.push(slot);
        }
        if unmade {
            list(state, slot);
            enrol(state, slot, &mut bodies);
        }
        if unmade || moved {
            place(state, slot);
        }
        if new_domain {
            sites.push(slot);
            for child in state.tree.children(slot).collect::<Vec<_>>() {
                state.views.stale_targets.push(child);
                enrol(state, child, &mut bodies);
                place(state, child);
            }
        }
    }
    for holder in sites {
        let node = state.tree.node(holder);
        state.spaces.sync_site(holder, node.profile.site.as_deref().filter(|_| node.alive));
    }
    for body in bodies {
        state.spaces.set_observes(body, !state.views.riders(body).is_empty());
    }
}

/// Whether a holder's children would notice no change from one profile to the other.
pub(crate) fn same_domain(a: &Profile, b: &Profile) -> bool {
    (a.domain, a.inert) == (b.domain, b.inert) && Site::same(a.site.as_deref(), b.site.as_deref())
}

/// Whether a property changed that the entity's own domain, or its parent's, reads for sight.
fn sight_reads_change(entity: Entity<'_>, before: &Image) -> bool {
    let domains = [entity.domain(), entity.parent().and_then(Entity::domain)];
    let changed = entity.state.tree.props(entity.slot).changed_since(&before.props);
    changed.iter().any(|name| domains.iter().flatten().any(|domain| domain.sight_reads(name)))
}

fn list(state: &mut State, slot: Slot) {
    let node = state.tree.node(slot);
    let present = node.alive && node.profile.is_present();
    let keep = |list: &mut BTreeMap<EntityId, Slot>, listed: bool| {
        if listed { list.insert(node.id, slot) } else { list.remove(&node.id) }
    };
    keep(&mut state.governed, node.alive && !node.profile.rulesets.is_empty());
    keep(&mut state.spawn_points, present && node.profile.spawn_point);
    if !node.alive {
        state.views.remembered.remove(&node.id);
    }
}

/// Enrols an entity, and all inside it that share its place.
fn enrol(state: &mut State, slot: Slot, bodies: &mut Vec<Slot>) {
    let post = Views::post_of(state.at(slot));
    state.views.enrol(slot, post, bodies);
    let node = state.tree.node(slot);
    if node.has_children && node.profile.domain.is_none() {
        for child in state.tree.children(slot).collect::<Vec<_>>() {
            enrol(state, child, bodies);
        }
    }
}

fn place(state: &mut State, slot: Slot) {
    state.spaces.sync(&state.tree, slot, !state.views.riders(slot).is_empty());
}

/// Has sight worked out again, of an entity and from its place.
pub(crate) fn doubt_sight(state: &mut State, slot: Slot) {
    let mut observers = state.views.riders(slot).to_vec();
    observers.extend(Some(slot).filter(|&slot| state.at(slot).is_observer()));
    state.views.stale_observers.extend(observers);
    state.views.stale_targets.push(slot);
}
