//! What a base does to those that are planted on it or rest on it, when it moves, changes or goes.

use demesne_physics::math::{yaw_of, yaw_rotation};
use demesne_physics::quantise::round_position;
use demesne_physics::{DVec3, Posed, Vec3};

use super::seating::Seating;
use super::settling::Chores;
use super::{Pick, Stance, Wish};
use crate::props::Mode;
use crate::tree::Slot;
use crate::{Context, Entity, Error};

/// A free thing this near the top of a solid rests on it.
const RESTING_M: f32 = 0.04;
/// The least y of the normal of a surface that carries what rests on it.
const LEAST_UPWARDS: f32 = 0.5;

impl Context<'_> {
    pub(super) fn follow_base(
        &mut self,
        chores: &mut Chores,
        base: Slot,
        before: &Stance,
        after: Option<&Stance>,
    ) -> Result<(), Error> {
        let after = after.filter(|after| after.holder == before.holder);
        let riders = self.scenes.riders(self.at(base).id());
        for rider in riders.filter_map(|id| self.tree.slot_of(id)).collect::<Vec<_>>() {
            let wish = carried(self.at(rider), before, after);
            self.put(chores, rider, &self.tree.image(rider), wish)?;
        }

        let same_shape = after.is_some_and(|after| {
            after.profile.solid && after.profile.shape == before.profile.shape
        });
        if same_shape && after.is_some_and(|after| after.has_pose_of(before)) {
            return Ok(());
        }
        // Friction carries a body on a body that the step moves.
        let by_friction = chores.stepped == Some(base);
        for slot in self.resting_on(base, before) {
            let entity = self.at(slot);
            if *chores.carriers.entry(slot).or_insert(base) != base
                || by_friction && entity.profile().body.is_some()
            {
                continue;
            }
            let mut wish = carried(entity, before, after.filter(|it| it.profile.solid));
            if let (false, Some(pos), Some(scene)) = (
                same_shape || entity.profile().is_mobile(),
                &mut wish.pos,
                self.scenes.get(before.holder),
            ) {
                pos.y = Seating::new(entity, scene, *pos, wish.orientation).resting_height();
            }
            self.put(chores, slot, &self.tree.image(slot), wish)?;
            self.rouse(slot);
        }
        Ok(())
    }

    /// The free things that lie or stand on `base` as it was, in order of id.
    fn resting_on(&self, base: Slot, stance: &Stance) -> Vec<Slot> {
        let profile = &stance.profile;
        let Some(shape) =
            profile.shape.as_ref().filter(|_| profile.solid && profile.mover.is_none())
        else {
            return Vec::new();
        };
        let mut near = self.things_in(stance.holder, stance.bounds());
        near.retain(|&slot| {
            let (entity, lift) = (self.at(slot), Vec3::Y * RESTING_M);
            let (profile, pos) = (entity.profile(), entity.pos().unwrap_or_default() + lift);
            if slot == base || profile.mode != Mode::Free {
                return false;
            }
            let upwards = match &profile.mover {
                Some(_) if entity.velocity().y > 0.0 => None,
                Some(mover) => {
                    let down = DVec3::NEG_Y * f64::from(2.0 * RESTING_M);
                    let hit =
                        shape.sweep(stance.pos, stance.orientation, &mover.body.at(pos), down);
                    hit.map(|hit| hit.normal.y as f32)
                }
                None => {
                    let orientation = entity.orientation();
                    let lifted = Posed { shape: profile.shape.as_ref(), pos, orientation };
                    let impact = shape.cast(
                        stance.pos,
                        stance.orientation,
                        lifted,
                        Vec3::NEG_Y,
                        2.0 * RESTING_M,
                    );
                    impact.map(|impact| impact.normal.y)
                }
            };
            upwards.is_some_and(|y| y >= LEAST_UPWARDS)
        });
        near
    }
}

/// Where `entity` goes as its base goes from `before` to `after`.
fn carried(entity: Entity<'_>, before: &Stance, after: Option<&Stance>) -> Wish {
    let mut wish = Wish { carried: true, ..Wish::of(entity) };
    let (Some(after), Some(pos)) = (after, &mut wish.pos) else {
        return Wish { pick: if entity.is_afloat() { Pick::Keep } else { Pick::Anew }, ..wish };
    };
    let is_walker = entity.profile().mover.is_some();
    if after.profile.water && after.profile.bbox.is_none() {
        // An endless sea has a level, and no place.
    } else if after.orientation != before.orientation {
        let turn = after.orientation * before.orientation.inverse();
        *pos = after.pos + turn * (*pos - before.pos);
        let turn = if is_walker { yaw_rotation(yaw_of(turn)) } else { turn };
        wish.orientation = turn * wish.orientation;
    } else if is_walker {
        // The mover rounds each step, which would add up to a slow slide along the base.
        *pos += round_position(after.pos) - round_position(before.pos);
    } else {
        *pos += after.pos - before.pos;
    }
    if let Some(bounds) = entity.parent().and_then(Entity::bounds) {
        *pos = bounds.clamp(*pos);
    }
    wish
}
