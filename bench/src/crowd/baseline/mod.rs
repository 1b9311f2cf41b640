//! What a Rust user would write instead: rapier's character controller, and a parry `Bvh` for sight.
//!
//! It does less than our step. It has no entities, audiences, change set or digest.

mod movement;
mod sight;

use std::time::{Duration, Instant};

use self::movement::Movement;
use self::sight::Sight;
use super::Sightings;
use super::check::Odometer;
use super::scene::Scene;
use crate::progress;
use crate::timings::Timings;

/// A capsule's foot is never this far into a slope that it stands on.
const UNDER_GROUND_M: f32 = 0.25;

/// What the timed ticks took and did.
#[derive(Default)]
pub(super) struct Measured {
    pub(super) setup: Duration,
    pub(super) ticks: Timings,
    pub(super) visibility: Timings,
    pub(super) sightings: Sightings,
    pub(super) speed_m_s: f64,
    /// Walkers that the controller has let sink by the end.
    pub(super) under_ground: usize,
}

pub(super) fn measure(scene: &Scene) -> Measured {
    progress::stage("Building the baseline");
    let started = Instant::now();
    let mut movement = Movement::new(scene);
    let mut sight = Sight::new(scene);
    sight.refresh(movement.feet());
    let mut measured = Measured { setup: started.elapsed(), ..Measured::default() };

    let mut odometer = Odometer::default();
    for tick in progress::ticks("Timing the baseline", scene.plan.all_ticks()) {
        let turns: Vec<_> = scene.turns(tick).collect();
        let before = movement.feet().to_vec();

        let started = Instant::now();
        movement.step(&turns);
        let moved = Instant::now();
        let changes = sight.refresh(movement.feet());
        let ended = Instant::now();

        if scene.plan.is_timed(tick) {
            measured.ticks.push(ended - started);
            measured.visibility.push(ended - moved);
            changes.iter().for_each(|&(.., appeared)| measured.sightings.count(appeared));
            odometer.add_tick(&before, movement.feet());
        }
    }
    measured.speed_m_s = odometer.speed_m_s().unwrap_or(0.0);
    let clearances = movement.feet().iter().map(|&feet| scene.land.clearance_m(feet));
    measured.under_ground = clearances.filter(|&clearance| clearance < -UNDER_GROUND_M).count();
    measured
}
