//! The ground, the places and the headings, which our world and the baseline share.
//!
//! Boxes and headings are drawn from the seed again whenever they are wanted, so that the peak
//! memory of a run is the world's and not the scene's.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use anyhow::Result;
use demesne_domains::Random;
use demesne_physics::{Heightfield, Vec2, Vec3, math};

use super::Plan;

pub(super) const TICK_RATE: u32 = 30;
pub(super) const SPEED_M_S: f32 = 4.0;
pub(super) const SIGHT_M: f32 = 64.0;
/// What has appeared stays in view for a margin of 5% more.
pub(super) const KEEP_SIGHT_M: f32 = SIGHT_M * 1.05;
pub(super) const BOX_HALF_WIDTH_M: f32 = 0.5;
pub(super) const BOX_HEIGHT_M: f32 = 2.0;
pub(super) const WALKER_RADIUS_M: f32 = 0.3;
pub(super) const WALKER_HEIGHT_M: f32 = 1.8;
/// The side of the baseline's heightfields.
pub(super) const TILE_M: u32 = 64;

const TURN_TICKS: u32 = 2 * TICK_RATE;
/// The height and wavelength of each swell, in metres. No slope reaches 0.3, so all are walkable.
const SWELLS: [(f32, f32); 2] = [(6.0, 240.0), (1.5, 70.0)];

pub(super) struct Scene {
    pub(super) plan: Plan,
    /// Centred on the origin, with 1 m cells.
    pub(super) ground: Arc<Heightfield>,
    /// Where each walker's feet start.
    pub(super) spawns: Vec<Vec3>,
    statics_seed: u64,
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
    pub(super) fn generate(plan: &Plan) -> Result<Self> {
        let mut random = Random::new(plan.seed);
        let mut scene = Self {
            plan: *plan,
            ground: Arc::new(rolling_ground(plan.side_m, &mut random)?),
            spawns: Vec::new(),
            statics_seed: random.bits(),
            headings_seed: random.bits(),
        };
        scene.spawns = scene.draw_spawns(&mut random);
        Ok(scene)
    }

    /// The middle of the bottom of each box. Boxes may overlap each other.
    pub(super) fn statics(&self) -> impl Iterator<Item = Vec3> {
        let mut random = Random::new(self.statics_seed);
        let edge = self.half_side_m() - 1.0;
        (0..self.plan.statics)
            .map(move |_| self.on_ground(random.between(-edge, edge), random.between(-edge, edge)))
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

    pub(super) fn half_side_m(&self) -> f32 {
        self.plan.side_m as f32 / 2.0
    }

    /// How far `feet` are above the ground; NaN beyond its edge.
    pub(super) fn clearance_m(&self, feet: Vec3) -> f32 {
        self.ground.height(feet.x, feet.z).map_or(f32::NAN, |height| feet.y - height)
    }

    /// Gives each walker a cell that no box or other walker touches.
    fn draw_spawns(&self, random: &mut Random) -> Vec<Vec3> {
        let (side, half) = (self.plan.side_m as usize, self.half_side_m());
        let mut taken = vec![0_u64; (side * side).div_ceil(64)];
        let mut take = |x: f32, z: f32| {
            let cell = (z + half) as usize * side + (x + half) as usize;
            let (word, bit) = (&mut taken[cell / 64], 1 << (cell % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        for base in self.statics() {
            for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
                take(base.x + x * BOX_HALF_WIDTH_M, base.z + z * BOX_HALF_WIDTH_M);
            }
        }

        // A pile starts well inside, so that it can spread every way.
        let edge = if self.plan.together { half / 2.0 } else { half - 1.0 };
        let mut along = || random.between(-edge, edge).floor() + random.between(0.35, 0.65);
        let mut free = std::iter::repeat_with(|| (along(), along()))
            .filter(|&(x, z)| take(x, z))
            .map(|(x, z)| self.on_ground(x, z));
        let count = self.plan.walkers as usize;
        if self.plan.together {
            free.next().into_iter().cycle().take(count).collect()
        } else {
            free.take(count).collect()
        }
    }

    fn on_ground(&self, x: f32, z: f32) -> Vec3 {
        Vec3::new(x, self.ground.height(x, z).expect("places are drawn inside the ground"), z)
    }
}

fn rolling_ground(side_m: u32, random: &mut Random) -> Result<Heightfield> {
    let samples = side_m + 1;
    let mut heights = vec![0.0; (samples as usize).pow(2)];
    for (height_m, wavelength_m) in SWELLS {
        let mut wave = || -> Vec<f32> {
            let phase = random.between(0.0, TAU);
            (0..samples).map(|at| math::sin(phase + at as f32 * TAU / wavelength_m)).collect()
        };
        let (along_x, along_z) = (wave(), wave());
        for (row, z) in heights.chunks_exact_mut(samples as usize).zip(along_z) {
            row.iter_mut().zip(&along_x).for_each(|(height, x)| *height += height_m * x * z);
        }
    }
    Ok(Heightfield::new(samples, samples, 1.0, Vec2::splat(side_m as f32 / -2.0), heights)?)
}
