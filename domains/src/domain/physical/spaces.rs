//! The collision and visibility indexes of every physical domain, kept in step with the tree.

use std::collections::BTreeMap;

use demesne_physics::visibility::{Broadphase, Crossing, SphereHandle};
use demesne_physics::{Lookup, Scene, StaticHandle, WalkerHandle};

use super::Site;
use crate::EntityId;
use crate::tree::{Column, Slot, Tree};

/// A walker this near a static may be standing on it or leaning against it.
const CONTACT_M: f32 = 0.25;

#[derive(Default)]
pub(crate) struct Spaces {
    pub(super) by_holder: Lookup<Slot, Space>,
    pub(super) members: Column<Option<Member>>,
    /// The walkers that the next step moves. The rest cost nothing.
    pub(super) awake: BTreeMap<EntityId, Slot>,
    /// The holders whose spheres have changed since the last update.
    stirred: Vec<Slot>,
}

pub(super) struct Space {
    pub(super) scene: Scene,
    spheres: Broadphase,
    stirred: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) holder: Slot,
    pub(super) sphere: SphereHandle,
    pub(super) collider: Collider,
}

#[derive(Clone, Copy)]
pub(super) enum Collider {
    None,
    Static(StaticHandle),
    Walker(WalkerHandle),
}

impl Spaces {
    pub(crate) fn spheres(&self, holder: Slot) -> Option<&Broadphase> {
        self.by_holder.get(&holder).map(|space| &space.spheres)
    }

    /// Makes the indexes agree with the tree about the entity in `slot`.
    pub(crate) fn sync(&mut self, tree: &Tree, slot: Slot, observes: bool) {
        let node = tree.node(slot);
        let wanted = node.parent.filter(|_| node.profile.is_present()).and_then(|holder| {
            Some((holder, tree.node(holder).profile.site.as_deref()?, tree.motion(slot).pos?))
        });
        let mut kept = None;
        if let Some(member) = self.members.at_mut(slot).take() {
            self.remove_collider(tree, node.id, member);
            if wanted.is_some_and(|(holder, ..)| holder == member.holder) {
                kept = Some(member.sphere);
            } else {
                self.stir(member.holder).remove(member.sphere);
            }
        }
        let Some((holder, site, pos)) = wanted else { return };
        self.by_holder.get_or_insert_with(holder, || Space {
            scene: Scene::new(site.ground.clone(), site.bounds),
            spheres: Broadphase::default(),
            stirred: false,
        });
        let spheres = self.stir(holder);
        let sphere = match kept {
            Some(sphere) => {
                spheres.move_to(sphere, pos);
                spheres.set_radius(sphere, node.profile.radius);
                sphere
            }
            None => spheres.insert(slot.0, pos, node.profile.radius, observes),
        };
        let collider = self.insert_collider(tree, slot, holder);
        *self.members.at_mut(slot) = Some(Member { holder, sphere, collider });
    }

    /// Follows a change in a holder's site. Its children must have been synced already.
    pub(crate) fn sync_site(&mut self, holder: Slot, site: Option<&Site>) {
        match (site, self.by_holder.get_mut(&holder)) {
            (Some(site), Some(space)) => space.scene.set_ground(site.ground.clone(), site.bounds),
            (None, Some(_)) => drop(self.by_holder.remove(&holder)),
            (_, None) => {}
        }
    }

    pub(crate) fn set_observes(&mut self, slot: Slot, observes: bool) {
        if let Some(member) = self.member(slot) {
            self.stir(member.holder).set_observes(member.sphere, observes);
        }
    }

    /// Every pair that has crossed an edge of a sphere since the last call, as slots.
    pub(crate) fn take_crossings(&mut self, crossings: &mut Vec<Crossing>) {
        for holder in self.stirred.drain(..) {
            if let Some(space) = self.by_holder.get_mut(&holder) {
                space.stirred = false;
                space.spheres.update(crossings);
            }
        }
    }

    pub(super) fn member(&self, slot: Slot) -> Option<Member> {
        self.members.get(slot).copied().flatten()
    }

    pub(super) fn space_mut(&mut self, holder: Slot) -> &mut Space {
        self.by_holder.get_mut(&holder).expect("a space outlives its members")
    }

    /// The spheres of `holder`, to change.
    pub(super) fn stir(&mut self, holder: Slot) -> &mut Broadphase {
        let space = self.by_holder.get_mut(&holder).expect("a space outlives its members");
        if !std::mem::replace(&mut space.stirred, true) {
            self.stirred.push(holder);
        }
        &mut space.spheres
    }

    fn insert_collider(&mut self, tree: &Tree, slot: Slot, holder: Slot) -> Collider {
        let (node, motion) = (tree.node(slot), tree.motion(slot));
        let pos = motion.pos.unwrap_or_default();
        let scene = &mut self.space_mut(holder).scene;
        match (&node.profile.mover, &node.profile.shape) {
            (Some(mover), _) => {
                let walker = scene.insert_walker(node.id.0, pos, mover);
                self.awake.insert(node.id, slot);
                Collider::Walker(walker)
            }
            (None, Some(shape)) if node.profile.solid => {
                let handle = scene.insert_static(node.id.0, shape.clone(), pos, motion.orientation);
                self.wake_around(tree, holder, handle);
                Collider::Static(handle)
            }
            _ => Collider::None,
        }
    }

    fn remove_collider(&mut self, tree: &Tree, id: EntityId, member: Member) {
        match member.collider {
            Collider::None => {}
            Collider::Static(handle) => {
                self.wake_around(tree, member.holder, handle);
                self.space_mut(member.holder).scene.remove_static(handle);
            }
            Collider::Walker(handle) => {
                self.awake.remove(&id);
                self.space_mut(member.holder).scene.remove_walker(handle);
            }
        }
    }

    /// A walker that has been deleted but not synced yet is passed over.
    fn wake_around(&mut self, tree: &Tree, holder: Slot, handle: StaticHandle) {
        let Some(Space { scene, .. }) = self.by_holder.get(&holder) else { return };
        scene.walkers_in(scene.static_bounds(handle).grown(CONTACT_M), |id| {
            self.awake.extend(tree.slot_of(EntityId(id)).map(|slot| (EntityId(id), slot)));
        });
    }
}
