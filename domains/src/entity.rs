//! One entity, to read.

use std::fmt;

use demesne_physics::{Aabb, MoverState, Quat, Shape, Vec3};

use crate::props::{Profile, Props, known};
use crate::tree::{Motion, Node, Slot};
use crate::{Domain, EntityId, EntityType, Snapshot, State, Value};

/// An entity in a world. It borrows the world, so keep its [`id`](Self::id) across writes.
#[derive(Clone, Copy)]
pub struct Entity<'w> {
    pub(crate) state: &'w State,
    pub(crate) slot: Slot,
}

impl<'w> Entity<'w> {
    /// Its id.
    pub fn id(self) -> EntityId {
        self.node().id
    }

    /// The world that it is in.
    pub fn world(self) -> &'w State {
        self.state
    }

    /// Its type.
    pub fn entity_type(self) -> &'w EntityType {
        self.state.tree.entity_type(self.slot)
    }

    /// Its parent. Only the root has none.
    pub fn parent(self) -> Option<Self> {
        self.node().parent.map(|slot| self.state.at(slot))
    }

    /// Its parent, that one's parent, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |ancestor| ancestor.parent())
    }

    /// Its children, in order of id.
    pub fn children(self) -> impl ExactSizeIterator<Item = Self> {
        self.state.tree.children(self.slot).map(move |slot| self.state.at(slot))
    }

    /// Its children with a higher id than `after`, in order. It does not pass over the others.
    pub fn children_after(self, after: EntityId) -> impl Iterator<Item = Self> {
        self.state.tree.children_after(self.slot, after).map(move |slot| self.state.at(slot))
    }

    /// Whether it has a value of its own for the property, and so does not follow its type.
    pub fn overrides(self, name: &str) -> bool {
        self.stored().get(name).is_some()
    }

    /// All that is inside it, at any depth, each before its own contents.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut levels = vec![self.state.tree.children(self.slot)];
        std::iter::from_fn(move || {
            loop {
                match levels.last_mut()?.next() {
                    Some(slot) => {
                        levels.push(self.state.tree.children(slot));
                        return Some(self.state.at(slot));
                    }
                    None => _ = levels.pop(),
                }
            }
        })
    }

    /// Whether it is inside `other`, at any depth.
    pub fn is_inside(self, other: Entity<'_>) -> bool {
        self.ancestors().any(|ancestor| ancestor.slot == other.slot)
    }

    /// A property: its own value, or else its type's, with modifiers applied. `propel`, `velocity`
    /// and `spin` have methods of their own.
    pub fn prop(self, name: &str) -> Option<&'w Value> {
        self.state.tree.shown(self.slot).get(name).or_else(|| self.entity_type().prop(name))
    }

    /// A property as it is stored and set, with no modifier applied.
    pub fn base_prop(self, name: &str) -> Option<&'w Value> {
        self.stored().get(name).or_else(|| self.entity_type().prop(name))
    }

    /// A property that is a number.
    pub fn number(self, name: &str) -> Option<f32> {
        self.prop(name).and_then(Value::as_f64).map(|number| number as f32)
    }

    /// The child of the root that it is, or is inside. The root has none.
    pub fn outermost(self) -> Option<Self> {
        std::iter::once(self).chain(self.ancestors()).take_while(|it| it.parent().is_some()).last()
    }

    /// The item in one of its slots. The slot `hand` holds what it wields.
    pub fn equipped(self, slot: &str) -> Option<EntityId> {
        self.prop(known::OUTFIT)?.as_map()?.get(slot)?.as_entity()
    }

    /// Its filled slots and their items, in order of slot.
    pub fn outfit(self) -> impl Iterator<Item = (&'w str, EntityId)> {
        let slots = self.prop(known::OUTFIT).and_then(Value::as_map).into_iter().flatten();
        slots.filter_map(|(slot, item)| Some((slot.as_str(), item.as_entity()?)))
    }

    /// Its position in its parent's frame. It has none in an inventory.
    pub fn pos(self) -> Option<Vec3> {
        self.motion().pos
    }

    /// Its orientation in its parent's frame.
    pub fn orientation(self) -> Quat {
        self.motion().orientation
    }

    /// Its velocity.
    pub fn velocity(self) -> Vec3 {
        self.motion().gait.velocity
    }

    /// How fast a rigid body turns about each axis of its parent's frame, in rad/s.
    pub fn spin(self) -> Vec3 {
        self.motion().gait.spin
    }

    /// Whether it is a rigid body that has come to rest.
    pub fn is_asleep(self) -> bool {
        self.profile().body.is_some() && self.motion().gait.grounded
    }

    /// Whether others collide with it.
    pub fn is_solid(self) -> bool {
        self.profile().solid
    }

    /// What it is planted on, unless that is the ground.
    pub fn planted_on(self) -> Option<EntityId> {
        self.stored().get(known::PLANTED_ON)?.as_entity()
    }

    /// Its wish to move.
    pub fn propel(self) -> Vec3 {
        self.motion().gait.propel
    }

    /// The whole state of its mover, if it is a walker with a place.
    pub fn mover_state(self) -> Option<MoverState> {
        (self.profile().mover.is_some() && self.pos().is_some())
            .then(|| self.motion().mover_state())
    }

    /// Its extent about its origin, before it is turned.
    pub fn bbox(self) -> Option<Aabb> {
        self.profile().bbox
    }

    /// Its shape about its origin, solid or not.
    pub fn shape(self) -> Option<&'w Shape> {
        self.profile().shape.as_ref()
    }

    /// The radius of its visibility sphere.
    pub fn radius(self) -> f32 {
        self.profile().radius
    }

    /// Whether it is perceptive, and neither parked nor inert.
    pub fn is_observer(self) -> bool {
        self.profile().is_observer()
    }

    /// Whether it is a player's character.
    pub fn is_player(self) -> bool {
        self.stored().get(known::ACCOUNT).is_some()
    }

    /// Whether it is a player's character that is out of the world.
    pub fn is_parked(self) -> bool {
        self.profile().parked
    }

    /// Whether the rules no longer have its type, or a domain, terrain or ruleset that it names, or
    /// refuse one of its known properties. It is kept whole, unseen and idle, until that is mended.
    pub fn is_inert(self) -> bool {
        self.profile().inert
    }

    /// The domain that it holds.
    pub fn domain(self) -> Option<&'w dyn Domain> {
        self.profile().domain.map(|index| self.state.rules.catalogue.domain(index))
    }

    /// The holder of the nearest domain that encloses it, or the root if none does.
    pub fn holder(self) -> Self {
        self.body().parent().unwrap_or(self)
    }

    /// The direct child of its [`holder`](Self::holder) that it is, or is inside. That child's place
    /// is its own for sight, reach and Talk.
    pub fn body(self) -> Self {
        let mut body = self;
        while let Some(parent) = body.parent() {
            if parent.profile().domain.is_some() || parent.node().parent.is_none() {
                break;
            }
            body = parent;
        }
        body
    }

    /// The box that positions must lie in, if it holds a physical domain.
    pub fn bounds(self) -> Option<Aabb> {
        self.profile().site.as_ref().map(|site| site.bounds)
    }

    /// A cheap copy that outlives the borrow, and can go to another thread.
    pub fn snapshot(self) -> Snapshot {
        Snapshot {
            id: self.id(),
            entity_type: self.state.tree.entity_type(self.slot).clone(),
            parent: self.parent().map(Self::id),
            props: self.state.tree.props(self.slot).clone(),
            shown: self.state.tree.shown(self.slot).clone(),
            outside: self.profile().outside,
            motion: *self.motion(),
        }
    }

    /// Its own properties, with no modifier applied.
    pub(crate) fn stored(self) -> &'w Props {
        self.state.tree.props(self.slot)
    }

    /// Whether its parent holds a physical domain.
    pub(crate) fn is_placed(self) -> bool {
        self.parent().is_some_and(|parent| parent.profile().site.is_some())
    }

    /// Whether it is planted only for as long as it floats.
    pub(crate) fn is_afloat(self) -> bool {
        self.stored().get(known::AFLOAT).is_some()
    }

    pub(crate) fn node(self) -> &'w Node {
        self.state.tree.node(self.slot)
    }

    pub(crate) fn profile(self) -> &'w Profile {
        &self.node().profile
    }

    pub(crate) fn motion(self) -> &'w Motion {
        self.state.tree.motion(self.slot)
    }
}

impl PartialEq for Entity<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot && std::ptr::eq(self.state, other.state)
    }
}

impl Eq for Entity<'_> {}

impl fmt::Debug for Entity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.entity_type().name(), self.id())
    }
}
