//! `transforms`: what others add to an entity's own pose.
//!
//! Only the final pose and the other entries are stored. The entry `own` is what is left when they
//! are taken off, so an entity that has nothing else pays nothing.

use demesne_physics::{Quat, Vec3};

use super::fields::{self, Fields};
use super::known::TRANSFORMS;
use crate::op::unit;
use crate::{Error, Patch, Value};

const OWN: &str = "own";

/// The stored entries together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Outside {
    pub(crate) translate: Vec3,
    pub(crate) rotate: Quat,
}

/// What a patch wrote to the entry `own`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Own {
    pub(crate) translate: Option<Vec3>,
    pub(crate) rotate: Option<Quat>,
}

impl Outside {
    /// Adds up the entries of an entity whose bbox has this `size`.
    pub(super) fn of(transforms: &Value, size: Vec3) -> Result<Self, Error> {
        let mut sum = Self::default();
        fields::each_entry(transforms, |_, entry| {
            let entry = Fields::of(entry, &["translate", "translate-scaled", "rotate"])?;
            sum.translate += entry.read("translate", fields::point)?.unwrap_or_default()
                + entry.read("translate-scaled", fields::point)?.unwrap_or_default() * size;
            if let Some(rotate) = entry.read("rotate", fields::rotation)? {
                sum.rotate = unit(sum.rotate * rotate);
            }
            Ok(())
        })?;
        Ok(sum)
    }

    /// `transforms` with the entry `own` that gives this final pose.
    pub(crate) fn show(&self, transforms: &Value, pos: Option<Vec3>, orientation: Quat) -> Value {
        let mut own =
            Patch::from([("rotate".into(), (orientation * self.rotate.inverse()).into())]);
        own.extend(pos.map(|pos| ("translate".into(), (pos - self.translate).into())));
        let patch = Value::Map([(OWN.into(), own.into())].into());
        patch.merged_over(Some(transforms)).unwrap_or_default()
    }
}

impl Own {
    /// Takes the own pose out of `patch`: writing it is a move.
    pub(crate) fn take_from(patch: &mut Patch) -> Result<Self, Error> {
        let Some(Value::Map(entries)) = patch.get_mut(TRANSFORMS) else {
            return Ok(Self::default());
        };
        let Some(Value::Map(own)) = entries.get_mut(OWN) else { return Ok(Self::default()) };
        let mut take = |key| {
            let mut taken = own.extract_if(.., |written, _| fields::is_key(written, key));
            taken.next().map(|(_, value)| value).filter(|value| *value != Value::Null)
        };
        let named = |error| fields::under(OWN, error).about_property(TRANSFORMS);
        let translate = take("translate").as_ref().map(fields::point).transpose().map_err(named)?;
        let rotate = take("rotate").as_ref().map(fields::rotation).transpose().map_err(named)?;
        if own.is_empty() {
            entries.remove(OWN);
        }
        if entries.is_empty() {
            patch.remove(TRANSFORMS);
        }
        Ok(Self { translate, rotate })
    }
}
