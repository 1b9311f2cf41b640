//! Where everything is in every physical domain: the colliders, the waters and the shaped ground.
//!
//! A handler must be able to ask where things are in the middle of its transaction, so this follows
//! each write at once, and each undo too. It is a function of the tree alone, with no history.

use std::collections::BTreeSet;
use std::sync::Arc;

use demesne_physics::math::yaw_of;
use demesne_physics::{
    Aabb, GhostHandle, Ground, Lookup, Scene, StaticHandle, TriggerHandle, Vec2, WalkerHandle,
    WaterHandle,
};
use smallvec::SmallVec;

use super::{Site, Stance};
use crate::EntityId;
use crate::blocks::BlockGround;
use crate::props::{Mode, Profile, known};
use crate::tree::{Column, Slot, Tree};

#[derive(Default)]
pub(crate) struct Scenes {
    /// One for each living holder of a physical domain, with the profile that gave it its ground.
    by_holder: Lookup<Slot, (Scene, Arc<Profile>)>,
    placed: Column<Option<Placed>>,
    roles: Lookup<Slot, Roles>,
    /// Each support, with each entity that is planted on it.
    planted: BTreeSet<(EntityId, EntityId)>,
    /// The root, and its blocks. Its scene shares them, and they outlive that.
    blocks: Option<(Slot, Arc<dyn BlockGround>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub(super) holder: Slot,
    pub(super) collider: Collider,
}

#[derive(Clone, Copy)]
pub(super) enum Collider {
    Ghost(GhostHandle),
    Static(StaticHandle),
    Walker(WalkerHandle),
}

/// What few entities have.
#[derive(Default, PartialEq)]
struct Roles {
    water: Option<WaterHandle>,
    trigger: Option<TriggerHandle>,
    support: Option<EntityId>,
    reshapes: bool,
}

/// A change in the ground.
pub(crate) struct Reshaping {
    pub(super) holder: Slot,
    pub(super) region: Aabb,
    pub(super) before: Ground,
}

type Reshapings = SmallVec<[Reshaping; 1]>;

impl Scenes {
    /// Indexes a whole tree, which has no dead slots. `slots` gives each of them once.
    pub(crate) fn of(tree: &Tree, slots: impl Iterator<Item = Slot>) -> Self {
        let mut scenes = Self::default();
        (0..tree.capacity() as u32).for_each(|slot| _ = scenes.open(tree, Slot(slot)));
        slots.for_each(|slot| _ = scenes.place(tree, slot));
        scenes
    }

    pub(crate) fn get(&self, holder: Slot) -> Option<&Scene> {
        self.by_holder.get(&holder).map(|(scene, _)| scene)
    }

    pub(crate) fn block_ground(&self) -> Option<&dyn BlockGround> {
        self.blocks.as_ref().map(|(_, ground)| &**ground)
    }

    pub(crate) fn put_blocks(&mut self, root: Slot, ground: Arc<dyn BlockGround>) {
        if let Some((scene, _)) = self.by_holder.get_mut(&root) {
            scene.set_blocks(Some(ground.clone()));
        }
        self.blocks = Some((root, ground));
    }

    /// Nothing else holds what this returns.
    pub(crate) fn take_blocks(&mut self) -> Option<Arc<dyn BlockGround>> {
        let (root, ground) = self.blocks.take()?;
        self.by_holder.get_mut(&root).into_iter().for_each(|(scene, _)| scene.set_blocks(None));
        Some(ground)
    }

    /// Makes the index agree with the tree about the entity in `slot`, and about its domain.
    pub(crate) fn sync(&mut self, tree: &Tree, slot: Slot) -> Reshapings {
        let node = tree.node(slot);
        let site = node.profile.site.as_deref().filter(|_| node.alive);
        match (site, self.by_holder.get_mut(&slot)) {
            (Some(site), Some((scene, profile))) => {
                if !Site::same(Some(site), profile.site.as_deref()) {
                    scene.set_ground(site.ground.clone(), site.bounds);
                }
                *profile = node.profile.clone();
            }
            (None, None) => {}
            _ => {
                let opened = self.open(tree, slot);
                tree.children(slot).for_each(|child| _ = self.place(tree, child));
                if !opened {
                    self.by_holder.remove(&slot);
                }
            }
        }
        self.place(tree, slot)
    }

    /// Follows the plain motion of a walker, a rigid body or a projectile. If it
    /// [has dependants](Self::has_dependants), a [`sync`](Self::sync) must follow.
    #[inline]
    pub(super) fn follow(&mut self, tree: &Tree, slot: Slot) {
        let (Some(Placed { holder, collider }), motion) = (self.placed(slot), tree.motion(slot))
        else {
            return;
        };
        let (scene, pos) = (self.scene_mut(holder), motion.pos.unwrap_or_default());
        match collider {
            Collider::Walker(handle) => scene.move_walker(handle, pos),
            Collider::Static(handle) => scene.move_static(handle, pos, motion.orientation),
            Collider::Ghost(handle) => scene.move_ghost(handle, pos, motion.orientation),
        }
    }

    #[inline]
    pub(super) fn placed(&self, slot: Slot) -> Option<Placed> {
        self.placed.get(slot).copied().flatten()
    }

    /// Whether no entity is water, a trigger or planted on another, and none reshapes the ground.
    pub(super) fn is_plain(&self) -> bool {
        self.roles.is_empty()
    }

    /// Whether it is water or a trigger, or has something planted on it.
    pub(crate) fn has_dependants(&self, slot: Slot, id: EntityId) -> bool {
        self.roles.contains(&slot) || self.riders(id).next().is_some()
    }

