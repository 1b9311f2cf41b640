//! Where the shadow maps lie.
//!
//! Each covers a ball around what is in view up to some distance. The ball's size does not depend
//! on where the camera points, and its place is rounded to whole texels of the world, so that
//! shadows keep still as the camera moves.

use glam::{DVec3, Mat4, Vec4};

use crate::ShadowSettings;
use crate::camera::Lens;
use crate::settings::MAX_CASCADES;

/// How far beyond its ball, towards the light, a map still catches what casts into it.
const CASTER_METRES: f64 = 400.0;
/// Room at a map's edge for rounding, filtering and bias.
const MARGIN_TEXELS: f64 = 5.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cascade {
    /// From positions about the eye. Depth is 1 nearest the light.
    pub(crate) projection: Mat4,
    /// The distance from the eye up to which it is used.
    pub(crate) end: f32,
    /// The width of a texel, in metres.
    pub(crate) texel: f32,
}

pub(crate) fn fit(
    settings: &ShadowSettings,
    lens: &Lens,
    eye: DVec3,
    towards_light: DVec3,
) -> [Cascade; MAX_CASCADES] {
    let (across, up) = towards_light.any_orthonormal_pair();
    let (sin, cos) = f64::from(lens.tangents.length()).atan().sin_cos();
    // The least ball around a cone of unit length, with a round end.
    let (ahead, radius) = if sin > cos { (cos, sin) } else { (0.5 / cos, 0.5 / cos) };
    let half_side = f64::from(settings.resolution) / 2.0;

    let mut cascades = [Cascade::default(); MAX_CASCADES];
    for (index, cascade) in (1..=settings.cascades).zip(&mut cascades) {
        let end = split(settings.distance.into(), f64::from(index) / f64::from(settings.cascades));
        let texel = radius * end / (half_side - MARGIN_TEXELS);
        let (half, centre) = (texel * half_side, eye + lens.forward.as_dvec3() * ahead * end);
        let row = |axis: DVec3, back: f64, length: f64| -> Vec4 {
            let start = (centre.dot(axis) / texel).round() * texel - back;
            (axis.extend(eye.dot(axis) - start) / length).as_vec4()
        };
        let depth = row(towards_light, half, 2.0 * half + CASTER_METRES);
        let rows = Mat4::from_cols(row(across, 0.0, half), row(up, 0.0, half), depth, Vec4::W);
        *cascade = Cascade { projection: rows.transpose(), end: end as f32, texel: texel as f32 };
    }
    cascades
}

/// Mostly in equal ratios from 1 m, as perspective wants, and partly in equal lengths.
fn split(distance: f64, share: f64) -> f64 {
    0.8 * distance.powf(share) + 0.2 * distance * share
}
