//! The entity tree, stored as columns. It enforces no rule: transactions do.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use demesne_physics::{Lookup, MAX_COORDINATE, MoverState, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::poses::{Pose, Poses};
use crate::props::{Profile, Props};
use crate::{EntityId, EntityType, Error};

/// How many entities a hot loop fetches from memory together, so that their waits overlap.
pub(crate) const PREFETCH_BATCH: usize = 32;

/// An entity's row in every column. Slots are reused, and differ after a restore, so no result may
/// depend on their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub(crate) u32);

impl Slot {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A column that only some slots have a use for. It grows when written past its end.
pub(crate) struct Column<T>(Vec<T>);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> Column<T> {
    pub(crate) fn get(&self, slot: Slot) -> Option<&T> {
        self.0.get(slot.index())
    }

    pub(crate) fn at_mut(&mut self, slot: Slot) -> &mut T {
        if slot.index() >= self.0.len() {
            self.0.resize_with(slot.index() + 1, T::default);
        }
        &mut self.0[slot.index()]
    }
}

/// What the sight walk reads of an entity.
pub(crate) struct Node {
    pub(crate) id: EntityId,
    pub(crate) profile: Arc<Profile>,
    pub(crate) parent: Option<Slot>,
    /// False from its deletion until the end of that tick, when its slot is freed.
    pub(crate) alive: bool,
    pub(crate) has_children: bool,
}

/// What changes as an entity walks. Its layout is part of the save format, which holds fields by
/// position: here and in `Gait`, only the last may be skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Motion {
    pub(crate) pos: Option<Vec3>,
    pub(crate) orientation: Quat,
    #[serde(default, skip_serializing_if = "Gait::is_default")]
    pub(crate) gait: Gait,
}

/// The part of `Motion` that only walkers, rigid bodies and projectiles use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gait {
    pub(crate) velocity: Vec3,
    pub(crate) propel: Vec3,
    pub(crate) ground_normal: Vec3,
    /// A walker stands on something, or a rigid body sleeps.
    pub(crate) grounded: bool,
    pub(crate) jump_buffer: u8,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) spin: Vec3,
}

fn is_zero(vector: &Vec3) -> bool {
    *vector == Vec3::ZERO
}

impl Gait {
    /// With no speed and no footing, but the same wish to move.
    pub(crate) fn stilled(self) -> Self {
        Self { propel: self.propel, ..Self::default() }
    }

    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Motion {
    /// Refuses what no write or step gives, in the motion of `id` as it was decoded.
    pub(crate) fn check(&self, id: EntityId) -> Result<(), Error> {
        let Self { pos, orientation, gait } = self;
        let vectors =
            [pos.unwrap_or_default(), gait.velocity, gait.propel, gait.ground_normal, gait.spin];
        let in_range = |vector: &Vec3| vector.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
        if orientation.is_normalized() && vectors.iter().all(in_range) {
            return Ok(());
        }
        Err(Error::invalid(format!("the place or motion of {id} is not finite, or out of range")))
    }

    pub(crate) fn mover_state(&self) -> MoverState {
        let mut state = MoverState::default();
        state.pos = self.pos.unwrap_or_default();
        state.velocity = self.gait.velocity;
        state.grounded = self.gait.grounded;
        state.ground_normal = self.gait.ground_normal;
        state.jump_buffer = self.gait.jump_buffer;
        state
    }

    pub(crate) fn with_mover_state(&self, state: &MoverState) -> Self {
        let gait = Gait {
            velocity: state.velocity,
            propel: self.gait.propel,
            ground_normal: state.ground_normal,
            grounded: state.grounded,
            jump_buffer: state.jump_buffer,
            spin: Vec3::ZERO,
        };
        Self { pos: Some(state.pos), orientation: self.orientation, gait }
    }

    /// Whether observers would see no difference.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        (self.pos, self.orientation, self.gait.velocity)
            == (other.pos, other.orientation, other.gait.velocity)
    }
}

struct Details {
    entity_type: Arc<EntityType>,
    props: Props,
    /// `props` with modifiers applied. They share their entries if none applies.
    shown: Props,
    #[expect(
        clippy::box_collection,
        reason = "most entities have no children; a box is a third the size"
    )]
    children: Option<Box<BTreeMap<EntityId, Slot>>>,
}

/// All that a write can change in an entity.
#[derive(Clone)]
pub(crate) struct Image {
    pub(crate) parent: Option<Slot>,
    pub(crate) props: Props,
    pub(crate) shown: Props,
    pub(crate) profile: Arc<Profile>,
    pub(crate) motion: Motion,
}

#[derive(Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    motions: Vec<Motion>,
    details: Vec<Details>,
    /// The dead too, until they are freed.
    slots: Lookup<EntityId, Slot>,
    living: usize,
    free: Vec<Slot>,
    pub(crate) poses: Poses,
}

impl Tree {
    /// The number of living entities.
    pub(crate) fn len(&self) -> usize {
        self.living
    }