    /// What is planted on `support`, in order.
    pub(super) fn riders(&self, support: EntityId) -> impl Iterator<Item = EntityId> {
        let all = (support, EntityId(0))..=(support, EntityId(u64::MAX));
        self.planted.range(all).map(|&(_, rider)| rider)
    }

    /// Whether `top` is `base`, or is planted on it by way of any number of others.
    pub(super) fn bears(&self, tree: &Tree, base: EntityId, top: EntityId) -> bool {
        let below = |id: &EntityId| self.roles.get(&tree.slot_of(*id)?)?.support;
        // A damaged save may hold a cycle, which seating it then breaks.
        let depth = if self.riders(base).next().is_some() { self.planted.len() } else { 0 };
        std::iter::successors(Some(top), below).take(depth + 1).any(|id| id == base)
    }

    /// The height of the water in `slot` at `x`, `z`.
    pub(super) fn water_surface(&self, slot: Slot, x: f32, z: f32) -> Option<f32> {
        self.get(self.placed(slot)?.holder)?.water_surface(self.roles.get(&slot)?.water?, x, z)
    }

    fn scene_mut(&mut self, holder: Slot) -> &mut Scene {
        &mut self.by_holder.get_mut(&holder).expect("a scene outlives what is placed in it").0
    }

    fn open(&mut self, tree: &Tree, holder: Slot) -> bool {
        let node = tree.node(holder);
        let Some(site) = node.profile.site.as_deref().filter(|_| node.alive) else { return false };
        let mut scene = Scene::new(site.ground.clone(), site.bounds);
        if let Some((_, ground)) = self.blocks.as_ref().filter(|(root, _)| *root == holder) {
            scene.set_blocks(Some(ground.clone()));
        }
        self.by_holder.insert(holder, (scene, node.profile.clone()));
        true
    }

    fn place(&mut self, tree: &Tree, slot: Slot) -> Reshapings {
        let id = tree.node(slot).id;
        let stance = Stance::now(tree, slot).filter(|it| self.by_holder.contains(&it.holder));
        let reshapes = stance.as_ref().filter(|it| it.profile.terrain_mod.is_some());
        let mut reshapings = Reshapings::new();
        if let Some((holder, true)) = self.remove(slot, id)
            && reshapes.is_none_or(|stance| stance.holder != holder)
        {
            reshapings.extend(self.reshape(holder, id, None));
        }
        reshapings.extend(reshapes.and_then(|it| self.reshape(it.holder, id, Some(it))));
        if let Some(stance) = stance {
            self.insert(tree, slot, stance);
        }
        reshapings
    }

    /// Leaves the ground as it is. Returns the holder, and whether the entity reshaped its ground.
    fn remove(&mut self, slot: Slot, id: EntityId) -> Option<(Slot, bool)> {
        let Placed { holder, collider } = self.placed(slot)?;
        *self.placed.at_mut(slot) = None;
        let roles = self.roles.remove(&slot).unwrap_or_default();
        if let Some(support) = roles.support {
            self.planted.remove(&(support, id));
            self.scene_mut(holder).set_base(id.0, None);
        }
        let scene = self.scene_mut(holder);
        match collider {
            Collider::Ghost(handle) => scene.remove_ghost(handle),
            Collider::Static(handle) => scene.remove_static(handle),
            Collider::Walker(handle) => scene.remove_walker(handle),
        }
        roles.water.into_iter().for_each(|handle| scene.remove_water(handle));
        roles.trigger.into_iter().for_each(|handle| scene.remove_trigger(handle));
        Some((holder, roles.reshapes))
    }

    fn insert(&mut self, tree: &Tree, slot: Slot, stance: Stance) {
        let (id, &Stance { holder, pos, orientation, ref profile }) = (tree.node(slot).id, &stance);
        let scene = self.scene_mut(holder);
        let collider = match (&profile.mover, profile.shape.clone()) {
            (Some(mover), _) => Collider::Walker(scene.insert_walker(id.0, pos, mover)),
            (None, Some(shape)) if profile.solid => {
                Collider::Static(scene.insert_static(id.0, shape, pos, orientation))
            }
            (None, shape) => Collider::Ghost(scene.insert_ghost(id.0, shape, pos, orientation)),
        };
        let posed = stance.posed();
        let trigger = posed.shape.filter(|_| profile.trigger);
        let support = tree.props(slot).get(known::PLANTED_ON).and_then(|it| it.as_entity());
        let roles = Roles {
            water: profile.water.then(|| scene.insert_water(id.0, profile.bbox, pos, orientation)),
            trigger: trigger
                .map(|it| scene.insert_trigger(id.0, it.clone(), pos, posed.orientation)),
            support: support.filter(|_| profile.mode == Mode::Planted),
            reshapes: profile.terrain_mod.is_some(),
        };
        if let Some(support) = roles.support {
            scene.set_base(id.0, Some(support.0));
            self.planted.insert((support, id));
        }
        *self.placed.at_mut(slot) = Some(Placed { holder, collider });
        if roles != Roles::default() {
            self.roles.insert(slot, roles);
        }
    }

    fn reshape(&mut self, holder: Slot, id: EntityId, by: Option<&Stance>) -> Option<Reshaping> {
        let modifier = by.and_then(|it| {
            let modifier = it.profile.terrain_mod.as_deref()?;
            Some((modifier, Vec2::new(it.pos.x, it.pos.z), yaw_of(it.orientation)))
        });
        let scene = self.scene_mut(holder);
        let before = scene.ground().clone();
        scene.reshape(id.0, modifier).map(|region| Reshaping { holder, region, before })
    }
}
