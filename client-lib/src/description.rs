//! Entities as the server describes them on request.

use demesne_protocol::v1;
use glam::{Quat, Vec3};

use crate::{EntityId, Props, Value, wire};

/// An entity at the moment the server was asked about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Its id.
    pub id: EntityId,
    /// The name of its type.
    pub type_name: String,
    /// `None` for the root.
    pub parent: Option<EntityId>,
    /// In its parent's frame. `None` where it has no place, as in an inventory.
    pub pos: Option<Vec3>,
    /// In its parent's frame.
    pub orientation: Quat,
    /// In metres a second.
    pub velocity: Vec3,
    /// All that the asker may read, the type's defaults included. Empty in a [`View`].
    pub props: Props,
}

/// All that a character sees, by the server's own account.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The tick whose end this shows.
    pub tick: u64,
    /// In order of id, without properties.
    pub entities: Vec<Description>,
}

impl Description {
    /// One property, if the entity has it.
    pub fn prop(&self, name: &str) -> Option<&Value> {
        self.props.get(name)
    }

    /// The item in a slot of its outfit. [`HAND`](crate::HAND) holds the wielded one.
    pub fn equipped(&self, slot: &str) -> Option<EntityId> {
        item_in_slot(self.prop("outfit")?, slot)
    }
}

impl From<v1::Entity> for Description {
    fn from(entity: v1::Entity) -> Self {
        Self {
            id: EntityId(entity.id),
            type_name: entity.r#type,
            parent: entity.parent.map(EntityId),
            pos: entity.pos.map(wire::read_vec3),
            orientation: wire::read_orientation(entity.orientation),
            velocity: wire::read_vec3_or_zero(entity.velocity),
            props: entity.props,
        }
    }
}

pub(crate) fn item_in_slot(outfit: &Value, slot: &str) -> Option<EntityId> {
    outfit.as_map()?.get(slot)?.as_entity().map(EntityId)
}
