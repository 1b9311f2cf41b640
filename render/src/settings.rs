//! What a player may trade between looks and speed.

use glam::UVec2;
use serde::{Deserialize, Serialize};

use crate::geometry::within;

/// How a [`Renderer`](crate::Renderer) draws. A field that a file leaves out has its desktop
/// value, and one out of range is held to its range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GraphicsSettings {
    /// The world is drawn at this multiple of the target's size, from 0.25 to 2.
    pub render_scale: f32,
    /// The most pixels drawn along one logical pixel of a dense display, from 0.5 to 8.
    pub pixel_ratio_cap: f32,
    /// How edges are smoothed.
    pub antialiasing: Antialiasing,
    /// The shadows of the sun and moon.
    pub shadows: ShadowSettings,
    /// Whether bright things glow.
    pub bloom: bool,
    /// Whether water mirrors what is on screen, and not only the sky.
    pub water_reflections: bool,
    /// How far away blades of grass are drawn, from 0 to 100 m.
    pub grass_distance: f32,
}

/// A way to smooth edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Antialiasing {
    /// Edges are left jagged.
    Off,
    /// A filter over the finished picture.
    Fxaa,
    /// Four samples a pixel.
    Msaa,
}

/// Cascaded shadow maps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ShadowSettings {
    /// How many maps share the distance, up to 4. With 0 there are no shadows.
    pub cascades: u32,
    /// Texels along a map's side, from 64 to 4096.
    pub resolution: u32,
    /// How far from the eye shadows reach, from 4 to 2,000 m.
    pub distance: f32,
    /// The angle by which shadows follow the sun, up to 0.2 radians. Between steps their edges
    /// keep still.
    pub sun_step: f32,
}

pub(crate) const MAX_CASCADES: usize = 4;

impl GraphicsSettings {
    /// MSAA, every effect, and shadows to 110 m in 4 cascades of 2048.
    pub fn desktop() -> Self {
        Self {
            render_scale: 1.0,
            pixel_ratio_cap: 2.0,
            antialiasing: Antialiasing::Msaa,
            shadows: ShadowSettings::default(),
            bloom: true,
            water_reflections: true,
            grass_distance: 48.0,
        }
    }

    /// FXAA, a pixel ratio of at most 1.5, and shadows to 48 m in 2 cascades of 1024.
    pub fn phone() -> Self {
        let shadows = ShadowSettings::default();
        Self {
            render_scale: 1.0,
            pixel_ratio_cap: 1.5,
            antialiasing: Antialiasing::Fxaa,
            shadows: ShadowSettings { cascades: 2, resolution: 1024, distance: 48.0, ..shadows },
            bloom: false,
            water_reflections: false,
            grass_distance: 0.0,
        }
    }

    /// The preset named `desktop` or `phone`.
    pub fn preset(name: &str) -> Option<Self> {
        match name {
            "desktop" => Some(Self::desktop()),
            "phone" => Some(Self::phone()),
            _ => None,
        }
    }

    pub(crate) fn in_range(self) -> Self {
        Self {
            render_scale: within(self.render_scale, 0.25, 2.0),
            pixel_ratio_cap: within(self.pixel_ratio_cap, 0.5, 8.0),
            grass_distance: within(self.grass_distance, 0.0, 100.0),
            shadows: ShadowSettings {
                cascades: self.shadows.cascades.min(MAX_CASCADES as u32),
                resolution: self.shadows.resolution.clamp(64, 4096),
                distance: within(self.shadows.distance, 4.0, 2000.0),
                sun_step: within(self.shadows.sun_step, 0.0, 0.2),
            },
            ..self
        }
    }

    /// The size at which the world is drawn for a target.
    pub(crate) fn drawn_size(&self, target: UVec2, pixel_ratio: f32) -> UVec2 {
        let scale =
            self.render_scale * self.pixel_ratio_cap / pixel_ratio.max(self.pixel_ratio_cap);
        (target.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
    }
}

impl Default for GraphicsSettings {
    fn default() -> Self {
        Self::desktop()
    }
}

impl Default for ShadowSettings {
    fn default() -> Self {
        Self { cascades: 4, resolution: 2048, distance: 110.0, sun_step: 0.004 }
    }
}
