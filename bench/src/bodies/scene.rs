//! The landscape, the crates and the kicks, which our world and the baseline share.

use std::collections::BTreeSet;
use std::f32::consts::PI;

use anyhow::Result;
use demesne_domains::Random;
use demesne_physics::{Vec3, math};

use super::Plan;
use crate::landscape::{BOX_HEIGHT_M, Landscape};

pub(super) const CRATE_HALF_SIZE_M: f32 = 0.5;
pub(super) const CRATE_MASS_KG: f32 = 20.0;
pub(super) const FRICTION: f32 = 0.6;
pub(super) const DELETING_TICKS: u32 = 60;
const DELETIONS_PER_TICK: usize = 5;

/// Crates are dropped in squares of three by three, so that they also meet each other.
const GROUP_SIDE: u32 = 3;
const SPACING_M: f32 = 1.5;
/// Each group has a square plot to itself.
const PLOT_M: f32 = 8.0;
/// The share of the ground's width that has plots. No crate strays from there to the edge.
const SETTLED_SHARE: f32 = 0.6;
/// Nor does one get beyond this share.
const REMOTE_SHARE: f32 = 0.9;
/// Less than it takes to fall asleep, so that a crate that is wedged stays awake too.
const KICK_TICKS: u32 = 12;
const KICK_ACROSS_M_S: f32 = 3.0;
const KICK_UP_M_S: f32 = 1.0;

pub(super) struct Scene {
    pub(super) plan: Plan,
    pub(super) land: Landscape,
    /// Where each crate's centre starts.
    pub(super) spawns: Vec<Vec3>,
    /// The indices of the boxes to delete, those on a crate's plot first.
    doomed: Vec<usize>,
    /// As many others, which are far from every crate.
    remote: Vec<usize>,
    kicks_seed: u64,
}

/// A crate is given a new velocity.
pub(super) struct Kick {
    pub(super) body: usize,
    pub(super) velocity: Vec3,
}

impl Scene {
    pub(super) fn generate(plan: &Plan) -> Result<Self> {
        let mut random = Random::new(plan.seed);
        let land = Landscape::generate(plan.statics, plan.side_m, &mut random)?;

        let edge = land.half_side_m() * SETTLED_SHARE;
        let (mut plots, mut spawns) = (BTreeSet::new(), Vec::new());
        while spawns.len() < plan.bodies as usize {
            let plot = plot_at(random.between(-edge, edge), random.between(-edge, edge));
            if plots.insert(plot) {
                spawns.extend((0..GROUP_SIDE * GROUP_SIDE).map(|at| {
                    let along =
                        |plot: i32, at: u32| plot as f32 * PLOT_M + at as f32 * SPACING_M + 2.3;
                    let (x, z) = (along(plot.0, at % GROUP_SIDE), along(plot.1, at / GROUP_SIDE));
                    land.on_ground(x, z) + Vec3::Y * (BOX_HEIGHT_M + 1.0)
                }));
            }
        }
        spawns.truncate(plan.bodies as usize);

        let near =
            land.statics().enumerate().filter(|(_, at)| plots.contains(&plot_at(at.x, at.z)));
        let count = DELETING_TICKS as usize * DELETIONS_PER_TICK;
        let is_remote = |at: Vec3| at.x.abs().max(at.z.abs()) > land.half_side_m() * REMOTE_SHARE;
        let remote = land.statics().enumerate().filter(|&(_, at)| is_remote(at));
        let remote: Vec<_> = remote.map(|(index, _)| index).take(count).collect();
        let mut seen: BTreeSet<_> = remote.iter().copied().collect();
        let doomed = (near.map(|(index, _)| index).chain(0..plan.statics as usize))
            .filter(|&index| seen.insert(index))
            .take(count)
            .collect();
        Ok(Self { plan: *plan, land, spawns, doomed, remote, kicks_seed: random.bits() })
    }

    /// Each crate is kicked every 0.4 s, on a phase of its own.
    pub(super) fn kicks(&self, tick: u32) -> Vec<Kick> {
        let mut random = Random::new(Random::new(self.kicks_seed ^ u64::from(tick)).bits());
        let bodies = ((tick % KICK_TICKS) as usize..self.spawns.len()).step_by(KICK_TICKS as usize);
        let kick = Vec3::new(KICK_ACROSS_M_S, KICK_UP_M_S, 0.0);
        let mut velocity = || math::yaw_rotation(random.between(-PI, PI)) * kick;
        bodies.map(|body| Kick { body, velocity: velocity() }).collect()
    }

    /// The indices of the boxes to delete in the `nth` tick of deleting.
    pub(super) fn deletions(&self, nth: u32) -> &[usize] {
        self.doomed.chunks(DELETIONS_PER_TICK).nth(nth as usize).unwrap_or_default()
    }

    /// For each of some more ticks, the indices of boxes whose deletion wakes no crate.
    pub(super) fn remote_deletions(&self) -> impl Iterator<Item = &[usize]> {
        self.remote.chunks_exact(DELETIONS_PER_TICK)
    }
}

fn plot_at(x: f32, z: f32) -> (i32, i32) {
    ((x / PLOT_M).floor() as i32, (z / PLOT_M).floor() as i32)
}
