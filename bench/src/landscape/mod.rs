//! Boxes on rolling ground: where every benchmark takes place.
//!
//! Boxes are drawn from the seed again whenever they are wanted, so that the peak memory of a run
//! is the world's and not the scene's.

mod colliders;
mod folder;
mod world;

use std::f32::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use demesne_domains::Random;
use demesne_physics::{Heightfield, Vec2, Vec3, math};

pub(crate) use self::folder::write_folder;
pub(crate) use self::world::{BOX_TYPE, create};

pub(crate) const TICK_RATE: u32 = 30;
pub(crate) const SIGHT_M: f32 = 64.0;
pub(crate) const BOX_HALF_WIDTH_M: f32 = 0.5;
pub(crate) const BOX_HEIGHT_M: f32 = 2.0;
pub(crate) const STANDARD_STATICS: u32 = 100_000;

const STANDARD_SIDE_M: f64 = 2048.0;
/// The side of the baselines' heightfields.
const TILE_M: u32 = 64;
/// The height and wavelength of each swell, in metres. No slope reaches 0.3, so all are walkable.
const SWELLS: [(f32, f32); 2] = [(6.0, 240.0), (1.5, 70.0)];

pub(crate) struct Landscape {
    /// Centred on the origin, with 1 m cells.
    pub(crate) ground: Arc<Heightfield>,
    pub(crate) boxes: u32,
    side_m: u32,
    boxes_seed: u64,
}

/// The side of the ground for this many boxes: a whole number of tiles.
pub(crate) fn side_m(statics: u32) -> u32 {
    let growth = f64::from(statics.max(STANDARD_STATICS)) / f64::from(STANDARD_STATICS);
    (STANDARD_SIDE_M * growth.sqrt() / f64::from(TILE_M)).round() as u32 * TILE_M
}

impl Landscape {
    pub(crate) fn generate(boxes: u32, side_m: u32, random: &mut Random) -> Result<Self> {
        let ground = Arc::new(rolling_ground(side_m, random)?);
        Ok(Self { ground, boxes, side_m, boxes_seed: random.bits() })
    }

    /// The middle of the bottom of each box. Boxes may overlap each other.
    pub(crate) fn statics(&self) -> impl Iterator<Item = Vec3> {
        let mut random = Random::new(self.boxes_seed);
        let edge = self.half_side_m() - 1.0;
        (0..self.boxes)
            .map(move |_| self.on_ground(random.between(-edge, edge), random.between(-edge, edge)))
    }

    pub(crate) fn half_side_m(&self) -> f32 {
        self.side_m as f32 / 2.0
    }

    /// How far `point` is above the ground; NaN beyond its edge.
    pub(crate) fn clearance_m(&self, point: Vec3) -> f32 {
        self.ground.height(point.x, point.z).map_or(f32::NAN, |height| point.y - height)
    }

    pub(crate) fn on_ground(&self, x: f32, z: f32) -> Vec3 {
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
