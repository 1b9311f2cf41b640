//! The landscape, the places and the headings, which our world and the baseline share.
//!
//! Headings are drawn from the seed again whenever they are wanted, as boxes are.

use std::f32::consts::PI;

use anyhow::Result;
use demesne_domains::Random;
use demesne_physics::{Vec3, math};

use super::Plan;
use crate::landscape::{BOX_HALF_WIDTH_M, Landscape, SIGHT_M, TICK_RATE};

pub(super) const SPEED_M_S: f32 = 4.0;
/// What has appeared stays in view for a margin of 5% more.
pub(super) const KEEP_SIGHT_M: f32 = SIGHT_M * 1.05;
pub(super) const WALKER_RADIUS_M: f32 = 0.3;
pub(super) const WALKER_HEIGHT_M: f32 = 1.8;

const TURN_TICKS: u32 = 2 * TICK_RATE;

pub(crate) struct Scene {
    pub(super) plan: Plan,
    pub(crate) land: Landscape,
    /// Where each walker's feet start.
    pub(crate) spawns: Vec<Vec3>,
    headings_seed: u64,
}

/// A walker takes a new heading.
pub(super) struct Turn {
    pub(super) walker: usize,
    pub(super) yaw: f32,
    /// Level, and of length 1.
    pub(super) direction: Vec3,
}

impl Scene {
    pub(crate) fn generate(plan: &Plan) -> Result<Self> {
        let mut random = Random::new(plan.seed);
        let mut scene = Self {
            plan: *plan,
            land: Landscape::generate(plan.statics, plan.side_m, &mut random)?,
            spawns: Vec::new(),
            headings_seed: random.bits(),
        };
        scene.spawns = scene.draw_spawns(&mut random);
        Ok(scene)
    }

    /// Everyone turns at tick 0, and then every 2 s on a phase of their own.
    pub(super) fn turns(&self, tick: u32) -> impl Iterator<Item = Turn> {
        let (first, stride) = if tick == 0 { (0, 1) } else { (tick % TURN_TICKS, TURN_TICKS) };
        let mut random = Random::new(Random::new(self.headings_seed ^ u64::from(tick)).bits());
        (first as usize..self.spawns.len()).step_by(stride as usize).map(move |walker| {
            let yaw = random.between(-PI, PI);
            Turn { walker, yaw, direction: math::yaw_rotation(yaw) * Vec3::NEG_Z }
        })
    }

    /// Gives each walker a cell that no box or other walker touches.
    fn draw_spawns(&self, random: &mut Random) -> Vec<Vec3> {
        let (side, half) = (self.plan.side_m as usize, self.land.half_side_m());
        let mut taken = vec![0_u64; (side * side).div_ceil(64)];
        let mut take = |x: f32, z: f32| {
            let cell = (z + half) as usize * side + (x + half) as usize;
            let (word, bit) = (&mut taken[cell / 64], 1 << (cell % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        for base in self.land.statics() {
            for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
                take(base.x + x * BOX_HALF_WIDTH_M, base.z + z * BOX_HALF_WIDTH_M);
            }
        }

        // A pile starts well inside, so that it can spread every way.
        let edge = if self.plan.together { half / 2.0 } else { half - 1.0 };
        let mut along = || random.between(-edge, edge).floor() + random.between(0.35, 0.65);
        let mut free = std::iter::repeat_with(|| (along(), along()))
            .filter(|&(x, z)| take(x, z))
            .map(|(x, z)| self.land.on_ground(x, z));
        let count = self.plan.walkers as usize;
        if self.plan.together {
            free.next().into_iter().cycle().take(count).collect()
        } else {
            free.take(count).collect()
        }
    }
}
