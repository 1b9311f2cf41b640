//! Colours: as authors write them, and as bakes keep them.

use demesne_domains::Vec3;
use glam::DVec3;

use crate::Material;

/// The brightest light that a texel holds.
const RANGE: f32 = 8.0;
/// So that light dies away even in a white room.
const MOST_ALBEDO: f32 = 0.9;

/// The light in a texel: red, green and blue, each times the fourth byte, up to 8. A white surface
/// shows that colour.
pub fn decode_rgbm([r, g, b, m]: [u8; 4]) -> Vec3 {
    Vec3::new(r.into(), g.into(), b.into()) * (f32::from(m) * RANGE / (255.0 * 255.0))
}

pub(super) fn encode(light: Vec3) -> [u8; 4] {
    // What is too bright keeps its hue.
    let light = light.max(Vec3::ZERO) / light.max_element().max(RANGE);
    let m = (light.max_element() * 255.0).ceil().max(1.0);
    let [r, g, b] = (light * (255.0 * 255.0 / m)).round().to_array().map(|it| it as u8);
    [r, g, b, m as u8]
}

/// From sRGB, by a polynomial that is within 0.002 of its curve and the same on every processor.
pub(super) fn linear(color: u32) -> Vec3 {
    let [_, r, g, b] = color.to_be_bytes();
    let it = DVec3::new(r.into(), g.into(), b.into()) / 255.0;
    (it * (it * (it * 0.3053 + 0.6822) + 0.0125)).as_vec3()
}

impl Material {
    /// The share of light that it bounces. A texture is taken to be a middling grey.
    pub(crate) fn albedo(&self) -> Vec3 {
        let shade = match (&self.texture, self.pattern) {
            (Some(_), _) => 0.4,
            (_, Some(_)) => 0.8,
            _ => 1.0,
        };
        (linear(self.color) * shade).min(Vec3::splat(MOST_ALBEDO))
    }

    pub(crate) fn emission(&self) -> Vec3 {
        linear(self.color) * self.glow
    }
}
