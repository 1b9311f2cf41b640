//! Colours.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// A colour in linear light, with an alpha that is not multiplied in.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity, from 0 to 1.
    pub a: f32,
}

impl Color {
    /// Leaves whatever it tints as it was.
    pub const WHITE: Self = Self::linear(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::linear(0.0, 0.0, 0.0);

    /// An opaque colour from linear components. Those of a light may pass 1.
    pub const fn linear(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// An opaque colour from sRGB `0xRRGGBB`, as a colour picker gives it.
    pub fn hex(srgb: u32) -> Self {
        let [_, r, g, b] = srgb.to_be_bytes().map(|byte| match f32::from(byte) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        });
        Self::linear(r, g, b)
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// The colour made `factor` times as bright, with the same opacity.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { r: self.r * factor, g: self.g * factor, b: self.b * factor, a: self.a }
    }

    pub(crate) fn rgb(self) -> Vec3 {
        Vec3::new(self.r, self.g, self.b)
    }

    pub(crate) fn rgba(self) -> Vec4 {
        Vec4::new(self.r, self.g, self.b, self.a)
    }

    pub(crate) fn from_array([r, g, b, a]: [f32; 4]) -> Self {
        Self { r, g, b, a }
    }
}
