//! Makes the land from a seed. Each column depends on nothing but the seed and the declaration.
//!
//! Saves hold only edits, so whatever changes a single generated block needs a new [`Generator::VERSION`],
//! with the old way kept for the saves that pin it.

mod features;
mod noise;

use std::sync::Arc;

use glam::{IVec3, Vec3};

use self::noise::Noise;
use crate::{Block, CHUNK, Catalogue, Chunk, Column, Ore};

/// Climates are this many times as wide as hills.
const CLIMATE_SCALE: f32 = 3.0;
const SOIL_DEPTH: i32 = 3;

/// Generates the columns of one world.
#[derive(Debug)]
pub struct Generator {
    catalogue: Arc<Catalogue>,
    height: i32,
    rock: Block,
    floor: Option<Block>,
    shore: Option<Block>,
    /// With its level.
    sea: Option<(Block, i32)>,
    countries: Vec<Country>,
    ores: Vec<(Block, Ore, Noise)>,
    hills: Noise,
    climate: Noise,
    tunnels: [Noise; 2],
    trees: Noise,
    plants: Noise,
}

/// A biome, with its blocks numbered.
#[derive(Debug, Default)]
struct Country {
    climate: [f32; 2],
    relief: f32,
    top: Option<Block>,
    soil: Option<Block>,
    trees: f32,
    trunk: Option<Block>,
    leaves: Option<Block>,
    plants: Vec<(Block, f32)>,
}

/// The land at one x and z.
#[derive(Clone, Copy)]
struct Spot<'a> {
    /// The least y above it.
    height: i32,
    country: &'a Country,
    is_shore: bool,
}

/// A column that is being made, with x counting fastest, then z, then y.
struct Draft {
    corner: IVec3,
    blocks: Vec<Block>,
}

impl Generator {
    /// Of the way in which it generates. A save pins it.
    pub const VERSION: u32 = 1;

    /// For a declaration that has no [faults](crate::Declaration::faults).
    pub fn new(catalogue: Arc<Catalogue>, seed: u64) -> Self {
        let land = &catalogue.declaration().generation;
        let named = |name: &str| catalogue.block(name).unwrap_or(Block::UNKNOWN);
        let optional = |name: &Option<String>| name.as_deref().map(named);
        let mut countries = Vec::from_iter(land.biomes.values().map(|it| Country {
            climate: [it.warmth, it.wetness],
            relief: it.relief,
            top: optional(&it.top),
            soil: optional(&it.soil),
            trees: it.trees,
            trunk: optional(&it.trunk),
            leaves: optional(&it.leaves),
            plants: it.plants.iter().map(|(name, &share)| (named(name), share)).collect(),
        }));
        countries
            .extend(land.biomes.is_empty().then(|| Country { relief: 1.0, ..Country::default() }));
        let noise = |purpose: &str| Noise::new(seed, purpose);
        let ore = |(name, ore): (&String, &Ore)| {
            (named(name), ore.clone(), noise(&format!("ore {name}")))
        };
        Self {
            height: land.height as i32,
            rock: named(&land.rock),
            floor: optional(&land.floor),
            shore: optional(&land.shore),
            sea: optional(&land.sea).map(|sea| (sea, land.sea_level as i32)),
            countries,
            ores: land.ores.iter().map(ore).collect(),
            hills: noise("hills"),
            climate: noise("climate"),
            tunnels: [noise("tunnels"), noise("other tunnels")],
            trees: noise("trees"),
            plants: noise("plants"),
            catalogue,
        }
    }

