//! Light that was worked out beforehand.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use glam::{DVec3, IVec3, UVec2, UVec3, Vec3};

use crate::id;

/// A texel of baked light. The light is `rgb / 255 * m / 255 * 8`, which is what a white surface
/// shows.
pub type Rgbm = [u8; 4];

/// A lightmap, a grid of light and reflection probes, each optional. Clones share them. They are
/// uploaded when a [`Scene`](crate::Scene) that holds them is first drawn.
#[derive(Clone)]
pub struct BakedLight(pub(crate) Arc<BakedData>);

pub(crate) struct BakedData {
    pub(crate) id: u64,
    /// The lightmap, the grid's points and the probes' levels, as `baked.wgsl` reads them.
    pub(crate) words: Vec<Rgbm>,
    pub(crate) lightmap: UVec2,
    pub(crate) origin: DVec3,
    pub(crate) spacing: Vec3,
    pub(crate) counts: UVec3,
    pub(crate) probes: Vec<StoredProbe>,
}

pub(crate) struct StoredProbe {
    pub(crate) position: DVec3,
    pub(crate) radius: f32,
    pub(crate) intensity: f32,
    pub(crate) size: u32,
    pub(crate) levels: u32,
    pub(crate) start: u32,
}

/// All the light on [`lightmapped`](crate::Material::lightmapped) surfaces. It is filtered
/// bilinearly, so each chart needs a border.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lightmap<'a> {
    /// Its width and height.
    pub size: UVec2,
    /// Row by row.
    pub texels: &'a [Rgbm],
}

/// The light at evenly spaced points, which all else within them takes in place of the sky's.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LightGrid<'a> {
    /// Where the first point is.
    pub origin: DVec3,
    /// The metres from one point to the next.
    pub spacing: Vec3,
    /// The points along each axis.
    pub counts: UVec3,
    /// x runs fastest, then y, then z. A point in a solid is `None`.
    pub points: &'a [Option<LightPoint>],
}

/// The light at one point of a [`LightGrid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightPoint {
    /// All but direct sunlight, on surfaces that face +x, -x, +y, -y, +z and -z.
    pub faces: [Rgbm; 6],
    /// How much of the sun it sees, of 255.
    pub sun: u8,
}

/// What is seen from a point, for glossy surfaces near it to reflect.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReflectionProbe<'a> {
    /// Where it was seen from.
    pub position: DVec3,
    /// It holds what is this near, and fades over the last quarter.
    pub radius: f32,
    /// Multiplies its light.
    pub intensity: f32,
    /// The texels along a face of the first level. Each further level has half as many, or 1.
    pub size: u32,
    /// How many levels there are. The first is for mirrors, and the last for chalk.
    pub levels: u32,
    /// Level by level, the faces +x, -x, +y, -y, +z and -z as in a Vulkan cube, rows from the top.
    pub texels: &'a [Rgbm],
}

impl<'a> Lightmap<'a> {
    /// A lightmap of this width and height.
    pub fn new(size: UVec2, texels: &'a [Rgbm]) -> Self {
        Self { size, texels }
    }
}

impl<'a> LightGrid<'a> {
    /// A grid of `counts` points from `origin`.
    pub fn new(
        origin: DVec3,
        spacing: Vec3,
        counts: UVec3,
        points: &'a [Option<LightPoint>],
    ) -> Self {
        Self { origin, spacing, counts, points }
    }
}

impl<'a> ReflectionProbe<'a> {
    /// A probe whose `intensity` is 1.
    pub fn new(position: DVec3, radius: f32, size: u32, levels: u32, texels: &'a [Rgbm]) -> Self {
        Self { position, radius, intensity: 1.0, size, levels, texels }
    }
}

/// Why there is no baked light.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BakedLightError {
    /// A size or a place is out of range.
    #[error("{0}")]
    Range(&'static str),
    /// The values do not fill the size.
    #[error("{part} needs {expected} values, and has {found}")]
    Length {
        /// Which part it is.
        part: &'static str,
        /// As its size says.
        expected: u64,
        /// Those given.
        found: usize,
    },
}

/// Six faces, the sun and the weight, and the way to the light.
const POINT_WORDS: usize = 8;

impl BakedLight {
    /// The most texels along a side of the lightmap, or of a probe's face.
    pub const MAX_SIDE: u32 = 4096;
    /// The most that it takes in all, at 4 bytes a texel and 32 a point. Any adapter binds this.
    pub const MAX_BYTES: usize = 128 << 20;
    /// The most probes that serve one frame. Of those in view, the nearest are kept.
    pub const MAX_VISIBLE_PROBES: usize = 8;

