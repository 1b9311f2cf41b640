//! An entity as it was at one moment.

use std::borrow::Cow;
use std::sync::Arc;

use demesne_physics::{Quat, Vec3};

use crate::props::{Props, known};
use crate::tree::Motion;
use crate::{Clearance, EntityId, EntityType, Value};

/// A copy of an entity that shares its properties with the world, so that it is cheap to take on
/// the tick thread and can be encoded elsewhere.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) id: EntityId,
    pub(crate) entity_type: Arc<EntityType>,
    pub(crate) parent: Option<EntityId>,
    pub(crate) props: Props,
    pub(crate) motion: Motion,
}

impl Snapshot {
    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its type.
    pub fn entity_type(&self) -> &EntityType {
        &self.entity_type
    }

    /// Its parent. Only the root has none.
    pub fn parent(&self) -> Option<EntityId> {
        self.parent
    }

    /// Its position in its parent's frame, if it has one.
    pub fn pos(&self) -> Option<Vec3> {
        self.motion.pos
    }

    /// Its orientation in its parent's frame.
    pub fn orientation(&self) -> Quat {
        self.motion.orientation
    }

    /// Its velocity.
    pub fn velocity(&self) -> Vec3 {
        self.motion.gait.velocity
    }

    /// The properties in which it differs from its type and that `reader` may see, in order of name.
    pub fn own_props(&self, reader: Clearance) -> impl Iterator<Item = (&str, &Value)> {
        let all = self.props.iter().map(|(name, value)| (&**name, value));
        all.filter(move |(name, _)| Clearance::needed_for(name) <= reader)
    }

    /// All its properties that `reader` may see, with its type's defaults and `propel`.
    pub fn props(&self, reader: Clearance) -> impl Iterator<Item = (&str, Cow<'_, Value>)> {
        let inherited = self.entity_type.props().filter(move |&(name, _)| {
            name != known::PROPEL
                && Clearance::needed_for(name) <= reader
                && self.props.get(name).is_none()
        });
        let propel = Some(self.motion.gait.propel).filter(|&propel| propel != Vec3::ZERO);
        (self.own_props(reader).chain(inherited))
            .map(|(name, value)| (name, Cow::Borrowed(value)))
            .chain(propel.map(|propel| (known::PROPEL, Cow::Owned(propel.into()))))
    }
}
