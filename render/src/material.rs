//! What surfaces are made of.

use crate::{Color, Texture};

/// A metallic-roughness surface. Draws of one mesh are merged unless their textures, alpha mode,
/// sides or shadow casting differ: colours and numbers cost nothing to vary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// Multiplies the mesh's own colours.
    pub color: Color,
    /// Multiplies the colour.
    pub color_texture: Option<Texture>,
    /// From 0, a mirror, to 1, chalk.
    pub roughness: f32,
    /// 1 for bare metal, and 0 for all else.
    pub metallic: f32,
    /// Its green multiplies the roughness, and its blue the metallic.
    pub surface_texture: Option<Texture>,
    /// Normals in tangent space, with green towards the top of the image.
    pub normal_texture: Option<Texture>,
    /// The light that it gives off, which may pass 1.
    pub emissive: Color,
    /// Multiplies the light given off.
    pub emissive_texture: Option<Texture>,
    /// What the colour's alpha means.
    pub alpha: Alpha,
    /// Whether the backs of triangles are drawn.
    pub double_sided: bool,
    /// Whether it shows its colour whatever the light.
    pub unlit: bool,
    /// Whether the scene's [`Lightmap`](crate::Lightmap), if it has one, stands in for the sun and
    /// the sky. Point lights add to it.
    pub lightmapped: bool,
    /// Whether it casts a shadow. A blended surface never does.
    pub shadow: ShadowCasting,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Where it is under this value, there is a hole.
    Cutout(f32),
    /// How much it hides of what is behind.
    Blend,
}

/// Whether a surface casts a shadow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShadowCasting {
    /// It does, with the sides that are drawn.
    On,
    /// Light passes through it.
    Off,
    /// It does with both sides, whichever are drawn.
    DoubleSided,
    /// It does, and is not seen itself.
    ShadowsOnly,
}

impl Material {
    /// A matt, opaque surface of one colour.
    pub fn new(color: Color) -> Self {
        Self {
            color,
            color_texture: None,
            roughness: 0.85,
            metallic: 0.0,
            surface_texture: None,
            normal_texture: None,
            emissive: Color::BLACK,
            emissive_texture: None,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            lightmapped: false,
            shadow: ShadowCasting::On,
        }
    }

    /// A surface that ignores light and casts no shadow, as markers do.
    pub fn unlit(color: Color) -> Self {
        Self { unlit: true, shadow: ShadowCasting::Off, ..Self::new(color) }
    }

    /// In the order that the shader binds them.
    pub(crate) fn textures_mut(&mut self) -> [Option<&mut Texture>; 4] {
        let Self { color_texture, surface_texture, normal_texture, emissive_texture, .. } = self;
        [color_texture, surface_texture, normal_texture, emissive_texture].map(Option::as_mut)
    }

    pub(crate) fn textures(&self) -> [Option<&Texture>; 4] {
        [&self.color_texture, &self.surface_texture, &self.normal_texture, &self.emissive_texture]
            .map(Option::as_ref)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Color::WHITE)
    }
}
