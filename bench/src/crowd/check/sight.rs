//! Follows one walker through a run: what it sees, what it is told, and who is told of it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use demesne_domains::{EntityId, TickOutput, Vec3};

use super::Placed;
use super::oracle::Oracle;
use crate::crowd::scene::KEEP_SIGHT_M;
use crate::crowd::stage::Stage;

/// How far a walker goes before every box is measured again. Until then, only those that it could
/// have come in sight of are.
const ROAM_M: f32 = 16.0;

pub(super) struct Sample<'s> {
    walker: usize,
    id: EntityId,
    feet: Vec3,
    statics: &'s [Placed],
    near_statics: Vec<Placed>,
    /// Where the walker was when `near_statics` were picked.
    anchor: Option<Vec3>,
    view: Oracle,
    audience: Oracle,
    /// The view that a client would have, from the sightings alone.
    told: BTreeSet<EntityId>,
}

impl<'s> Sample<'s> {
    /// Checks the first view of the `walker`th walker.
    pub(super) fn start(
        stage: &Stage,
        statics: &'s [Placed],
        feet: &[Vec3],
        walker: usize,
    ) -> Result<Self> {
        let id = stage.walkers[walker];
        let mut sample = Self {
            walker,
            id,
            feet: feet[walker],
            statics,
            near_statics: Vec::new(),
            anchor: None,
            view: Oracle::default(),
            audience: Oracle::default(),
            told: stage.world.entity(id)?.view().into_iter().collect(),
        };
        sample.check_tick(stage, feet, &TickOutput::default())?;
        Ok(sample)
    }

    pub(super) fn check_tick(
        &mut self,
        stage: &Stage,
        feet: &[Vec3],
        output: &TickOutput,
    ) -> Result<()> {
        let id = self.id;
        let has_moved = std::mem::replace(&mut self.feet, feet[self.walker]) != self.feet;
        let walkers = || stage.walkers.iter().copied().zip(feet.iter().copied());
        let entity = stage.world.entity(id)?;
        let view = entity.view();

        self.pick_near_statics();
        // The holder of its domain is seen from anywhere, as if it were at the walker's feet.
        let holder = (stage.world.root().id(), self.feet);
        let targets = [holder].into_iter().chain(self.near_statics.iter().copied());
        (self.view.check(self.feet, targets.chain(walkers()), &view))
            .with_context(|| format!("the view of walker {id} is wrong"))?;
        self.check_sightings(output, &view)
            .with_context(|| format!("the sightings of walker {id} are wrong"))?;

        let sent = self.audience_in(output);
        ensure!(sent.is_some() || !has_moved, "walker {id} moved, but the output does not say so");
        let audience = sent.map_or_else(|| entity.seen_by(), <[_]>::to_vec);
        (self.audience.check(self.feet, walkers(), &audience))
            .with_context(|| format!("the audience of walker {id} is wrong"))
    }

    fn pick_near_statics(&mut self) {
        if self.anchor.is_none_or(|anchor| anchor.distance(self.feet) > ROAM_M) {
            let is_near = |(_, base): &Placed| {
                base.distance_squared(self.feet) <= (KEEP_SIGHT_M + ROAM_M + 1.0).powi(2)
            };
            self.near_statics = self.statics.iter().copied().filter(is_near).collect();
            self.anchor = Some(self.feet);
        }
    }

    fn check_sightings(&mut self, output: &TickOutput, view: &[EntityId]) -> Result<()> {
        for sighting in output.sightings.iter().filter(|sighting| sighting.observer == self.id) {
            let entity = sighting.entity;
            if sighting.appeared {
                ensure!(self.told.insert(entity), "entity {entity} appeared while in view");
            } else {
                ensure!(self.told.remove(&entity), "entity {entity} disappeared while out of view");
            }
        }
        ensure!(self.told.iter().eq(view), "they do not add up to its view");
        Ok(())
    }

    fn audience_in<'o>(&self, output: &'o TickOutput) -> Option<&'o [EntityId]> {
        let moved = output.moved.iter().find(|moved| moved.entity == self.id);
        moved.map(|moved| output.moved_audience(moved)).or_else(|| {
            let update = output.updates.iter().find(|update| update.entity == self.id)?;
            Some(output.update_audience(update))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assert_fails;
    use crate::crowd::check::{statics, walker_feet};
    use crate::crowd::tests::tiny_scene;

    /// Follows the first walker for a second, with `spoil` between the world and the check.
    fn follow(spoil: impl Fn(&mut TickOutput, &mut [Vec3])) -> Result<()> {
        let scene = tiny_scene();
        let mut stage = Stage::build(&scene)?;
        let statics = statics(&stage);
        let mut sample = Sample::start(&stage, &statics, &walker_feet(&stage)?, 0)?;
        (0..30).try_for_each(|tick| {
            let mut output = stage.world.step(stage.inputs(&scene, tick));
            let mut feet = walker_feet(&stage)?;
            spoil(&mut output, &mut feet);
            sample.check_tick(&stage, &feet, &output)
        })
    }

    #[test]
    fn a_view_from_the_wrong_place_fails() {
        follow(|_, _| {}).unwrap();
        assert_fails(follow(|_, feet| feet[0].x += 5.0), "the view of walker");
    }

    #[test]
    fn lost_or_repeated_sightings_fail() {
        assert_fails(follow(|output, _| output.sightings.clear()), "do not add up");
        assert_fails(follow(|output, _| output.sightings.extend_from_within(..)), "appeared while");
    }

    #[test]
    fn a_move_that_is_not_sent_fails() {
        assert_fails(follow(|output, _| output.moved.clear()), "the output does not say so");
    }

    #[test]
    fn a_move_sent_to_the_audience_of_another_walker_fails() {
        let swap = |output: &mut TickOutput, _: &mut [Vec3]| {
            let ids: Vec<_> = output.moved.iter().map(|moved| moved.entity).collect();
            output.moved.iter_mut().rev().zip(ids).for_each(|(moved, id)| moved.entity = id);
        };
        assert_fails(follow(swap), "the audience of walker");
    }
}
