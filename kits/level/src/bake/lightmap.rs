//! The light on every texel: shadowed direct light, and then one bounce after another.

use std::f32::consts::TAU;

use demesne_domains::{Random, Vec3};
use demesne_physics::math;
use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lamps::Lamps;
use super::sites::{self, Site};
use super::tracer::{Met, Tracer};
use super::{Meter, Reporter, Stage, rgbm};
use crate::convex;
use crate::scenery::{Atlas, Chart, Patch, Source};
use crate::{Scenery, Shadow};

/// Where in a texel its direct light is sampled: a turned grid, which smooths any shadow's edge.
const SUBSAMPLES: [[f64; 2]; 4] =
    [[-0.375, -0.125], [0.125, -0.375], [0.375, 0.125], [-0.125, 0.375]];

/// The light on a level's surfaces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lightmap {
    size: [u32; 2],
    #[serde(with = "serde_bytes")]
    texels: Vec<u8>,
}

impl Lightmap {
    /// Its width and height, each at most 4,096.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Row by row, in [RGBM](crate::decode_rgbm).
    pub fn texels(&self) -> &[[u8; 4]] {
        self.texels.as_chunks().0
    }

    pub(super) fn is_sound(&self) -> bool {
        let [width, height] = self.size.map(|side| side as usize);
        self.size.iter().all(|side| (1..=4096).contains(side))
            && self.texels.len() == 4 * width * height
    }
}

/// A level and the light on it so far.
pub(super) struct Lit<'a> {
    pub(super) scenery: &'a Scenery,
    pub(super) tracer: Tracer,
    pub(super) lamps: Lamps,
    sheets: Vec<Sheet<'a>>,
    /// For each part, where its sheets start. One more is where those of the ground do.
    starts: Vec<usize>,
    /// For each sheet, row by row. `None` is buried.
    light: Vec<Vec<Option<Vec3>>>,
}

struct Sheet<'a> {
    patch: &'a Patch,
    chart: &'a Chart,
    albedo: Vec3,
    emission: Vec3,
    /// False for what only casts a shadow.
    is_drawn: bool,
}

