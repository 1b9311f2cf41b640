//! What each reflection probe sees.

use demesne_domains::Vec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lightmap::Lit;
use super::{Meter, Reporter, Stage, rgbm};
use crate::Probe;

/// The level as seen from a reflection probe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BakedProbe {
    /// Where it is.
    pub position: Vec3,
    /// How far from it surfaces reflect it.
    pub radius: f32,
    /// Multiplies what is reflected.
    pub intensity: f32,
    /// Texels along a side of each face of its first level.
    pub face_size: u32,
    levels: Vec<serde_bytes::ByteBuf>,
}

impl BakedProbe {
    /// Each half as fine as the last. It has the faces +x, -x, +y, -y, +z and -z as a cube map has
    /// them, row by row from the top, in [RGBM](crate::decode_rgbm).
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &[[u8; 4]]> {
        self.levels.iter().map(|level| level.as_chunks().0)
    }

    pub(super) fn is_sound(&self) -> bool {
        let fits = |(at, level): (usize, &serde_bytes::ByteBuf)| {
            level.len() == 24 * (self.face_size as usize >> at).pow(2) && !level.is_empty()
        };
        self.face_size <= 256
            && (1..=9).contains(&self.levels.len())
            && self.levels.iter().enumerate().all(fits)
            && self.position.extend(self.radius + self.intensity).is_finite()
    }
}

pub(super) fn of(lit: &Lit<'_>, report: Reporter<'_>) -> Vec<BakedProbe> {
    let probes = Vec::from_iter(lit.scenery.level().probes());
    let meter = Meter::new(Stage::Probes, probes.len(), report);
    let baked = probes.into_iter().map(|(position, probe)| capture(lit, position, probe));
    baked.inspect(|_| meter.add(1)).collect()
}

fn capture(lit: &Lit<'_>, position: Vec3, probe: &Probe) -> BakedProbe {
    let mut side = probe.face_size() as usize;
    let seen = |index: usize| {
        let [u, v] =
            [index % side, index / side % side].map(|it| (2 * it + 1) as f32 / side as f32 - 1.0);
        let ways = [
            [1.0, -v, -u],
            [-1.0, -v, u],
            [u, 1.0, v],
            [u, -1.0, -v],
            [u, -v, 1.0],
            [-u, -v, -1.0],
        ];
        let way = Vec3::from(ways[index / (side * side)]).normalize();
        lit.radiance(position + way * probe.near(), way, probe.far() - probe.near(), true)
    };
    let mut light: Vec<Vec3> = (0..6 * side * side).into_par_iter().map(seen).collect();
    let mut levels = Vec::new();
    for _ in 0..probe.levels() {
        levels.push(Vec::from_iter(light.iter().flat_map(|&it| rgbm::encode(it))).into());
        side /= 2;
        let mean = |index: usize| {
            let first = index / side * 4 * side + index % side * 2;
            [0, 1, 2 * side, 2 * side + 1].iter().map(|aside| light[first + aside]).sum::<Vec3>()
                / 4.0
        };
        light = (0..6 * side * side).map(mean).collect();
    }
    let (radius, intensity) = (probe.radius(), probe.intensity());
    BakedProbe { position, radius, intensity, face_size: probe.face_size(), levels }
}
