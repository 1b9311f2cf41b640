//! `propel`, `velocity` and `spin`: the properties that are written to an entity's motion.

use demesne_physics::{Vec3, quantise};

use crate::props::known::{self, PROPEL, SPIN, VELOCITY};
use crate::tree::Slot;
use crate::{Context, Error, Patch, Rules, Value};

pub(super) struct Impetus {
    propel: Option<Vec3>,
    velocity: Option<Vec3>,
    spin: Option<Vec3>,
}

impl Impetus {
    /// Takes the three out of `patch`. Removing one sets it to zero.
    pub(super) fn take_from(patch: &mut Patch, rules: &Rules) -> Result<Self, Error> {
        let mut take = |name| match patch.remove(name) {
            None => Ok(None),
            Some(Value::Null) => Ok(Some(Vec3::ZERO)),
            Some(value) => known::check(&rules.catalogue, name, value).map(|it| it.as_vec3()),
        };
        Ok(Self { propel: take(PROPEL)?, velocity: take(VELOCITY)?, spin: take(SPIN)? })
    }
}

impl Context<'_> {
    /// Gives a new entity its impetus, or else its type's as far as it can move.
    pub(super) fn launch(&mut self, slot: Slot, impetus: Impetus) -> Result<(), Error> {
        let entity = self.at(slot);
        let default = |name| entity.entity_type().prop(name).and_then(Value::as_vec3);
        let (is_mobile, is_body) = (entity.profile().is_mobile(), entity.profile().body.is_some());
        let impetus = Impetus {
            propel: impetus.propel.or(default(PROPEL)),
            velocity: impetus
                .velocity
                .or(default(VELOCITY).filter(|_| is_mobile && entity.is_placed())),
            spin: impetus.spin.or(default(SPIN).filter(|_| is_body && entity.is_placed())),
        };
        self.impel(slot, impetus)
    }

    pub(super) fn impel(&mut self, slot: Slot, impetus: Impetus) -> Result<(), Error> {
        let entity = self.at(slot);
        let (profile, mut motion) = (entity.profile(), *entity.motion());
        let (is_mobile, is_body) = (profile.is_mobile(), profile.body.is_some());
        for (name, speed, can, needs) in [
            (VELOCITY, impetus.velocity, is_mobile, "a walker, a rigid body or a projectile"),
            (SPIN, impetus.spin, is_body, "a rigid body"),
        ] {
            if speed.is_some_and(|speed| speed != Vec3::ZERO) && !(can && entity.is_placed()) {
                let message = format!("entity {} is not {needs} in a physical domain", entity.id());
                return Err(Error::conflict(message).about_property(name));
            }
        }
        let gait = &mut motion.gait;
        gait.propel = impetus.propel.map_or(gait.propel, quantise::round_propel);
        gait.spin = impetus.spin.unwrap_or(gait.spin);
        gait.velocity = match impetus.velocity {
            Some(velocity) if profile.mover.is_some() => quantise::round_velocity(velocity),
            velocity => velocity.unwrap_or(gait.velocity),
        };
        gait.grounded &= !is_body || impetus.velocity.or(impetus.spin).is_none();
        if motion != *entity.motion() {
            self.touch(slot);
            self.state.tree.set_motion(slot, motion);
        }
        Ok(())
    }
}
