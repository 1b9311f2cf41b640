//! The arguments of the admin calls that have optional parts.

use demesne_protocol::v1;
use glam::{Quat, Vec3};

use crate::{EntityId, Props, Value, wire};

/// An entity to [create](super::Admin::create).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct NewEntity {
    /// The name of its type.
    pub type_name: String,
    /// `None` means the root.
    pub parent: Option<EntityId>,
    /// In its parent's frame.
    pub pos: Option<Vec3>,
    /// In its parent's frame.
    pub orientation: Option<Quat>,
    /// A merge patch on the type's defaults.
    pub props: Props,
}

impl NewEntity {
    /// An entity of this type, in the root.
    pub fn of(type_name: &str) -> Self {
        Self { type_name: type_name.to_owned(), ..Self::default() }
    }

    /// Sets its parent.
    pub fn inside(self, parent: EntityId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Sets its position.
    pub fn at(self, pos: Vec3) -> Self {
        Self { pos: Some(pos), ..self }
    }

    /// Sets its orientation.
    pub fn facing(self, orientation: Quat) -> Self {
        Self { orientation: Some(orientation), ..self }
    }

    /// Sets one property.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.props.insert(name.to_owned(), value.into());
        self
    }

    pub(super) fn into_request(self) -> v1::CreateRequest {
        v1::CreateRequest {
            r#type: self.type_name,
            parent: self.parent.map(|id| id.0),
            pos: self.pos.map(wire::write_vec3),
            orientation: self.orientation.map(wire::write_quat),
            props: self.props,
        }
    }
}

/// Where to [move](super::Admin::move_entity) an entity. What is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Destination {
    /// The new parent.
    pub parent: Option<EntityId>,
    /// In the parent's frame.
    pub pos: Option<Vec3>,
    /// In the parent's frame.
    pub orientation: Option<Quat>,
    /// How many to split off a stack and move. `None` moves all.
    pub amount: Option<u64>,
}

impl Destination {
    /// Sets the new parent.
    pub fn inside(self, parent: EntityId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Sets the new position.
    pub fn at(self, pos: Vec3) -> Self {
        Self { pos: Some(pos), ..self }
    }

    /// Sets the new orientation.
    pub fn facing(self, orientation: Quat) -> Self {
        Self { orientation: Some(orientation), ..self }
    }

    /// Moves only so many of a stack.
    pub fn taking(self, amount: u64) -> Self {
        Self { amount: Some(amount), ..self }
    }

    pub(super) fn into_request(self, id: EntityId) -> v1::MoveRequest {
        v1::MoveRequest {
            id: id.0,
            to: self.parent.map(|id| id.0),
            pos: self.pos.map(wire::write_vec3),
            orientation: self.orientation.map(wire::write_quat),
            amount: self.amount,
        }
    }
}

/// Which entities to [find](super::Admin::find): those that pass every part. The default is all.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Filter {
    /// This type, or one that extends it.
    pub type_name: Option<String>,
    /// Direct children of this entity.
    pub parent: Option<EntityId>,
    /// Origins within so many metres of a point, among the children of `parent` or of the root.
    pub near: Option<(Vec3, f32)>,
    /// Its id, or a part of its name or of its type's, in any letter case.
    pub text: Option<String>,
    /// Only those with a higher id.
    pub after: Option<EntityId>,
}

impl Filter {
    /// Keeps entities of this type, or of one that extends it.
    pub fn of_type(self, type_name: &str) -> Self {
        Self { type_name: Some(type_name.to_owned()), ..self }
    }

    /// Keeps the direct children of this entity.
    pub fn inside(self, parent: EntityId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Keeps entities whose origin is `within` metres of a point.
    pub fn near(self, point: Vec3, within: f32) -> Self {
        Self { near: Some((point, within)), ..self }
    }

    pub(super) fn into_request(self) -> v1::FindRequest {
        v1::FindRequest {
            r#type: self.type_name,
            parent: self.parent.map(|id| id.0),
            near: self.near.map(|(point, _)| wire::write_vec3(point)),
            within: self.near.map_or(0.0, |(_, within)| within),
            page: 0,
            text: self.text.unwrap_or_default(),
            after: self.after.map_or(0, |id| id.0),
            limit: None,
        }
    }
}
