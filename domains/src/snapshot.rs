//! An entity as it was at one moment.

use std::borrow::Cow;
use std::sync::Arc;

use demesne_physics::{Quat, Vec3};

use crate::props::{Outside, Props, fields, known};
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
    pub(crate) shown: Props,
    pub(crate) outside: Outside,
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

    /// The properties in which it differs from its type and that `reader` may see, in order of name
    /// and with modifiers applied.
    pub fn own_props(&self, reader: Clearance) -> impl Iterator<Item = (&str, &Value)> {
        let all = self.shown.iter().map(|(name, value)| (&**name, value));
        all.filter(move |(name, _)| Clearance::needed_for(name) <= reader)
    }

    /// All its properties that `reader` may see, with its type's defaults and `propel`. An admin also
    /// gets the entry `own` of `transforms`, and the unmodified numbers in `__base`.
    pub fn props(&self, reader: Clearance) -> impl Iterator<Item = (&str, Cow<'_, Value>)> {
        let inherited = self.entity_type.props().filter(move |&(name, _)| {
            !known::is_motion(name)
                && Clearance::needed_for(name) <= reader
                && self.shown.get(name).is_none()
        });
        let is_admin = reader == Clearance::Admin;
        let propel = Some(self.motion.gait.propel).filter(|&propel| propel != Vec3::ZERO);
        let bases = is_admin.then(|| self.bases()).flatten();
        (self.own_props(reader).chain(inherited))
            .map(move |(name, value)| match name {
                known::TRANSFORMS if is_admin => (name, Cow::Owned(self.with_own(value))),
                _ => (name, Cow::Borrowed(value)),
            })
            .chain(propel.map(|propel| (known::PROPEL, Cow::Owned(propel.into()))))
            .chain(bases.map(|bases| (known::BASE, Cow::Owned(bases))))
    }

    fn with_own(&self, transforms: &Value) -> Value {
        let active =
            self.props.get(known::ACTIVE_ROTATION).and_then(|it| fields::rotation(it).ok());
        let unplanted = self.orientation() * active.unwrap_or_default().inverse();
        self.outside.show(transforms, self.pos(), unplanted)
    }

    fn bases(&self) -> Option<Value> {
        let modified = self.shown.changed_since(&self.props);
        let base =
            |name: &str| self.props.get(name).or_else(|| self.entity_type.prop(name)).cloned();
        let bases = modified.iter().map(|name| (&**name, base(name).unwrap_or_default()));
        (!modified.is_empty()).then(|| Value::map(bases))
    }
}
