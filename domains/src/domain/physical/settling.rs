//! Puts an entity in its place, and then all else that its coming, going or changing disturbs.

use std::collections::{BTreeMap, VecDeque};

use demesne_physics::{Aabb, Quat, Vec3};

use super::scenes::Reshaping;
use super::seating::{FOOTING_M, seat};
use super::{Pick, Stance};
use crate::context::Undo;
use crate::op::unit;
use crate::props::{Mode, fields, known};
use crate::tree::{Image, Motion, Slot};
use crate::{Context, Entity, EntityId, Error, Reshaped, Value};

/// How far below where it stood a thing may reach, and still be looked at when that place changes.
const SURROUNDINGS_M: f32 = 0.1;

/// Where an entity would like to be.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub(crate) pos: Option<Vec3>,
    /// With the rotation that is active now.
    pub(crate) orientation: Quat,
    pub(crate) pick: Pick,
    /// It keeps its speed and footing.
    pub(crate) carried: bool,
}

impl Wish {
    /// To stay where it is.
    pub(crate) fn of(entity: Entity<'_>) -> Self {
        let (pos, orientation) = (entity.pos(), entity.orientation());
        Self { pos, orientation, pick: Pick::Keep, carried: false }
    }
}

/// What is left to do after one write. It is a queue, so that no tower is too tall for the stack.
#[derive(Default)]
pub(super) struct Chores {
    waiting: VecDeque<Chore>,
    /// The base of each thing that has been carried for resting on one, so that none goes twice.
    pub(super) carriers: BTreeMap<Slot, Slot>,
    /// The entity that the step has moved, if no write did.
    pub(super) stepped: Option<Slot>,
}

enum Chore {
    Changed { slot: Slot, before: Option<Stance>, after: Option<Stance> },
    Reshaped(Reshaping),
}

