//! The course that our world and the baseline are both put through.

use std::time::Duration;

use anyhow::Result;
use demesne_physics::Vec3;

use super::scene::{DELETING_TICKS, Kick, Scene};
use crate::landscape::TICK_RATE;
use crate::progress;
use crate::timings::Timings;

const WARM_UP_TICKS: u32 = 2 * TICK_RATE;
const MAX_SETTLING_TICKS: u32 = 30 * TICK_RATE;
const ASLEEP_TICKS: u32 = 100;

/// Something that simulates the scene.
pub(super) trait Subject {
    /// How long it takes to apply the kicks, delete the boxes with these indices, and step.
    fn step(&mut self, kicks: &[Kick], deletions: &[usize]) -> Result<Duration>;

    /// The centre of each crate, and whether it is asleep.
    fn crates(&self) -> Vec<(Vec3, bool)>;

    /// Called before the timed ticks with all crates awake, and again after them.
    fn watch(&mut self, _on: bool) {}
}

/// What the ticks took and did.
#[derive(Default)]
pub(super) struct Measured {
    pub(super) awake: Timings,
    pub(super) deleting: Timings,
    /// Empty if the crates never all slept.
    pub(super) asleep: Timings,
    /// Ticks that do nothing but delete boxes. Empty if the crates never all slept.
    pub(super) only_deleting: Timings,
    /// From the last kick until all slept.
    pub(super) settling_ticks: Option<u32>,
    /// Over the `awake` ticks.
    pub(super) mean_speed_m_s: f64,
    /// The most crates asleep in one of the `awake` ticks.
    pub(super) most_asleep: usize,
    /// The most crates whose centres were under the ground, or beyond it, in any tick.
    pub(super) most_under_ground: usize,
}

/// Steps the subjects in turn, so that a machine whose speed drifts slows them alike.
pub(super) fn run<'a, const N: usize>(
    subjects: [&'a mut dyn Subject; N],
    scene: &'a Scene,
) -> Result<[Measured; N]> {
    let mut runs = subjects.map(|subject| Run {
        crates: subject.crates(),
        subject,
        scene,
        measured: Measured::default(),
    });
    for tick in progress::ticks("Warming up", WARM_UP_TICKS) {
        for run in &mut runs {
            run.step(&scene.kicks(tick), &[])?;
        }
    }

    runs.iter_mut().for_each(|run| run.subject.watch(true));
    for tick in progress::ticks("Timing with all awake", scene.plan.ticks) {
        let kicks = scene.kicks(WARM_UP_TICKS + tick);
        runs.iter_mut().try_for_each(|run| run.time_awake(&kicks))?;
    }
    runs.iter_mut().for_each(|run| run.subject.watch(false));

    for nth in progress::ticks("Timing while boxes are deleted", DELETING_TICKS) {
        let kicks = scene.kicks(WARM_UP_TICKS + scene.plan.ticks + nth);
        for run in &mut runs {
            let time = run.step(&kicks, scene.deletions(nth))?;
            run.measured.deleting.push(time);
        }
    }

    progress::stage("Timing with all asleep");
    runs.iter_mut().try_for_each(Run::time_asleep)?;
    Ok(runs.map(|run| run.measured))
}

struct Run<'a> {
    subject: &'a mut dyn Subject,
    scene: &'a Scene,
    /// As they were after the last step.
    crates: Vec<(Vec3, bool)>,
    measured: Measured,
}

impl Run<'_> {
    fn time_awake(&mut self, kicks: &[Kick]) -> Result<()> {
        let before = std::mem::take(&mut self.crates);
        let time = self.step(kicks, &[])?;
        let Self { measured, crates, scene, .. } = self;
        measured.awake.push(time);
        measured.most_asleep = measured.most_asleep.max(count_asleep(crates));
        let moves = before.iter().zip(&*crates).map(|(from, to)| f64::from(from.0.distance(to.0)));
        let crate_ticks = f64::from(scene.plan.bodies) * f64::from(scene.plan.ticks);
        measured.mean_speed_m_s += moves.sum::<f64>() * f64::from(TICK_RATE) / crate_ticks;
        Ok(())
    }

    fn time_asleep(&mut self) -> Result<()> {
        for tick in 1..=MAX_SETTLING_TICKS {
            self.step(&[], &[])?;
            if count_asleep(&self.crates) == self.crates.len() {
                self.measured.settling_ticks = Some(tick);
                for _ in 0..ASLEEP_TICKS {
                    self.measured.asleep.push(self.subject.step(&[], &[])?);
                }
                for deletions in self.scene.remote_deletions() {
                    self.measured.only_deleting.push(self.subject.step(&[], deletions)?);
                }
                break;
            }
        }
        Ok(())
    }

    fn step(&mut self, kicks: &[Kick], deletions: &[usize]) -> Result<Duration> {
        let time = self.subject.step(kicks, deletions)?;
        self.crates = self.subject.crates();
        let above = self.crates.iter().filter(|it| self.scene.land.clearance_m(it.0) > 0.0).count();
        let most = &mut self.measured.most_under_ground;
        *most = (self.crates.len() - above).max(*most);
        Ok(time)
    }
}

fn count_asleep(crates: &[(Vec3, bool)]) -> usize {
    crates.iter().filter(|(_, asleep)| *asleep).count()
}