impl<'a> Lit<'a> {
    pub(super) fn of(scenery: &'a Scenery, report: Reporter<'_>) -> Self {
        let (level, patches) = (scenery.level(), &scenery.layout().patches);
        let start = |part| {
            patches.partition_point(|it| matches!(it.source, Source::Face(at, _) if at < part))
        };
        let mut lit = Self {
            scenery,
            tracer: Tracer::new(scenery),
            lamps: Lamps::of(level),
            sheets: scenery
                .charted()
                .map(|(patch, chart)| Sheet::new(scenery, patch, chart))
                .collect(),
            starts: (0..=scenery.parts.len()).map(start).collect(),
            light: Vec::new(),
        };
        let direct = lit.direct(report);
        lit.light.clone_from(&direct);
        // Even with no bounces, the sky and what glows are gathered.
        let passes = level.bake.bounces.max(1);
        for pass in 1..=passes {
            let samples =
                if pass == passes { level.bake.samples } else { level.bake.samples.div_ceil(6) };
            let gathered = lit.each_texel(
                Stage::Bounce(pass),
                report,
                |_| (),
                |sheet, (), texel| {
                    let mut random = sites::stream(sheet.patch, sheet.chart, texel, pass);
                    Some(lit.gather(lit.site(sheet, texel.as_dvec2())?, samples, &mut random))
                },
            );
            let sheets = lit.sheets.par_iter().zip(&direct).zip(gathered);
            let sum = |((sheet, direct), gathered): ((&Sheet<'_>, &Vec<Option<Vec3>>), Vec<_>)| {
                let sums = direct.iter().zip(smoothed(&gathered, sheet.chart.size));
                sums.map(|(direct, gathered)| Some(direct.unwrap_or_default() + gathered?))
                    .collect()
            };
            lit.light = sheets.map(sum).collect();
        }
        lit
    }

    /// The light that comes back along a ray.
    #[inline]
    pub(super) fn radiance(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        bounces: bool,
    ) -> Vec3 {
        let (sheets, distance, face) = match self.tracer.cast(origin, direction, reach) {
            None => return self.lamps.sky(direction),
            Some(Met::Buried) => return Vec3::ZERO,
            Some(Met::Face(part, face, far)) => {
                (self.starts[part]..self.starts[part + 1], far, Some(Source::Face(part, face)))
            }
            Some(Met::Ground(far)) => {
                (self.starts[self.starts.len() - 1]..self.sheets.len(), far, None)
            }
        };
        let point = (origin + direction * distance).as_dvec3();
        let found = sheets.into_iter().find_map(|at| {
            let Sheet { patch, chart, .. } = self.sheets[at];
            let local =
                face.as_ref().is_none_or(|it| *it == patch.source).then(|| chart.local(point))?;
            let texel = (local + 0.5).floor().as_ivec2();
            let is_near =
                texel.cmpge(IVec2::ZERO).all() && texel.cmplt(chart.size.as_ivec2()).all();
            let index = || texel.y as usize * chart.size.x as usize + texel.x as usize;
            (is_near && sites::holds(patch, point))
                .then(|| (&self.sheets[at], self.light[at][index()]))
        });
        found.map_or(Vec3::ZERO, |(sheet, light)| {
            sheet.emission + sheet.albedo * light.filter(|_| bounces).unwrap_or_default()
        })
    }

    pub(super) fn lightmap(&self) -> Lightmap {
        let (size, parts) = (self.scenery.layout().atlas.size, &self.scenery.parts);
        let ambient = self.scenery.level().bake.ambient;
        let mut texels = vec![[0; 4]; size.element_product() as usize];
        let mut put = |at: UVec2, light: Vec3| {
            texels[(at.y * size.x + at.x) as usize] = rgbm::encode(light + ambient);
        };
        let mean_of = |parts: &std::ops::Range<usize>| {
            mean(self.light[self.starts[parts.start]..self.starts[parts.end]].iter().flatten())
        };
        // What is buried in a fixture shows once that has moved.
        let fixtures = &self.scenery.fixtures;
        let fixture_means = std::collections::BTreeMap::from_iter(
            fixtures.iter().map(|(key, it)| (key, mean_of(&it.parts))),
        );
        for (Sheet { patch, chart, .. }, light) in self.sheets.iter().zip(&self.light) {
            let fixture =
                if let Source::Face(part, _) = patch.source { parts[part].fixture } else { None };
            let usual = fixture.and_then(|key| fixture_means[&key]);
            for (texel, own) in grid(chart.size).zip(light) {
                let darkest = || around(light, chart.size, texel).map(|it| it.1).reduce(Vec3::min);
                put(chart.at + texel, own.or(usual).or_else(darkest).unwrap_or_default());
            }
        }
        let breakable =
            fixtures.iter().filter(|it| it.1.entity.is_none()).map(|it| &fixture_means[it.0]);
        let neutral = mean(breakable).unwrap_or_default();
        grid(UVec2::splat(Atlas::NEUTRAL_SIDE)).for_each(|texel| put(texel, neutral));
        Lightmap { size: size.into(), texels: texels.into_flattened() }
    }

    fn direct(&self, report: Reporter<'_>) -> Vec<Vec<Option<Vec3>>> {
        let reaching = |sheet: &Sheet<'_>| {
            let mut bounds =
                convex::aabb(convex::extent(sheet.patch.corners.iter().copied())).grown(1.0);
            if let (Source::Ground(..), Some(land)) = (&sheet.patch.source, &self.scenery.land) {
                (bounds.min.y, bounds.max.y) = (land.bounds().min.y, land.bounds().max.y);
            }
            self.lamps.reaching(bounds)
        };
        self.each_texel(Stage::Direct, report, reaching, |sheet, lamps, texel| {
            let mut random = sites::stream(sheet.patch, sheet.chart, texel, 0);
            let samples = SUBSAMPLES.map(|aside| {
                let Site { point, normal } =
                    self.site(sheet, texel.as_dvec2() + DVec2::from(aside))?;
                let sun = self.lamps.sun(&self.tracer, point, &mut random);
                let lamps = lamps
                    .iter()
                    .filter_map(|it| it.shine(&self.tracer, point, normal, &mut random));
                Some(lamps.chain(sun).map(|(way, light)| light * way.dot(normal).max(0.0)).sum())
            });
            mean(&samples)
        })
    }