impl Context<'_> {
    /// Puts an entity as near to `wish` as its parent and its mode allow. `before` is how it was
    /// before the write that calls for this.
    pub(crate) fn settle(&mut self, slot: Slot, before: &Image, wish: Wish) -> Result<(), Error> {
        let mut chores = Chores::default();
        self.put(&mut chores, slot, before, wish)?;
        self.finish(chores, slot)
    }

    /// Lets an entity follow a change in what is around it.
    pub(crate) fn resettle(&mut self, slot: Slot) -> Result<(), Error> {
        self.settle(slot, &self.tree.image(slot), Wish::of(self.at(slot)))
    }

    /// Seats an entity of a save again, if the ground or the types have changed under it.
    pub(crate) fn resettle_if_amiss(&mut self, slot: Slot) -> Result<(), Error> {
        let entity = self.at(slot);
        let seat = seat(entity, entity.pos(), entity.orientation(), Pick::Keep)?;
        let is_seated = match (seat.pos, entity.pos()) {
            (Some(a), Some(b)) if seat.support.flatten().is_some() => a.distance(b) < 1e-3,
            (a, b) => a == b,
        };
        let rotation = entity.profile().planted_rotation.filter(|_| seat.support.is_some());
        if is_seated
            && rotation.unwrap_or_default() == active_rotation(entity)
            && seat.support.is_none_or(|it| it == entity.planted_on())
            && seat.support.is_some()
                == (entity.profile().mode == Mode::Planted && entity.is_placed())
        {
            return self.sense(slot);
        }
        self.resettle(slot)
    }

    /// Follows a change that needs no seating: the entity's end, or, if `stepped`, its plain motion.
    pub(crate) fn spread(
        &mut self,
        slot: Slot,
        before: Option<Stance>,
        stepped: bool,
    ) -> Result<(), Error> {
        let mut chores = Chores { stepped: stepped.then_some(slot), ..Chores::default() };
        self.reindex(&mut chores, slot, before);
        self.finish(chores, slot)
    }

    pub(super) fn put(
        &mut self,
        chores: &mut Chores,
        slot: Slot,
        before: &Image,
        wish: Wish,
    ) -> Result<(), Error> {
        let entity = self.at(slot);
        let seat = seat(entity, wish.pos, wish.orientation, wish.pick)?;
        let (mut marks, mut orientation) = (Vec::new(), wish.orientation);
        if !entity.is_inert() {
            if seat.afloat != entity.is_afloat() {
                let is_free = entity.entity_type().profile.mode == Mode::Free;
                let mode = if seat.afloat { Some("planted") } else { (!is_free).then_some("free") };
                marks.push((known::MODE, mode.map(Value::from)));
                marks.push((known::AFLOAT, seat.afloat.then_some(true.into())));
            }
            // A support may be named before the entity is planted.
            let waits = before.profile.mode != Mode::Planted && wish.pick != Pick::Anew;
            let support = seat.support.unwrap_or(entity.planted_on().filter(|_| waits));
            if support != entity.planted_on() {
                marks.push((known::PLANTED_ON, support.map(Value::from)));
            }
            let rotation = entity.profile().planted_rotation.filter(|_| seat.support.is_some());
            let (active, wanted) = (active_rotation(entity), rotation.unwrap_or_default());
            if active != wanted {
                orientation = orientation * active.inverse() * wanted;
                marks.push((known::ACTIVE_ROTATION, Some(wanted.into())));
            }
        }
        self.mark(slot, marks)?;

        let (entity, old) = (self.at(slot), *self.tree.motion(slot));
        let (profile, orientation) = (entity.profile(), unit(orientation));
        let stays =
            seat.pos == old.pos && (profile.body.is_none() || orientation == old.orientation);
        let keeps_gait = profile.is_mobile() && entity.is_placed() && (stays || wish.carried);
        let mut gait = if keeps_gait { old.gait } else { old.gait.stilled() };
        let is_altered = !std::ptr::eq(profile, &*before.profile);
        gait.grounded &= profile.mover.is_some() || stays && !is_altered;
        let motion = Motion { pos: seat.pos, orientation, gait };
        if motion != old {
            self.touch(slot);
            self.state.tree.set_motion(slot, motion);
            self.unsettle(slot);
        }
        let entity = self.at(slot);
        if (motion.pos, motion.orientation) != (before.motion.pos, before.motion.orientation)
            || entity.node().parent != before.parent
            || !std::ptr::eq(entity.profile(), &*before.profile)
            || entity.stored().get(known::PLANTED_ON) != before.props.get(known::PLANTED_ON)
        {
            self.reindex(chores, slot, Stance::then(&self.tree, before));
        }
        self.sense(slot)
    }

    fn reindex(&mut self, chores: &mut Chores, slot: Slot, before: Option<Stance>) {
        for reshaping in self.state.scenes.sync(&self.state.tree, slot) {
            let holder = self.at(reshaping.holder).id();
            self.log.undo.push(Undo::Reshaped(Reshaped { holder, region: reshaping.region }));
            chores.waiting.push_back(Chore::Reshaped(reshaping));
        }
        let after = Stance::now(&self.tree, slot);
        if before.is_some()
            || after.as_ref().is_some_and(|it| it.profile.water || it.profile.trigger)
        {
            chores.waiting.push_front(Chore::Changed { slot, before, after });
        }
    }

    fn finish(&mut self, mut chores: Chores, first: Slot) -> Result<(), Error> {
        if chores.waiting.is_empty() {
            return Ok(());
        }
        chores.carriers.insert(first, first);
        for _ in 0..16 * self.tree.len() {
            match chores.waiting.pop_front() {
                None => return Ok(()),
                Some(Chore::Reshaped(reshaping)) => self.follow_ground(&mut chores, reshaping)?,
                Some(Chore::Changed { slot, before, after }) => {
                    let (before, after) = (before.as_ref(), after.as_ref());
                    if let Some(before) = before {
                        self.follow_base(&mut chores, slot, before, after)?;
                    }
                    self.follow_volume(&mut chores, slot, before, after)?;
                }
            }
        }
        Err(Error::conflict("the things that this moves would move each other for ever"))
    }

    /// Those in and around water or a trigger notice that it has changed.
    fn follow_volume(
        &mut self,
        chores: &mut Chores,
        slot: Slot,
        before: Option<&Stance>,
        after: Option<&Stance>,
    ) -> Result<(), Error> {
        for (holder, region) in Stance::flooding(before, after) {
            for other in self.things_in(holder, region).into_iter().filter(|&it| it != slot) {
                self.put(chores, other, &self.tree.image(other), Wish::of(self.at(other)))?;
                self.rouse(other);
            }
        }
        for trigger in before.into_iter().chain(after).filter(|it| it.profile.trigger) {
            let near = self.things_in(trigger.holder, trigger.posed().bounds());
            near.into_iter().try_for_each(|other| self.sense(other))?;
        }
        Ok(())
    }

    /// What stood on ground that has changed stands on the new ground.
    fn follow_ground(&mut self, chores: &mut Chores, reshaping: Reshaping) -> Result<(), Error> {
        let Reshaping { holder, region, before } = reshaping;
        for slot in self.things_in(holder, region) {
            let (entity, mut wish) = (self.at(slot), Wish::of(self.at(slot)));
            if let (Mode::Free, Some(pos), Some(scene)) =
                (entity.profile().mode, &mut wish.pos, self.scenes.get(holder))
            {
                let old = before.height(pos.x, pos.z);
                let bottom = pos.y + entity.bbox().map_or(0.0, |bbox| bbox.min.y.min(0.0));
                if bottom <= old + FOOTING_M {
                    pos.y += scene.ground().height(pos.x, pos.z) - old;
                }
            }
            self.put(chores, slot, &self.tree.image(slot), wish)?;
            self.rouse(slot);
        }
        Ok(())
    }

    /// Marks a rigid body as awake. The save must know, or a crash would leave it asleep in the air.
    pub(super) fn rouse(&mut self, slot: Slot) {
        let mut motion = *self.tree.motion(slot);
        if self.at(slot).profile().body.is_some() && std::mem::take(&mut motion.gait.grounded) {
            self.touch(slot);
            self.state.tree.set_motion(slot, motion);
        }
    }

    /// All in the domain of `holder` that may meet `region`, in order of id.
    pub(super) fn things_in(&self, holder: Slot, region: Aabb) -> Vec<Slot> {
        let ids = self.scenes.get(holder).map(|it| it.ids_in(region.grown(SURROUNDINGS_M)));
        ids.into_iter().flatten().filter_map(|id| self.tree.slot_of(EntityId(id))).collect()
    }
}

pub(crate) fn active_rotation(entity: Entity<'_>) -> Quat {
    let stored = entity.stored().get(known::ACTIVE_ROTATION);
    stored.and_then(|rotation| fields::rotation(rotation).ok()).unwrap_or_default()
}
