//! A level as its author writes it.

mod brush;
mod read;
mod validate;
mod write;

use std::collections::BTreeMap;

use demesne_domains::{Heightfield, Value, Vec2, Vec3};
use demesne_physics::{HeightfieldError, math};
use serde::{Deserialize, Serialize};

pub use brush::{Brush, Form, Rise, Shadow};

/// Brushes, lights, entities and perhaps a heightfield. `docs/levels.md` explains each key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// How finely it is baked.
    pub bake: BakeSettings,
    /// With none, no light comes from outside.
    pub sky: Option<Sky>,
    /// By name. Letter case does not tell them apart.
    pub materials: BTreeMap<String, Material>,
    /// Its ground.
    pub heightfield: Option<Land>,
    /// All that belongs to no entity.
    pub brushes: Vec<Brush>,
    /// Its lamps.
    pub lights: Vec<Light>,
    /// Doors, starts, monsters, probes and the like.
    pub entities: Vec<LevelEntity>,
}

/// How finely a level is baked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The side of a texel in metres. A level too large for it gets larger ones.
    pub texel_size: f32,
    /// The rays with which a texel gathers its last bounce.
    pub samples: u32,
    /// How often light bounces.
    pub bounces: u32,
    /// Light that is everywhere, as a share of white.
    pub ambient: f32,
    /// The side of a cell of visibility in metres. A level too large for it gets larger ones.
    pub cell_size: f32,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self { texel_size: 0.25, samples: 128, bounces: 3, ambient: 0.0, cell_size: 4.0 }
    }
}

/// The sun and the sky, which stand still.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sky {
    /// The time of day. The sun rises towards +x at 6.
    pub hour: f32,
    /// How far the noon sun leans towards +z, in radians.
    pub latitude: f32,
    /// As `0xrrggbb`.
    pub sun_color: u32,
    /// Multiplies that.
    pub sun: f32,
    /// The light of the rest of the sky, as `0xrrggbb`.
    pub color: u32,
}

impl Default for Sky {
    fn default() -> Self {
        Self { hour: 10.0, latitude: 0.6, sun_color: 0xfff5e4, sun: 1.8, color: 0x869bbc }
    }
}

impl Sky {
    /// The direction towards the sun.
    pub fn towards_sun(&self) -> Vec3 {
        let (up, east) = math::sin_cos((self.hour / 24.0 - 0.25) * std::f32::consts::TAU);
        let (lean, rise) = math::sin_cos(self.latitude);
        Vec3::new(east, up * rise, up * lean)
    }
}

/// What a face is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Material {
    /// As `0xrrggbb`.
    pub color: u32,
    /// Drawn over the colour.
    pub pattern: Option<Pattern>,
    /// A PNG or JPEG file in the world's folder, which multiplies the colour.
    pub texture: Option<String>,
    /// The metres in which either repeats.
    pub scale: f32,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// 1 for bare metal.
    pub metallic: f32,
    /// The multiple of its colour that it gives off, and lights the level with.
    pub glow: f32,
    /// It is not drawn, and stops neither light nor sight.
    pub hidden: bool,
    /// Blasts cut the brushes that are made of it.
    pub breakable: bool,
}

impl Material {
    /// A matt material of one colour.
    pub const fn new(color: u32) -> Self {
        Self {
            color,
            pattern: None,
            texture: None,
            scale: 2.0,
            roughness: 0.9,
            metallic: 0.0,
            glow: 0.0,
            hidden: false,
            breakable: false,
        }
    }
}

/// That of a face which names none.
pub(crate) static PLAIN: Material = Material::new(0xb4b4b4);

impl Default for Material {
    fn default() -> Self {
        PLAIN.clone()
    }
}

/// A texture that clients make for themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Pattern {
    Bricks,
    Planks,
    Tiles,
    Stone,
    Metal,
}

impl Pattern {
    const WORDS: [(&str, Self); 5] = [
        ("bricks", Self::Bricks),
        ("planks", Self::Planks),
        ("tiles", Self::Tiles),
        ("stone", Self::Stone),
        ("metal", Self::Metal),
    ];
}

/// A heightfield.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Land {
    /// The x and z of its first sample.
    pub origin: Vec2,
    /// The metres between samples.
    pub cell_size: f32,
    /// Rows along z, of samples along x.
    pub heights: Vec<Vec<f32>>,
    /// The name of its material.
    pub material: Option<String>,
}

impl Land {
    /// Ground of the plain material.
    pub fn new(origin: Vec2, cell_size: f32, heights: Vec<Vec<f32>>) -> Self {
        Self { origin, cell_size, heights, material: None }
    }

    pub(crate) fn heightfield(&self) -> Result<Heightfield, HeightfieldError> {
        let (columns, rows) = (self.heights.first().map_or(0, Vec::len), self.heights.len());
        let heights = self.heights.concat();
        Heightfield::new(columns as u32, rows as u32, self.cell_size, self.origin, heights)
    }
}

