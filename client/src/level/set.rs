//! A level as the renderer takes it. All of this is made off the main thread.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use demesne_level::{Cells, Cut, Pattern, Scenery, Shadow, Surface};
use demesne_render::{
    BakedLight, Color, LightGrid, LightPoint, Lightmap, Material, Mesh, ReflectionProbe,
    ShadowCasting, Texture, TextureOptions, Vertex,
};
use glam::Vec3;

use super::chart::Floors;
use super::patterns::{self, Painted};
use crate::Files;

/// Of all of a level's images, which is 1 GiB decoded. Past it, materials are plain.
const MOST_PIXELS: u64 = 1 << 28;

pub(super) type Pieces = Vec<(Mesh, Material)>;

pub(super) struct Set {
    pub(super) scenery: Scenery,
    pub(super) regions: Vec<(Cells, Pieces)>,
    pub(super) baked: Option<BakedLight>,
    pub(super) floors: Floors,
    /// For the player, once.
    pub(super) warnings: Vec<String>,
    /// By their names in lower case.
    palette: HashMap<String, Material>,
}

#[derive(Default)]
struct Textures {
    patterns: HashMap<Pattern, Option<Painted>>,
    files: HashMap<String, Option<Texture>>,
    pixels: u64,
    warnings: Vec<String>,
}

impl Set {
    pub(super) fn load(path: &str, files: &mut Files<'_>) -> Result<Self> {
        let scenery = Scenery::from_bytes(&files.read(path)?)?;
        let mut textures = Textures::default();
        let materials = scenery.level().materials.iter();
        let palette =
            materials.map(|(name, it)| (name.to_ascii_lowercase(), textures.dress(it, files)));
        let mut set = Self {
            palette: palette.collect(),
            baked: scenery.light().map(baked).transpose()?,
            floors: Floors::new(&scenery.floors()),
            warnings: textures.warnings,
            regions: Vec::new(),
            scenery,
        };
        let regions = set.scenery.regions().into_iter();
        set.regions = regions.map(|region| (region.cells, set.pieces(region.surfaces))).collect();
        Ok(set)
    }

    pub(super) fn fixture(&self, key: i64, cuts: &[Cut]) -> Pieces {
        self.pieces(self.scenery.fixture_surfaces(key, cuts))
    }

    fn pieces(&self, surfaces: Vec<Surface>) -> Pieces {
        let piece = |surface: Surface| {
            let vertices = Vec::from_iter(surface.vertices.iter().map(|corner| {
                let mut vertex = Vertex::new(corner.position, corner.normal);
                (vertex.uv, vertex.lightmap) = (corner.uv, corner.lightmap);
                vertex
            }));
            let named = surface.material.and_then(|name| self.palette.get(&name).cloned());
            let mut material = named.unwrap_or_else(|| plain(&Default::default()));
            material.shadow = match surface.shadow {
                Shadow::Off => ShadowCasting::Off,
                Shadow::DoubleSided => ShadowCasting::DoubleSided,
                Shadow::ShadowsOnly => ShadowCasting::ShadowsOnly,
                _ => ShadowCasting::On,
            };
            Some((Mesh::new(&vertices, surface.indices).ok()?, material))
        };
        surfaces.into_iter().filter_map(piece).collect()
    }
}

impl Textures {
    fn dress(&mut self, declared: &demesne_level::Material, files: &mut Files<'_>) -> Material {
        let mut material = plain(declared);
        let painted = |it| self.patterns.entry(it).or_insert_with(|| paint(it)).clone();
        if let Some(Painted { color, normal, gain }) = declared.pattern.and_then(painted) {
            (material.color_texture, material.normal_texture) = (Some(color), Some(normal));
            material.color = material.color.scaled(gain);
        }
        if let Some(path) = &declared.texture {
            if !self.files.contains_key(path) {
                let failed = |error| format!("the texture {path:?} is left out: {error:#}");
                let loaded = self.image(path, files).map_err(|it| self.warnings.push(failed(it)));
                self.files.insert(path.clone(), loaded.ok());
            }
            material.color_texture = self.files[path].clone();
        }
        material.emissive = material.color.scaled(declared.glow);
        material.emissive_texture = material.color_texture.clone();
        material
    }

    fn image(&mut self, path: &str, files: &mut Files<'_>) -> Result<Texture> {
        ensure!(self.pixels < MOST_PIXELS, "the level's textures are over 1 GiB when decoded");
        let texture = Texture::decode(&files.read(path)?, TextureOptions::default())?;
        self.pixels += u64::from(texture.size().element_product());
        Ok(texture)
    }
}

fn plain(declared: &demesne_level::Material) -> Material {
    let mut material = Material::new(Color::hex(declared.color));
    (material.roughness, material.metallic) = (declared.roughness, declared.metallic);
    material.lightmapped = true;
    material
}

fn paint(pattern: Pattern) -> Option<Painted> {
    patterns::painted(match pattern {
        Pattern::Bricks => patterns::bricks,
        Pattern::Planks => patterns::planks,
        Pattern::Tiles => patterns::tiles,
        Pattern::Stone => patterns::stone,
        Pattern::Metal => patterns::metal,
        _ => return None,
    })
}

fn baked(light: &demesne_level::BakedLight) -> Result<BakedLight> {
    let demesne_level::LightGrid { origin, spacing, counts, .. } = light.grid;
    let points = light.grid.points().map(|it| it.map(|(faces, sun)| LightPoint { faces, sun }));
    let points = Vec::from_iter(points);
    let grid = LightGrid::new(origin.as_dvec3(), Vec3::splat(spacing), counts.into(), &points);
    let texels = Vec::from_iter(light.probes.iter().map(|it| Vec::from_iter(it.levels()).concat()));
    let probes = light.probes.iter().zip(&texels).map(|(baked, texels)| {
        let (position, levels) = (baked.position.as_dvec3(), baked.levels().len() as u32);
        let mut probe =
            ReflectionProbe::new(position, baked.radius, baked.face_size, levels, texels);
        probe.intensity = baked.intensity;
        probe
    });
    let lightmap = Lightmap::new(light.lightmap.size().into(), light.lightmap.texels());
    Ok(BakedLight::new(Some(lightmap), Some(grid), &Vec::from_iter(probes))?)
}
