//! One entity of the replica.

use std::{collections::BTreeMap, fmt, sync::Arc};

use demesne_protocol::v1;
use glam::{Quat, Vec3};

use crate::{EntityId, HAND, Pose, Props, Value, description::item_in_slot};

/// An entity in sight. It displays as `axe 12`, followed by its quoted `name` if it has one.
#[derive(Clone, Debug)]
pub struct Entity {
    pub(super) id: EntityId,
    pub(super) entity_type: Arc<v1::EntityType>,
    pub(super) parent: Option<EntityId>,
    pub(super) pos: Option<Vec3>,
    pub(super) orientation: Quat,
    pub(super) velocity: Vec3,
    /// Only what differs from the type.
    pub(super) own_props: Props,
    /// If it differs from the type's.
    pub(super) own_collider: Option<Box<v1::Collider>>,
    pub(crate) travel: Travel,
}

/// How an entity came to its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Travel {
    pub(crate) from: Option<Pose>,
    /// When it arrived, and how many ticks that took.
    pub(crate) tick: u64,
    pub(crate) ticks: u64,
}

/// A use that takes time, while it goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Task {
    /// The use.
    pub verb: String,
    /// What is being used.
    pub target: EntityId,
    /// The tick at which it takes effect.
    pub until: u64,
}

impl Entity {
    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// The name of its type.
    pub fn type_name(&self) -> &str {
        &self.entity_type.name
    }

    /// Whether its type is this one, or extends it.
    pub fn is_a(&self, type_name: &str) -> bool {
        self.type_name() == type_name || self.entity_type.extends.iter().any(|t| t == type_name)
    }

    /// Its parent, which may be out of sight. `None` for the root.
    pub fn parent(&self) -> Option<EntityId> {
        self.parent
    }

    /// Its position in its parent's frame. `None` where it has no place, as in an inventory. That of a
    /// walker is exact, and that of anything else within a millimetre until it stops.
    pub fn pos(&self) -> Option<Vec3> {
        self.pos
    }

    /// Its orientation in its parent's frame.
    pub fn orientation(&self) -> Quat {
        self.orientation
    }

    /// Its velocity in metres a second. While it is moving this is how far it went in the last tick,
    /// except for the character.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// One property: its own value, or else its type's default.
    pub fn prop(&self, name: &str) -> Option<&Value> {
        self.own_props.get(name).or_else(|| self.entity_type.props.get(name))
    }

    /// All its properties, the type's defaults included, in order of name.
    pub fn props(&self) -> impl Iterator<Item = (&str, &Value)> {
        let layers = self.entity_type.props.iter().chain(&self.own_props);
        let mut merged = BTreeMap::new();
        merged.extend(layers.map(|(name, value)| (name.as_str(), value)));
        merged.into_iter()
    }

    /// Its `name` property. Players choose these, so escape one before printing it.
    pub fn name(&self) -> Option<&str> {
        self.prop("name")?.as_str()
    }

    /// The item in a slot of its outfit.
    pub fn equipped(&self, slot: &str) -> Option<EntityId> {
        item_in_slot(self.prop("outfit")?, slot)
    }

    /// How many it stands for: its `amount` if it is a stack, or else 1.
    pub fn amount(&self) -> u64 {
        self.prop("amount").and_then(count).unwrap_or(1)
    }

    /// The timed use that it is busy with.
    pub fn task(&self) -> Option<Task> {
        let task = self.prop("task")?.as_map()?;
        Some(Task {
            verb: task.get("verb")?.as_str()?.to_owned(),
            target: EntityId(task.get("target")?.as_entity()?),
            until: count(task.get("until")?)?,
        })
    }

    /// The item in its hand.
    pub fn wielded(&self) -> Option<EntityId> {
        self.equipped(HAND)
    }

    pub(crate) fn pose(&self) -> Option<Pose> {
        Some(Pose { pos: self.pos?, orientation: self.orientation })
    }

    pub(crate) fn collider(&self) -> Option<&v1::collider::Kind> {
        self.own_collider.as_deref().or(self.entity_type.collider.as_ref())?.kind.as_ref()
    }
}

/// Entities are equal if they show the same, however each came to.
impl PartialEq for Entity {
    fn eq(&self, other: &Self) -> bool {
        let place = |it: &Self| (it.id, it.parent, it.pos, it.orientation, it.velocity);
        place(self) == place(other)
            && (&self.entity_type, &self.own_props) == (&other.entity_type, &other.own_props)
            && self.collider() == other.collider()
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.type_name().escape_debug(), self.id)?;
        self.name().map_or(Ok(()), |name| write!(f, " {name:?}"))
    }
}

pub(super) fn count(value: &Value) -> Option<u64> {
    value.as_i64()?.try_into().ok()
}
