//! The light in the air, at the points of a lattice.

use std::f32::consts::TAU;

use demesne_domains::{Aabb, Random, Vec3};
use demesne_physics::math;
use glam::UVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lamps::FAR_M;
use super::lightmap::Lit;
use super::{Meter, Reporter, Stage, rgbm};

const SPACING_M: f32 = 1.5;
const MOST_POINTS: u32 = 200_000;
/// Room above the highest brush, for whoever stands on it.
const HEADROOM_M: f32 = 3.0;
/// Six texels, the share of the sun, and 1 unless the point is buried.
const POINT_BYTES: usize = 26;
const AXES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// The light at the points of a lattice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LightGrid {
    /// Its first point.
    pub origin: Vec3,
    /// The metres between points.
    pub spacing: f32,
    /// How many there are along x, y and z.
    pub counts: [u32; 3],
    #[serde(with = "serde_bytes")]
    points: Vec<u8>,
}

impl LightGrid {
    /// Along x, then y, then z; `None` inside a solid. Each is the light on a surface that faces +x,
    /// -x, +y, -y, +z and -z, in [RGBM](crate::decode_rgbm) and with no direct sun; and how much of
    /// the sun it sees, out of 255.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Option<([[u8; 4]; 6], u8)>> {
        self.points.as_chunks::<POINT_BYTES>().0.iter().map(|point| {
            let faces = std::array::from_fn(|face| point.as_chunks().0[face]);
            (point[25] != 0).then_some((faces, point[24]))
        })
    }

    pub(super) fn is_sound(&self) -> bool {
        let count: usize = self.counts.iter().map(|&it| it.min(MOST_POINTS) as usize).product();
        (1..=MOST_POINTS as usize).contains(&count)
            && self.counts.iter().all(|&it| it <= MOST_POINTS)
            && self.points.len() == count * POINT_BYTES
            && self.origin.is_finite()
            && (SPACING_M..1e4).contains(&self.spacing)
    }
}

pub(super) fn of(lit: &Lit<'_>, report: Reporter<'_>) -> LightGrid {
    let bounds = lit.scenery.bounds();
    let (size, mut spacing) = (bounds.size() + Vec3::Y * HEADROOM_M, SPACING_M);
    let counts = |spacing: f32| (size / spacing).ceil().max(Vec3::ONE) + 1.0;
    while counts(spacing).element_product() > MOST_POINTS as f32 {
        spacing *= 1.25;
    }
    // Off the round numbers at which walls and floors tend to be.
    let (counts, origin) = (counts(spacing).as_uvec3(), bounds.min - spacing * 0.13);
    let meter = Meter::new(Stage::Grid, counts.element_product() as usize, report);
    let point = |index: u32| {
        let at = UVec3::new(index, index / counts.x, index / (counts.x * counts.y)) % counts;
        let light = light_at(lit, origin + at.as_vec3() * spacing, Random::new(index.into()));
        meter.add(1);
        light.unwrap_or_default()
    };
    let points: Vec<_> =
        (0..counts.element_product()).into_par_iter().with_max_len(16).map(point).collect();
    LightGrid { origin, spacing, counts: counts.into(), points: points.into_flattened() }
}

fn light_at(lit: &Lit<'_>, point: Vec3, mut random: Random) -> Option<[u8; POINT_BYTES]> {
    if lit.tracer.is_buried(point) {
        return None;
    }
    let settings = lit.scenery.level().bake;
    let mut faces = [Vec3::splat(settings.ambient); 6];
    let mut add = |way: Vec3, light: Vec3| {
        faces.iter_mut().zip(AXES).for_each(|(face, axis)| *face += light * way.dot(axis).max(0.0));
    };
    for lamp in lit.lamps.reaching(Aabb::new(point, point)) {
        let shine = lamp.shine(&lit.tracer, point, Vec3::ZERO, &mut random);
        shine.into_iter().for_each(|(way, light)| add(way, light));
    }
    let (samples, turn) = (settings.samples.max(16), random.fraction());
    for sample in 0..samples {
        let y = 1.0 - (2 * sample + 1) as f32 / samples as f32;
        let (sin, cos) = math::sin_cos((turn + sample as f32 * 0.618_034).fract() * TAU);
        let way = (Vec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt()).with_y(y);
        // Over a whole sphere, the cosine to any axis averages a quarter.
        add(way, lit.radiance(point, way, FAR_M, settings.bounces > 0) * (4.0 / samples as f32));
    }
    let sun = (0..3).filter(|_| lit.lamps.sun(&lit.tracer, point, &mut random).is_some()).count();
    let mut bytes = [1; POINT_BYTES];
    bytes[..24].copy_from_slice(faces.map(rgbm::encode).as_flattened());
    bytes[24] = sun as u8 * 85;
    Some(bytes)
}
