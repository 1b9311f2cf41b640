//! Walkers must really walk: a mover that stands still would be very fast.

use anyhow::{Result, ensure};
use demesne_physics::Vec3;

use crate::crowd::Plan;
use crate::crowd::scene::SPEED_M_S;
use crate::landscape::TICK_RATE;

/// The shares of full speed between which the mean must lie. Boxes and other walkers get in the way.
const LEAST_SHARE: f64 = 0.9;
const MOST_SHARE: f64 = 1.02;
/// A pile is still a jam for some time after its last overlap.
const LEAST_SHARE_TOGETHER: f64 = 0.4;
/// So many walkers may face a box for the whole of a run, which matters only in a tiny crowd.
const BLOCKED_WALKERS: f64 = 2.0;

/// Adds up the distance walked across the map.
#[derive(Default)]
pub(in crate::crowd) struct Odometer {
    distance_m: f64,
    steps: usize,
}

impl Odometer {
    pub(in crate::crowd) fn add_tick(&mut self, before: &[Vec3], after: &[Vec3]) {
        let strides = before.iter().zip(after).map(|(&from, &to)| (to - from).with_y(0.0).length());
        self.distance_m += strides.map(f64::from).sum::<f64>();
        self.steps += after.len();
    }

    /// The mean over all walkers, unless there has been no tick.
    pub(in crate::crowd) fn speed_m_s(&self) -> Option<f64> {
        (self.steps > 0).then(|| self.distance_m * f64::from(TICK_RATE) / self.steps as f64)
    }
}

pub(super) fn check_speed(plan: &Plan, speed_m_s: f64) -> Result<()> {
    let share = if plan.together { LEAST_SHARE_TOGETHER } else { LEAST_SHARE };
    let unblocked = (1.0 - BLOCKED_WALKERS / f64::from(plan.walkers)).max(0.0);
    let [least, most] = [share * unblocked, MOST_SHARE].map(|share| share * f64::from(SPEED_M_S));
    ensure!(
        (least..=most).contains(&speed_m_s),
        "the walkers averaged {speed_m_s:.2} m/s, not {least:.2} to {most:.2}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assert_fails;
    use crate::crowd::tests::TINY;

    #[test]
    fn a_crowd_that_dawdles_runs_or_only_falls_fails() {
        let check = |velocity: Vec3| {
            let mut odometer = Odometer::default();
            odometer.add_tick(&[Vec3::ZERO; 2], &[velocity / 30.0; 2]);
            check_speed(&TINY, odometer.speed_m_s().unwrap())
        };
        check(Vec3::new(2.4, 1.0, 3.2)).unwrap();
        assert_fails(check(Vec3::X * 3.0), "3.00 m/s");
        assert_fails(check(Vec3::X * 4.2), "4.20 m/s");
        assert_fails(check(Vec3::NEG_Y * 4.0), "0.00 m/s");
    }
}