/// A lamp.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Light {
    /// Where it is.
    pub pos: Vec3,
    /// As `0xrrggbb`.
    pub color: u32,
    /// Multiplies that.
    pub strength: f32,
    /// The distance at which it has faded to nothing.
    pub range: f32,
    /// How it fades.
    pub falloff: Falloff,
    /// Its own size, which softens its shadows.
    pub radius: f32,
    /// With none it shines all round.
    pub spot: Option<Spotlight>,
}

impl Light {
    /// A white lamp as strong as a torch.
    pub fn at(pos: impl Into<Vec3>) -> Self {
        let (pos, falloff) = (pos.into(), Falloff::InverseSquare);
        Self { pos, color: 0xffffff, strength: 8.0, range: 12.0, falloff, radius: 0.1, spot: None }
    }
}

/// How a lamp fades.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Falloff {
    /// As 1 / (1 + distance²), like the renderer's own lights.
    InverseSquare,
    /// Evenly over its range.
    Linear,
}

impl Falloff {
    const WORDS: [(&str, Self); 2] =
        [("inverse-square", Self::InverseSquare), ("linear", Self::Linear)];
}

/// The cone of a lamp.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spotlight {
    /// The way that it shines.
    pub direction: Vec3,
    /// From side to side, in radians. The outer fifth fades.
    pub angle: f32,
}

impl Spotlight {
    /// A cone of this direction and angle.
    pub fn new(direction: Vec3, angle: f32) -> Self {
        Self { direction, angle }
    }
}

/// Something placed in a level: at a point, or made of brushes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelEntity {
    /// One of the game's types, or [`Probe::KIND`].
    pub kind: String,
    /// Where it is, unless it has brushes.
    pub pos: Option<Vec3>,
    /// Which way it faces, unless it has brushes.
    pub yaw: Option<f32>,
    /// Its shape, where it is at rest.
    pub brushes: Vec<Brush>,
    /// A patch on its type's defaults.
    pub props: BTreeMap<String, Value>,
    /// Only for a reflection probe.
    pub probe: Probe,
}

impl LevelEntity {
    /// One that has nothing but its kind.
    pub fn of(kind: impl Into<String>) -> Self {
        let (brushes, props, probe) = Default::default();
        Self { kind: kind.into(), pos: None, yaw: None, brushes, props, probe }
    }

    /// Gives it a position.
    #[must_use]
    pub fn at(self, pos: impl Into<Vec3>) -> Self {
        Self { pos: Some(pos.into()), ..self }
    }

    /// Gives it a brush.
    #[must_use]
    pub fn with_brush(mut self, brush: Brush) -> Self {
        self.brushes.push(brush);
        self
    }

    /// Gives it a property.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.props.insert(name.into(), value.into());
        self
    }

    pub(crate) fn is(&self, kind: &str) -> bool {
        self.kind.trim().replace(['_', ' '], "-").eq_ignore_ascii_case(kind)
    }

    /// Whether its brushes only mark out a volume, and so are not drawn.
    pub(crate) fn is_volume(&self) -> bool {
        ["trigger", "exit", "water"].iter().any(|kind| self.is(kind))
    }
}

/// The options of a reflection probe. Each has a method that fills in its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the methods of the same names say")]
pub struct Probe {
    pub radius: Option<f32>,
    pub intensity: Option<f32>,
    pub face_size: Option<u32>,
    pub levels: Option<u32>,
    pub near: Option<f32>,
    pub far: Option<f32>,
}

impl Probe {
    /// The kind of entity that is one.
    pub const KIND: &str = "reflection-probe";

    /// How far from it surfaces reflect it: 10 m.
    pub fn radius(&self) -> f32 {
        self.radius.unwrap_or(10.0)
    }

    /// Multiplies what is reflected: 1.
    pub fn intensity(&self) -> f32 {
        self.intensity.unwrap_or(1.0)
    }

    /// Texels along a side of each of its six faces: 64.
    pub fn face_size(&self) -> u32 {
        self.face_size.unwrap_or(64)
    }

    /// How many ever coarser pictures it has, for ever rougher surfaces: down to faces of 2 texels.
    pub fn levels(&self) -> u32 {
        self.levels.unwrap_or(self.face_size().max(2).ilog2())
    }

    /// It shows nothing nearer than this: 0.1 m.
    pub fn near(&self) -> f32 {
        self.near.unwrap_or(0.1)
    }

    /// It shows nothing further than this: 200 m.
    pub fn far(&self) -> f32 {
        self.far.unwrap_or(200.0)
    }
}

impl Level {
    /// The material of this name. With none, or an unknown one, it is a plain grey.
    pub fn material(&self, name: Option<&str>) -> &Material {
        name.and_then(|name| self.find_material(name)).unwrap_or(&PLAIN)
    }

    fn find_material(&self, name: &str) -> Option<&Material> {
        let alike = || self.materials.iter().find(|it| it.0.eq_ignore_ascii_case(name.trim()));
        self.materials.get(name).or_else(|| alike().map(|(_, material)| material))
    }

    pub(crate) fn probes(&self) -> impl Iterator<Item = (Vec3, &Probe)> {
        let probes = self.entities.iter().filter(|entity| entity.is(Probe::KIND));
        probes.map(|entity| (entity.pos.unwrap_or_default(), &entity.probe))
    }
}
