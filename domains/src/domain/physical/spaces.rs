//! What each physical domain does from tick to tick: its spheres, and who is awake in it.
//!
//! This has a history, so unlike the scenes it follows only what has been committed.

use std::collections::BTreeMap;

use demesne_physics::visibility::{Broadphase, Crossing, SphereHandle};
use demesne_physics::{Aabb, Bodies, Lookup};

use super::bodies::body_state;
use super::{Scenes, Stance};
use crate::EntityId;
use crate::props::Mode;
use crate::tree::{Column, Image, Slot, Tree};
use crate::world::Threads;

/// A walker this near a static may be standing on it or leaning against it.
pub(super) const CONTACT_M: f32 = 0.25;

#[derive(Default)]
pub(crate) struct Spaces {
    by_holder: Lookup<Slot, Space>,
    members: Column<Option<Member>>,
    /// The walkers that the next step moves. The rest cost nothing.
    pub(super) awake: BTreeMap<EntityId, Slot>,
    pub(super) projectiles: BTreeMap<EntityId, Slot>,
    /// For each holder that has any.
    pub(super) bodies: Lookup<Slot, Bodies>,
    /// The holders in which a rigid body may be awake.
    pub(super) restless: BTreeMap<EntityId, Slot>,
    /// The holders whose spheres have changed since the last update.
    stirred: Vec<Slot>,
}

#[derive(Default)]
struct Space {
    spheres: Broadphase,
    stirred: bool,
}

#[derive(Clone, Copy)]
struct Member {
    holder: Slot,
    sphere: SphereHandle,
}

impl Spaces {
    pub(crate) fn spheres(&self, holder: Slot) -> Option<&Broadphase> {
        self.by_holder.get(&holder).map(|space| &space.spheres)
    }

    /// Follows a commit that changed the entity in `slot`.
    pub(crate) fn sync(&mut self, tree: &Tree, slot: Slot, observes: bool) {
        let (id, stance) = (tree.node(slot).id, Stance::now(tree, slot));
        if let Some(member) = self.member(slot) {
            self.awake.remove(&id);
            self.projectiles.remove(&id);
            let stays = stance.as_ref().filter(|it| it.holder == member.holder);
            if stays.is_none_or(|it| it.profile.body.is_none()) {
                self.remove_body(member.holder, id);
            }
            if stays.is_none() {
                self.stir(member.holder).remove(member.sphere);
                *self.members.at_mut(slot) = None;
            }
        }

        let Some(Stance { holder, pos, profile, .. }) = stance else { return };
        self.by_holder.get_or_insert_with(holder, Space::default);
        let (kept, spheres) = (self.member(slot), self.stir(holder));
        if let Some(Member { sphere, .. }) = kept {
            spheres.move_to(sphere, pos);
            spheres.set_radius(sphere, profile.radius);
        } else {
            let sphere = spheres.insert(slot.0, pos, profile.radius, observes);
            *self.members.at_mut(slot) = Some(Member { holder, sphere });
        }
        if let (Some(shape), Some(settings)) = (&profile.shape, &profile.body) {
            let bodies = self.bodies.get_or_insert_with(holder, Bodies::default);
            bodies.insert(id.0, shape, settings, &body_state(tree.motion(slot)));
            self.restless.insert(tree.node(holder).id, holder);
        } else if profile.mover.is_some() {
            self.awake.insert(id, slot);
        } else if profile.mode == Mode::Projectile {
            self.projectiles.insert(id, slot);
        }
    }

    /// Wakes what is around a solid or a water that has changed from `before`, here and there.
    pub(crate) fn disturb_around(
        &mut self,
        tree: &Tree,
        scenes: &Scenes,
        slot: Slot,
        before: Option<&Image>,
    ) {
        let (before, now) = (before.and_then(|it| Stance::then(tree, it)), Stance::now(tree, slot));
        for stance in before.iter().chain(&now) {
            if stance.profile.solid && stance.profile.mover.is_none() {
                self.disturb(
                    tree,
                    scenes,
                    stance.holder,
                    Some(tree.node(slot).id),
                    stance.bounds(),
                );
            }
        }
        for (holder, region) in Stance::flooding(before.as_ref(), now.as_ref()) {
            self.disturb(tree, scenes, holder, None, region);
        }
    }

    /// Forgets a domain that is gone. What it held must have been synced already.
    pub(crate) fn close(&mut self, holder: Slot, id: EntityId) {
        self.by_holder.remove(&holder);
        self.bodies.remove(&holder);
        self.restless.remove(&id);
    }

    /// Wakes what is in `region`, where the solid `id` has changed, or else the ground or the water.
    pub(crate) fn disturb(
        &mut self,
        tree: &Tree,
        scenes: &Scenes,
        holder: Slot,
        id: Option<EntityId>,
        region: Aabb,
    ) {
        let Some(scene) = scenes.get(holder) else { return };
        scene.walkers_in(region.grown(CONTACT_M), |id| {
            if let Some(slot) = tree.slot_of(EntityId(id)) {
                self.awake.insert(EntityId(id), slot);
            }
        });
        if let Some(bodies) = self.bodies.get_mut(&holder) {
            bodies.disturb(scene, id.map(|id| id.0), region);
            self.restless.insert(tree.node(holder).id, holder);
        }
    }

    pub(crate) fn set_observes(&mut self, slot: Slot, observes: bool) {
        if let Some(member) = self.member(slot) {
            self.stir(member.holder).set_observes(member.sphere, observes);
        }
    }

    /// Moves the spheres of these entities to where they now are.
    pub(crate) fn follow(&mut self, tree: &Tree, slots: impl IntoIterator<Item = Slot>) {
        for slot in slots {
            if let (Some(member), Some(pos)) = (self.member(slot), tree.motion(slot).pos) {
                self.stir(member.holder).move_to(member.sphere, pos);
            }
        }
    }

    /// Every pair that has crossed an edge of a sphere since the last call, as slots.
    pub(crate) fn take_crossings(&mut self, threads: &Threads, crossings: &mut Vec<Crossing>) {
        for holder in self.stirred.drain(..) {
            if let Some(space) = self.by_holder.get_mut(&holder) {
                space.stirred = false;
                space.spheres.update_sharing(crossings, |searches| threads.search(searches));
            }
        }
    }

    fn member(&self, slot: Slot) -> Option<Member> {
        self.members.get(slot).copied().flatten()
    }

    /// The spheres of `holder`, to change.
    fn stir(&mut self, holder: Slot) -> &mut Broadphase {
        let space = self.by_holder.get_mut(&holder).expect("a space outlives its members");
        if !std::mem::replace(&mut space.stirred, true) {
            self.stirred.push(holder);
        }
        &mut space.spheres
    }

    fn remove_body(&mut self, holder: Slot, id: EntityId) {
        if let Some(bodies) = self.bodies.get_mut(&holder) {
            bodies.remove(id.0);
            if bodies.is_empty() {
                self.bodies.remove(&holder);
            }
        }
    }
}
