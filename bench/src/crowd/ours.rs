//! Times the server's real step.

use std::time::{Duration, Instant};

use anyhow::Result;
use demesne_domains::{Input, Phase, World};

use super::Sightings;
use super::scene::Scene;
use super::stage::Stage;
use crate::phases::Phases;
use crate::progress;
use crate::timings::Timings;

/// What the timed ticks took and did.
#[derive(Default)]
pub(super) struct Measured {
    /// From the rules to the first views. Generating the terrain is not in it.
    pub(super) setup: Duration,
    /// Each whole step, and dropping its output.
    pub(super) ticks: Timings,
    pub(super) phases: Phases,
    pub(super) sightings: Sightings,
    /// Of the world after the last tick.
    pub(super) digest: u64,
}

pub(super) fn measure(scene: &Scene) -> Result<Measured> {
    progress::stage("Building the world");
    let started = Instant::now();
    let mut stage = Stage::build(scene)?;
    let mut measured = Measured { setup: started.elapsed(), ..Measured::default() };

    for tick in progress::ticks("Timing the step", scene.plan.all_ticks()) {
        let inputs = stage.inputs(scene, tick);
        if scene.plan.is_timed(tick) {
            measured.time_step(&mut stage.world, inputs);
        } else {
            stage.world.step(inputs);
        }
    }
    measured.digest = stage.world.digest();
    Ok(measured)
}

impl Measured {
    /// The time spent moving spheres and refreshing views, over all ticks.
    pub(super) fn visibility(&self) -> Duration {
        [Phase::Reindex, Phase::Visibility].map(|phase| self.phases.total(phase)).iter().sum()
    }

    fn time_step(&mut self, world: &mut World, inputs: Vec<Input>) {
        self.ticks.push(self.phases.time_step(world, inputs, |output| {
            output.sightings.iter().for_each(|sighting| self.sightings.count(sighting.appeared));
        }));
    }
}