    /// One more than the highest slot.
    pub(crate) fn capacity(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn slot_of(&self, id: EntityId) -> Option<Slot> {
        self.slots.get(&id).copied().filter(|&slot| self.node(slot).alive)
    }

    /// Whether `id` is alive, or died in this tick.
    pub(crate) fn has_slot_for(&self, id: EntityId) -> bool {
        self.slots.contains(&id)
    }

    pub(crate) fn node(&self, slot: Slot) -> &Node {
        &self.nodes[slot.index()]
    }

    pub(crate) fn motion(&self, slot: Slot) -> &Motion {
        &self.motions[slot.index()]
    }

    #[inline]
    pub(crate) fn pose(&self, slot: Slot) -> Pose {
        let (node, &Motion { pos, orientation, .. }) = (self.node(slot), self.motion(slot));
        Pose { id: node.id, parent: node.parent.map(|it| self.node(it).id), pos, orientation }
    }

    pub(crate) fn entity_type(&self, slot: Slot) -> &Arc<EntityType> {
        &self.details[slot.index()].entity_type
    }

    /// The properties that rules and clients read: its own, with modifiers applied.
    pub(crate) fn shown(&self, slot: Slot) -> &Props {
        &self.details[slot.index()].shown
    }

    /// The properties that are stored.
    pub(crate) fn props(&self, slot: Slot) -> &Props {
        &self.details[slot.index()].props
    }

    /// In order of id.
    pub(crate) fn children(&self, slot: Slot) -> impl ExactSizeIterator<Item = Slot> + use<'_> {
        let children = self.details[slot.index()].children.as_ref();
        children.map(|children| children.values()).unwrap_or_default().copied()
    }

    /// Those with a higher id than `after`, in order.
    pub(crate) fn children_after(
        &self,
        slot: Slot,
        after: EntityId,
    ) -> impl Iterator<Item = Slot> + use<'_> {
        let later = (Bound::Excluded(after), Bound::Unbounded);
        let children = self.details[slot.index()].children.iter();
        children.flat_map(move |children| children.range(later)).map(|(_, &child)| child)
    }

    pub(crate) fn image(&self, slot: Slot) -> Image {
        let node = self.node(slot);
        Image {
            parent: node.parent,
            props: self.props(slot).clone(),
            shown: self.shown(slot).clone(),
            profile: node.profile.clone(),
            motion: *self.motion(slot),
        }
    }

    /// Makes room for `count` more entities, so that adding them moves none.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.nodes.reserve(count);
        self.motions.reserve(count);
        self.details.reserve(count);
        self.slots.reserve(count);
    }

    /// Adds an entity with no parent, no place and no properties of its own.
    pub(crate) fn insert(&mut self, id: EntityId, entity_type: Arc<EntityType>) -> Slot {
        let profile = entity_type.profile.clone();
        let node = Node { id, profile, parent: None, alive: true, has_children: false };
        let details = Details {
            entity_type,
            props: Props::default(),
            shown: Props::default(),
            children: None,
        };
        let slot = match self.free.pop() {
            Some(slot) => {
                self.nodes[slot.index()] = node;
                self.motions[slot.index()] = Motion::default();
                self.details[slot.index()] = details;
                slot
            }
            None => {
                let slot = u32::try_from(self.nodes.len()).expect("memory ends before slots do");
                self.nodes.push(node);
                self.motions.push(Motion::default());
                self.details.push(details);
                Slot(slot)
            }
        };
        self.slots.insert(id, slot);
        self.living += 1;
        slot
    }

    pub(crate) fn set_parent(&mut self, slot: Slot, parent: Option<Slot>) {
        self.poses.note(slot, self.pose(slot));
        let node = &mut self.nodes[slot.index()];
        let (id, old) = (node.id, std::mem::replace(&mut node.parent, parent));
        if old == parent {
            return;
        }
        if let Some(old) = old {
            let children = &mut self.details[old.index()].children;
            children.take_if(|children| children.remove(&id).is_some() && children.is_empty());
            self.nodes[old.index()].has_children = children.is_some();
        }
        if let Some(new) = parent {
            self.details[new.index()].children.get_or_insert_default().insert(id, slot);
            self.nodes[new.index()].has_children = true;
        }
    }

    #[inline]
    pub(crate) fn set_motion(&mut self, slot: Slot, motion: Motion) {
        self.poses.note(slot, self.pose(slot));
        self.motions[slot.index()] = motion;
    }

    pub(crate) fn set_props(
        &mut self,
        slot: Slot,
        props: Props,
        shown: Props,
        profile: Arc<Profile>,
    ) {
        let details = &mut self.details[slot.index()];
        (details.props, details.shown) = (props, shown);
        self.nodes[slot.index()].profile = profile;
    }

    /// For a type whose profile is like that of the last.
    pub(crate) fn set_type(&mut self, slot: Slot, entity_type: Arc<EntityType>) {
        let (node, details) = (&mut self.nodes[slot.index()], &mut self.details[slot.index()]);
        if Arc::ptr_eq(&node.profile, &details.entity_type.profile) {
            node.profile = entity_type.profile.clone();
        }
        details.entity_type = entity_type;
    }

    /// Takes a childless entity out of the tree. Its slot stays readable until it is freed.
    pub(crate) fn kill(&mut self, slot: Slot) {
        debug_assert!(!self.node(slot).has_children);
        self.set_parent(slot, None);
        self.nodes[slot.index()].alive = false;
        self.living -= 1;
    }

    /// Puts an entity back as it was, alive.
    pub(crate) fn restore(&mut self, slot: Slot, image: Image) {
        if !std::mem::replace(&mut self.nodes[slot.index()].alive, true) {
            self.living += 1;
        }
        self.set_parent(slot, image.parent);
        self.set_props(slot, image.props, image.shown, image.profile);
        self.set_motion(slot, image.motion);
    }

    pub(crate) fn free(&mut self, slot: Slot) {
        debug_assert!(!self.node(slot).alive);
        let profile = self.entity_type(slot).profile.clone();
        self.set_props(slot, Props::default(), Props::default(), profile);
        self.slots.remove(&self.nodes[slot.index()].id);
        self.free.push(slot);
    }
}
