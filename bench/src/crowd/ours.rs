//! Times the server's real step.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use demesne_domains::{Input, Phase, World};

use super::Sightings;
use super::scene::Scene;
use super::stage::Stage;
use crate::progress;
use crate::timings::Timings;

/// What the timed ticks took and did.
#[derive(Default)]
pub(super) struct Measured {
    /// From the rules to the first views. Generating the terrain is not in it.
    pub(super) setup: Duration,
    /// Each whole step, and dropping its output.
    pub(super) ticks: Timings,
    /// The time in each phase, over all ticks.
    pub(super) phases: BTreeMap<Phase, Duration>,
    /// The time spent dropping outputs, over all ticks.
    pub(super) dropping: Duration,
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
        [Phase::Reindex, Phase::Visibility].iter().filter_map(|phase| self.phases.get(phase)).sum()
    }

    fn time_step(&mut self, world: &mut World, inputs: Vec<Input>) {
        let started = Instant::now();
        let (mut phase, mut since) = (Phase::Inputs, started);
        let output = world.step_watched(inputs, |next| {
            let now = Instant::now();
            *self.phases.entry(phase).or_default() += now - since;
            (phase, since) = (next, now);
        });
        let stepped = Instant::now();
        *self.phases.entry(phase).or_default() += stepped - since;

        // Counting is the benchmark's own work, so the clock stops for it.
        output.sightings.iter().for_each(|sighting| self.sightings.count(sighting.appeared));

        let resumed = Instant::now();
        drop(output);
        let dropping = resumed.elapsed();
        self.dropping += dropping;
        self.ticks.push(stepped - started + dropping);
    }
}
