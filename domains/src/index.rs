//! Makes all that is derived from the tree follow a commit.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::domain::physical::{Scenes, Site, is_deck};
use crate::props::Profile;
use crate::sight::Views;
use crate::store::Meter;
use crate::tree::{Image, Slot};
use crate::{Entity, EntityId, Reshaped, State};

/// Indexes a tree that has just been put together, and wakes nothing that its motion says sleeps.
pub(crate) fn build(state: &mut State, meter: &mut Meter<'_>) {
    state.scenes = Scenes::of(&state.tree, meter.pass());
    let mut bodies = Vec::new();
    for slot in meter.pass() {
        list(state, slot);
        list_by_props(state, slot);
        let post = Views::post_of(state.at(slot));
        state.views.enrol(slot, post, &mut bodies);
        state.spaces.sync(&state.tree, slot, false);
    }
    bodies.into_iter().for_each(|body| state.spaces.set_observes(body, true));
}

/// Follows the writes to these entities, each given once with its image from before them. A new
/// entity has none.
pub(crate) fn follow(
    state: &mut State,
    written: &[(Slot, Option<Image>)],
    reshaped: &mut Vec<Reshaped>,
) {
    let (mut bodies, mut sites) = (Vec::new(), Vec::new());
    for &(slot, ref before) in written {
        let (entity, node, before) = (state.at(slot), state.tree.node(slot), before.as_ref());
        let unmade = before.filter(|_| node.alive).is_none_or(|before| {
            before.parent != node.parent || !Arc::ptr_eq(&before.profile, &node.profile)
        });
        let new_domain = before
            .is_some_and(|before| !node.alive || !same_domain(&before.profile, &node.profile));
        let moved = before.is_some_and(|before| before.motion != *entity.motion());
        if unmade || before.is_some_and(|before| sight_reads_change(entity, before)) {
            state.views.stale_targets.push(slot);
        }
        list_by_props(state, slot);
        if unmade {
            list(state, slot);
            enrol(state, slot, &mut bodies);
        }
        if unmade || moved {
            state.spaces.disturb_around(&state.tree, &state.scenes, slot, before);
        }
        if new_domain {
            sites.push(slot);
            for child in state.tree.children(slot).collect::<Vec<_>>() {
                state.views.stale_targets.push(child);
                enrol(state, child, &mut bodies);
                place(state, child);
            }
        }
        if unmade || moved {
            place(state, slot);
        }
    }
    for holder in sites {
        let (id, is_open) = (state.at(holder).id(), state.scenes.get(holder).is_some());
        match state.at(holder).bounds().filter(|_| is_open) {
            Some(region) => reshaped.push(Reshaped { holder: id, region }),
            None => state.spaces.close(holder, id),
        }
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
    let changed = entity.state.tree.shown(entity.slot).changed_since(&before.shown);
    changed.iter().any(|name| domains.iter().flatten().any(|domain| domain.sight_reads(name)))
}

fn list(state: &mut State, slot: Slot) {
    let node = state.tree.node(slot);
    let present = node.alive && node.profile.is_present();
    let keep = |list, listed| keep(list, node.id, slot, listed);
    keep(&mut state.decks, present && node.profile.open_to_view);
    keep(&mut state.governed, node.alive && !node.profile.rulesets.is_empty());
    keep(&mut state.spawn_points, present && node.profile.spawn_point);
    if !node.alive {
        state.views.remembered.remove(&node.id);
    }
}

fn list_by_props(state: &mut State, slot: Slot) {
    let (id, has_ties) = (state.at(slot).id(), state.at(slot).has_ties());
    keep(&mut state.tied, id, slot, has_ties);
    for at in 0..state.bearers.len() {
        let entity = state.at(slot);
        let bears = entity.node().alive && entity.prop(state.rules.catalogue.indexed[at]).is_some();
        keep(&mut state.bearers[at], id, slot, bears);
    }
}

fn keep(list: &mut BTreeMap<EntityId, Slot>, id: EntityId, slot: Slot, listed: bool) {
    _ = if listed { list.insert(id, slot) } else { list.remove(&id) };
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

/// Has sight worked out again across the edge of each domain that is open to view, as far as a move
/// of the entity in `slot` can change it.
pub(crate) fn doubt_decks(state: &mut State, slot: Slot) {
    let entity = state.at(slot);
    if is_deck(entity) && entity.node().has_children || entity.parent().is_some_and(is_deck) {
        state.views.stale_targets.push(slot);
    }
    state.views.doubt_lookouts(slot);
}