    /// The column whose least corner is 16 times this x and z.
    pub fn column(&self, [x, z]: [i32; 2]) -> Column {
        let corner = IVec3::new(x, 0, z) * CHUNK;
        let spots: [Spot<'_>; 256] = std::array::from_fn(|at| {
            self.spot(corner.x + at as i32 % 16, corner.z + at as i32 / 16)
        });
        let mut draft = Draft { corner, blocks: vec![Block::AIR; 256 * self.height as usize] };
        let top = spots.iter().map(|it| it.height).fold(self.sea.map_or(0, |it| it.1), i32::max);
        for (y, layer) in (0..top).zip(draft.blocks.chunks_exact_mut(256)) {
            layer.iter_mut().zip(&spots).for_each(|(block, spot)| *block = self.layer(spot, y));
        }
        self.add_ores(&mut draft);
        self.carve_caves(&mut draft, &spots);
        self.add_trees(&mut draft);
        self.add_plants(&mut draft, &spots);
        Column(draft.blocks.as_chunks().0.iter().map(|it| Arc::new(Chunk::pack(it))).collect())
    }

    /// The top of the land at a place, with no trees and no edits.
    pub fn height_at(&self, x: i32, z: i32) -> i32 {
        self.spot(x, z).height
    }

    /// Where players start: dry land as near to the origin as there is some.
    pub fn start(&self) -> Vec3 {
        let ring = |far: i32| (0..9).map(move |at| [at % 3 - 1, at / 3 - 1].map(|it| it * far * 8));
        let is_dry = |&[x, z]: &[i32; 2]| {
            let mut around = ring(1).map(|[dx, dz]| self.spot(x + dx, z + dz));
            around.all(|it| !it.is_shore) && self.tree_near(x, z).is_none()
        };
        let [x, z] = (0..256).flat_map(ring).find(is_dry).unwrap_or_default();
        IVec3::new(x, self.height_at(x, z), z).as_vec3() + Vec3::new(0.5, 0.0, 0.5)
    }

    fn spot(&self, x: i32, z: i32) -> Spot<'_> {
        let land = &self.catalogue.declaration().generation;
        let (across, along) = (x as f32 / land.scale, z as f32 / land.scale);
        let climate = [0, 1].map(|layer| {
            let fringe = self.climate.plane(across * 6.0, along * 6.0, layer + 2) * 0.02;
            self.climate.plane(across / CLIMATE_SCALE, along / CLIMATE_SCALE, layer) * 0.5
                + 0.5
                + fringe
        });
        // Relief is blended between biomes, so that their borders are no cliffs.
        let (mut country, mut best, mut relief, mut weights) = (&self.countries[0], 0.0, 0.0, 0.0);
        for other in &self.countries {
            let [warmer, wetter] = [0, 1].map(|it| other.climate[it] - climate[it]);
            let nearness = 1.0 / (warmer * warmer + wetter * wetter + 0.02);
            let weight = nearness * nearness * nearness;
            (relief, weights) = (relief + other.relief * weight, weights + weight);
            if weight > best {
                (country, best) = (other, weight);
            }
        }
        let rise = self.hills.hills(across, along) * land.hills;
        let rise = if rise > 0.0 { rise * relief / weights } else { rise };
        let height = ((land.ground as f32 + rise + 0.5) as i32).clamp(1, self.height);
        Spot { height, country, is_shore: self.sea.is_some_and(|(_, level)| height <= level + 1) }
    }

    #[inline]
    fn layer(&self, spot: &Spot<'_>, y: i32) -> Block {
        let Country { top, soil, .. } = *spot.country;
        let cover = match spot.height - y {
            ..=0 => return self.sea.filter(|it| y < it.1).map_or(Block::AIR, |it| it.0),
            _ if y == 0 => self.floor,
            depth if depth > 1 + SOIL_DEPTH => None,
            _ if spot.is_shore => self.shore.or(soil),
            1 => top,
            _ => soil,
        };
        cover.unwrap_or(self.rock)
    }
}

impl Draft {
    /// `None` outside the column.
    fn at(&mut self, cell: IVec3) -> Option<&mut Block> {
        let IVec3 { x, y, z } = cell - self.corner;
        let is_inside = (0..CHUNK).contains(&x) && (0..CHUNK).contains(&z) && y >= 0;
        self.blocks.get_mut(is_inside.then_some((y * 256 + z * 16 + x) as usize)?)
    }
}
