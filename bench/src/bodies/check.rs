//! What must be true of a run for its times to count.

use anyhow::{Result, ensure};

use super::measure::Measured;

/// A kicked crate flies and slides at 2 m/s or so, unless something is in the way.
const MIN_SPEED_M_S: f64 = 1.0;
/// The two runs part ways after the first collisions, so only their means can agree.
const SPEED_TOLERANCE: f64 = 0.25;

pub(super) fn ours(ours: &Measured) -> Result<()> {
    let Measured { most_asleep, most_under_ground, mean_speed_m_s, .. } = *ours;
    ensure!(most_asleep == 0, "{most_asleep} crates slept while all should have been awake");
    ensure!(most_under_ground == 0, "{most_under_ground} crates went under the ground");
    ensure!(mean_speed_m_s >= MIN_SPEED_M_S, "the crates moved at only {mean_speed_m_s:.2} m/s");
    ensure!(ours.settling_ticks.is_some(), "some crates never slept after the last kick");
    Ok(())
}

pub(super) fn same_work(ours: &Measured, baseline: &Measured) -> Result<()> {
    let (ours, theirs) = (ours.mean_speed_m_s, baseline.mean_speed_m_s);
    ensure!(
        (theirs - ours).abs() <= ours * SPEED_TOLERANCE,
        "its crates moved at {theirs:.2} m/s, and ours at {ours:.2} m/s"
    );
    Ok(())
}