    /// Copies the parts.
    ///
    /// # Errors
    /// If a size is out of range, or the values do not fill it.
    pub fn new(
        lightmap: Option<Lightmap<'_>>,
        grid: Option<LightGrid<'_>>,
        probes: &[ReflectionProbe<'_>],
    ) -> Result<Self, BakedLightError> {
        let lightmap = lightmap.unwrap_or(Lightmap { size: UVec2::ZERO, texels: &[] });
        require(
            lightmap.size.max_element() <= Self::MAX_SIDE,
            "a lightmap is 4096 a side at most",
        )?;
        filled("the lightmap", lightmap.size.element_product().into(), lightmap.texels.len())?;
        grid.iter().try_for_each(LightGrid::check)?;
        probes.iter().try_for_each(ReflectionProbe::check)?;
        let grid = grid.filter(|grid| grid.points.iter().any(Option::is_some));
        let length = lightmap.texels.len()
            + grid.map_or(0, |grid| grid.points.len() * POINT_WORDS)
            + probes.iter().map(|probe| probe.texels.len()).sum::<usize>();
        require(length <= Self::MAX_BYTES / 4, "baked light is 128 MiB at most")?;

        let mut words = Vec::with_capacity(length);
        words.extend(lightmap.texels);
        words.extend(grid.iter().flat_map(LightGrid::packed).flatten());
        let store = |&ReflectionProbe { position, radius, intensity, size, levels, texels }| {
            let start = words.len() as u32;
            words.extend(texels);
            StoredProbe { position, radius, intensity, size, levels, start }
        };
        let probes = probes.iter().map(store).collect();
        Ok(Self(Arc::new(BakedData {
            id: id::unique(),
            words,
            lightmap: lightmap.size,
            origin: grid.map_or(DVec3::ZERO, |grid| grid.origin),
            spacing: grid.map_or(Vec3::ONE, |grid| grid.spacing),
            counts: grid.map_or(UVec3::ZERO, |grid| grid.counts),
            probes,
        })))
    }
}

impl fmt::Debug for BakedLight {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("BakedLight").field("lightmap", &self.0.lightmap).finish()
    }
}

impl LightGrid<'_> {
    fn check(&self) -> Result<(), BakedLightError> {
        let is_spaced = self.spacing.is_finite() && self.spacing.min_element() > 0.0;
        require(is_spaced && self.origin.is_finite(), "a grid needs a place and a spacing over 0")?;
        let counts = self.counts.as_u64vec3();
        filled("the grid", (counts.x * counts.y).saturating_mul(counts.z), self.points.len())
    }

    /// An absent point copies the nearest that is present, with next to no weight, so that what
    /// pokes into a wall is not black.
    fn packed(&self) -> Vec<[Rgbm; POINT_WORDS]> {
        let mut packed: Vec<_> = self.points.iter().map(|it| it.map(LightPoint::packed)).collect();
        let mut front: VecDeque<_> = (0..packed.len()).filter(|&at| packed[at].is_some()).collect();
        let counts = self.counts.as_ivec3();
        let strides = IVec3::new(1, counts.x, counts.x * counts.y);
        while let Some(at) = front.pop_front() {
            let place = IVec3::splat(at as i32) / strides % counts;
            for next in IVec3::AXES.into_iter().flat_map(|axis| [place + axis, place - axis]) {
                let index = next.dot(strides) as usize;
                if next.min_element() >= 0 && next.cmplt(counts).all() && packed[index].is_none() {
                    packed[index] = packed[at].map(|mut copy| {
                        copy[6][1] = 0;
                        copy
                    });
                    front.push_back(index);
                }
            }
        }
        packed.into_iter().flatten().collect()
    }
}

impl LightPoint {
    fn packed(self) -> [Rgbm; POINT_WORDS] {
        let bright = self
            .faces
            .map(|[r, g, b, m]| (f32::from(r) + f32::from(g) + f32::from(b)) * f32::from(m));
        let lean = Vec3::from_array([0, 2, 4].map(|face| bright[face] - bright[face + 1]));
        let [x, y, z] = (lean / bright.into_iter().fold(1.0, f32::max).max(lean.length()))
            .to_array()
            .map(|share| (share * 127.0) as i8 as u8);
        let [a, b, c, d, e, f] = self.faces;
        [a, b, c, d, e, f, [self.sun, 255, 0, 0], [x, y, z, 0]]
    }
}

impl ReflectionProbe<'_> {
    fn check(&self) -> Result<(), BakedLightError> {
        let is_sized = (1..=BakedLight::MAX_SIDE).contains(&self.size);
        require(is_sized, "a probe's face is from 1 to 4096 a side")?;
        require((1..=13).contains(&self.levels), "a probe has from 1 to 13 levels")?;
        let is_finite = self.position.is_finite() && (self.radius + self.intensity).is_finite();
        require(is_finite && self.radius > 0.0, "a probe needs a place and a radius over 0")?;
        let levels =
            (0..self.levels).map(|level| 6 * u64::from((self.size >> level).max(1)).pow(2));
        filled("a probe", levels.sum(), self.texels.len())
    }
}

fn require(holds: bool, rule: &'static str) -> Result<(), BakedLightError> {
    if holds { Ok(()) } else { Err(BakedLightError::Range(rule)) }
}

fn filled(part: &'static str, expected: u64, found: usize) -> Result<(), BakedLightError> {
    match found as u64 == expected {
        true => Ok(()),
        false => Err(BakedLightError::Length { part, expected, found }),
    }
}