    /// The mean over a spiral of cosine-weighted rays, which each texel turns its own way.
    fn gather(&self, Site { point, normal }: Site, samples: u32, random: &mut Random) -> Vec3 {
        const GOLDEN_TURN: glam::Vec2 = glam::Vec2::new(-0.737_368_9, 0.675_490_3);
        let ((across, along), bounces) =
            (normal.any_orthonormal_pair(), self.scenery.level().bake.bounces > 0);
        let (sin, cos) = math::sin_cos(random.fraction() * TAU);
        let (mut turn, offset, mut sum) =
            (glam::Vec2::new(cos, sin), random.fraction(), Vec3::ZERO);
        for sample in 0..samples {
            let share = (sample as f32 + offset) / samples as f32;
            let ray = (across * turn.x + along * turn.y) * share.sqrt()
                + normal * (1.0 - share).max(0.0).sqrt();
            sum += self.radiance(point, ray, super::lamps::FAR_M, bounces);
            turn = turn.rotate(GOLDEN_TURN);
        }
        sum / samples as f32
    }

    fn site(&self, sheet: &Sheet<'_>, local: DVec2) -> Option<Site> {
        Site::at(self.scenery, &self.tracer, (sheet.patch, sheet.chart), local)
    }

    /// Rows are shared among the threads, so that one large chart keeps none waiting.
    fn each_texel<T: Sync>(
        &self,
        stage: Stage,
        report: Reporter<'_>,
        prepare: impl Fn(&Sheet<'_>) -> T + Sync,
        light: impl Fn(&Sheet<'_>, &T, UVec2) -> Option<Vec3> + Sync,
    ) -> Vec<Vec<Option<Vec3>>> {
        let meter = Meter::new(stage, self.sheets.iter().map(|it| it.chart.texels()).sum(), report);
        let sheet = |sheet: &Sheet<'_>| {
            let (prepared, mut texels) = (prepare(sheet), vec![None; sheet.chart.texels()]);
            let rows = texels.par_chunks_mut(sheet.chart.size.x as usize).enumerate();
            rows.with_max_len(1).filter(|_| sheet.is_drawn).for_each(|(y, row)| {
                for (x, texel) in row.iter_mut().enumerate() {
                    *texel = light(sheet, &prepared, UVec2::new(x as u32, y as u32));
                }
            });
            meter.add(texels.len());
            texels
        };
        self.sheets.par_iter().with_max_len(1).map(sheet).collect()
    }
}

impl<'a> Sheet<'a> {
    fn new(scenery: &Scenery, patch: &'a Patch, chart: &'a Chart) -> Self {
        let level = scenery.level();
        let (name, is_drawn) = match patch.source {
            Source::Face(part, face) => {
                let part = &scenery.parts[part];
                (
                    part.material_name(level, &part.solid.faces[face]),
                    part.shadow != Shadow::ShadowsOnly,
                )
            }
            Source::Ground(..) => {
                (level.heightfield.as_ref().and_then(|it| it.material.as_deref()), true)
            }
        };
        let material = level.material(name);
        Self { patch, chart, albedo: material.albedo(), emission: material.emission(), is_drawn }
    }
}

/// Takes the noise out of gathered light. No chart spans a wall, so none crosses one here.
fn smoothed(light: &[Option<Vec3>], size: UVec2) -> impl Iterator<Item = Option<Vec3>> {
    grid(size).zip(light).map(move |(texel, own)| {
        let weighted = around(light, size, texel).map(|(weight, light)| light.extend(1.0) * weight);
        own.map(|_| weighted.sum::<glam::Vec4>()).map(|sum| sum.truncate() / sum.w)
    })
}

/// A texel and its neighbours, as far as they are not buried, with weights for a blur.
fn around(light: &[Option<Vec3>], size: UVec2, texel: UVec2) -> impl Iterator<Item = (f32, Vec3)> {
    grid(UVec2::splat(3)).filter_map(move |aside| {
        let other = (texel + aside).wrapping_sub(UVec2::ONE);
        let light =
            other.cmplt(size).all().then(|| light[(other.y * size.x + other.x) as usize])??;
        Some((((1 + aside.x % 2) * (1 + aside.y % 2)) as f32, light))
    })
}

fn grid(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

fn mean<'a>(lights: impl IntoIterator<Item = &'a Option<Vec3>>) -> Option<Vec3> {
    let sum: glam::Vec4 = lights.into_iter().flatten().map(|light| light.extend(1.0)).sum();
    (sum.w > 0.0).then(|| sum.truncate() / sum.w)
}
