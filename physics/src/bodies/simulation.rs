//! The awake bodies, and rapier with what is near them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::awake::Awake;
use super::body::{Body, BodyState};
use super::census::Census;
use super::crossing;
use super::parting::Parting;
use super::roster::Roster;
use super::shapes::Shapes;
use super::shove::Push;
use super::stage::Stage;
use super::statics::Riders;
use super::walkers::Bystander;
use crate::{Aabb, Scene};

/// Every body surveys at least this often, in steps. What no survey has wanted for longer is
/// dropped, all at once because each drop makes rapier refit its tree.
const SURVEY_PERIOD: u64 = 64;
/// With more changes than this in a step, it is quicker for every body to survey than to ask which.
const MAX_CHANGES: usize = 128;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Simulation {
    awake: BTreeMap<u64, Awake>,
    stage: Stage,
    parting: Parting,
    /// Where a survey would now find something else.
    changes: Vec<Aabb>,
}

impl Simulation {
    pub(super) fn is_empty(&self) -> bool {
        self.awake.is_empty()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = u64> {
        self.awake.keys().copied()
    }

    pub(super) fn body(&self, id: u64) -> Option<&Body> {
        self.awake.get(&id).map(|awake| &awake.body)
    }

    /// Gives the awake body `id` the state of `body`, keeping its contacts, if nothing else differs.
    pub(super) fn update(&mut self, id: u64, body: &Body) -> bool {
        let Some(awake) = self.awake.get_mut(&id) else { return false };
        let alike = !body.state.asleep
            && awake.body.settings == body.settings
            && awake.body.form.fingerprint == body.form.fingerprint;
        if alike && awake.body.state.pose() == body.state.pose() {
            awake.set_state(&mut self.stage.world, body.state);
        } else if alike {
            awake.teleport(&mut self.stage.world, body.state);
            self.parting.suspect(id);
        }
        awake.rest.restart();
        alike
    }

    pub(super) fn push(&mut self, id: u64, push: &Push) {
        let Some(awake) = self.awake.get_mut(&id) else { return };
        let velocity = push.applied_to(awake.body.state.velocity);
        awake.set_state(&mut self.stage.world, BodyState { velocity, ..awake.body.state });
        awake.rest.restart();
    }

    pub(super) fn rouse(&mut self, id: u64) {
        if let Some(awake) = self.awake.get_mut(&id) {
            awake.rest.restart();
        }
    }

    /// Takes `id` from rapier, be it a body or a static.
    pub(super) fn forget(&mut self, id: u64) {
        if let Some(awake) = self.awake.remove(&id) {
            self.stage.world.remove_body(awake.handle);
        }
        self.forget_static(id);
    }

    pub(super) fn forget_static(&mut self, id: u64) {
        if let Some(bounds) = self.stage.statics.forget(&mut self.stage.world, id) {
            self.resurvey(bounds);
        }
    }

    pub(super) fn doubt_ground(&mut self, region: Aabb) {
        self.stage.patches.doubt(region);
        self.stage.statics.forget_cubes(&mut self.stage.world, &region);
    }

    /// Makes the bodies near `region` survey before the next step.
    pub(super) fn resurvey(&mut self, region: Aabb) {
        if self.changes.len() <= MAX_CHANGES {
            self.changes.push(region);
        }
    }

    pub(super) fn step(
        &mut self,
        scene: &Scene,
        roster: &mut Roster,
        shapes: &mut Shapes,
        dt: f32,
        moved: &mut Vec<(u64, BodyState)>,
    ) {
        self.stage.begin_step(dt);
        self.survey(scene, roster, shapes, dt);
        self.admit(scene, roster, shapes, dt);
        self.prepare(scene, dt);
        self.stage.world.step_with_events(&Riders, &());
        crossing::stop_at_impacts(&mut self.stage.world, self.awake.values());
        self.finish(scene, roster, dt, moved);
    }

    /// Renews the surveys that are out of date, and wakes the sleepers in the way.
    fn survey(&mut self, scene: &Scene, roster: &mut Roster, shapes: &mut Shapes, dt: f32) {
        let stage = &mut self.stage;
        let all = stage.patches.refresh(&mut stage.world, scene.ground())
            || self.changes.len() > MAX_CHANGES;
        for (&id, awake) in &mut self.awake {
            if all
                || id % SURVEY_PERIOD == stage.steps % SURVEY_PERIOD
                || !awake.surveyed.encloses(&awake.reach(dt))
                || self.changes.iter().any(|region| region.intersects(&awake.surveyed))
            {
                stage.survey(awake, scene, roster, shapes, dt);
            }
            awake.wake_neighbours(roster, dt, &mut Vec::new());
        }
        self.changes.clear();
        if stage.steps.is_multiple_of(SURVEY_PERIOD) {
            stage.statics.drop_unwanted(&mut stage.world, stage.steps - SURVEY_PERIOD);
            stage.patches.drop_unwanted(&mut stage.world, stage.steps - SURVEY_PERIOD);
        }
    }

    /// Gives rapier the waiting bodies, and with them every sleeper that they touch in turn.
    fn admit(&mut self, scene: &Scene, roster: &mut Roster, shapes: &mut Shapes, dt: f32) {
        let mut census = Census::default();
        let mut queue = roster.waiting_ids();
        let mut next = 0;
        while let Some(&id) = queue.get(next) {
            next += 1;
            let others = self.awake.values().map(|awake| &awake.body);
            let has_room = |body: &Body| census.admits(body, queue.len(), others);
            let Some(body) = roster.admit(id, has_room) else { continue };
            let mut awake = Awake::new(&mut self.stage.world, id, body);
            self.stage.survey(&mut awake, scene, roster, shapes, dt);
            awake.wake_neighbours(roster, dt, &mut queue);
            // A sleeper that is woken has not been put anywhere.
            if !awake.body.state.asleep {
                self.parting.suspect(id);
            }
            self.awake.insert(id, awake);
        }
    }

    fn prepare(&mut self, scene: &Scene, dt: f32) {
        let mut walkers = BTreeMap::new();
        for (&id, awake) in &mut self.awake {
            awake.prepare(&mut self.stage.world, scene, dt);
            let body = &awake.body;
            if body.settings.solid {
                scene.visit_solid_walkers(&awake.reach(dt), |walker, cylinder| {
                    let near =
                        walkers.entry(walker).or_insert(Bystander { cylinder, hulls: vec![] });
                    near.hulls.extend(body.form.is_hollow.then_some((id, body)));
                });
            }
        }
        self.stage.walkers.replace(&mut self.stage.world, &walkers);
    }

    fn finish(
        &mut self,
        scene: &Scene,
        roster: &mut Roster,
        dt: f32,
        moved: &mut Vec<(u64, BodyState)>,
    ) {
        let Stage { world, patches, walkers, .. } = &mut self.stage;
        let burdens = walkers.burdens(world);
        self.parting.review(world, &self.awake);
        let mut fallen_asleep = Vec::new();
        for (&id, awake) in &mut self.awake {
            let before = awake.body.state;
            awake.finish(world, scene, patches, self.parting.contains(id), dt);
            if awake.body.state != before {
                moved.push((id, awake.body.state));
            }
            if awake.body.state.asleep {
                fallen_asleep.push((id, awake.body.clone()));
            }
        }
        // Nothing would wake a sleeper when the walker that bears it leaves.
        burdens.into_iter().for_each(|id| self.rouse(id));
        for (id, body) in fallen_asleep {
            self.forget(id);
            self.resurvey(body.bounds());
            roster.enter(id, body);
        }
    }
}
