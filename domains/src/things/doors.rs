//! The uses `enter` and `exit`, by which an actor takes itself between physical domains.

use demesne_physics::math::{yaw_of, yaw_rotation};
use demesne_physics::{Quat, Vec3};

use crate::domain::physical::reach;
use crate::{Code, Context, Destination, Entity, EntityId, Error, Op, Value};

/// How far in front of its holder's bbox the way out of a domain leads, by default.
const DOORSTEP_M: f32 = 1.0;

impl Entity<'_> {
    pub(super) fn entrance(self) -> Option<Vec3> {
        Some(self.bounds()?.clamp(self.prop("entrance")?.as_vec3()?))
    }

    /// Where `walker` comes out, if it is near enough to the entrance.
    pub(super) fn way_out(self, walker: Self) -> Result<Destination, Error> {
        let outside = self.parent().and_then(|outer| Some((outer.id(), outer.bounds()?)));
        let (Some((outer, bounds)), Some(origin), Some(entrance), Some(pos)) =
            (outside, self.pos(), self.entrance(), walker.pos())
        else {
            return Err(Error::conflict(format!(
                "there is nowhere to go outside entity {}",
                self.id()
            )));
        };
        if pos.distance(entrance) > reach(walker) {
            let numbers =
                format!("{:.2} m, with a reach of {} m", pos.distance(entrance), reach(walker));
            return Err(Error::new(
                Code::OutOfReach,
                format!("the way out is too far ({numbers})"),
            ));
        }
        let front = self.bbox().unwrap_or_default();
        let doorstep = Vec3::new(front.centre().x, front.min.y, front.min.z - DOORSTEP_M);
        let exit = self.prop("exit").and_then(Value::as_vec3).unwrap_or(doorstep);
        let pos = bounds.clamp(origin + self.orientation() * exit);
        let facing = upright(self.orientation() * walker.orientation());
        Ok(Destination::from(outer).at(pos).facing(facing))
    }
}

impl Context<'_> {
    pub(super) fn enter(&mut self, actor: EntityId, id: EntityId) -> Result<(), Error> {
        let (walker, holder) = (self.entity(actor)?, self.entity(id)?);
        if let Some(passage) = holder.passage_for(walker) {
            return self.apply(Op::travel(actor, passage).by(actor)).map(drop);
        }
        let entrance = holder.entrance().filter(|_| holder.parent() == walker.parent());
        let entrance = entrance.ok_or_else(|| {
            Error::conflict(format!("entity {id} can be entered only from the domain it stands in"))
        })?;
        let facing = holder.orientation().inverse() * walker.orientation();
        self.pass(actor, Destination::from(id).at(entrance).facing(upright(facing)))
    }

    pub(super) fn exit(&mut self, actor: EntityId, id: EntityId) -> Result<(), Error> {
        self.pass(actor, self.entity(id)?.way_out(self.entity(actor)?)?)
    }

    /// Goes by an op, so that rulesets may bar the way.
    fn pass(&mut self, actor: EntityId, to: Destination) -> Result<(), Error> {
        self.apply(Op::move_to(actor, to).by(actor)).map(drop)
    }
}

fn upright(orientation: Quat) -> Quat {
    yaw_rotation(yaw_of(orientation))
}
