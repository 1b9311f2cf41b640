//! Lamps and the sun, as the light compilers read them.

use demesne_level::{Falloff, Light, Sky, Spotlight};
use glam::DVec3;

use super::keys::{Keys, direction};
use super::notes::Topic;
use super::{Scale, upright};

/// The level of light that is white here.
pub(super) const WHITE: f64 = 200.0;
/// The compilers' curves are matched at this many units from a lamp.
const MATCHED_AT: f64 = 96.0;
/// A lamp that never fades to nothing is cut off at this.
const FAINT: f64 = 0.02;

/// `target` is the origin of the entity that it names.
pub(super) fn lamp(
    keys: &Keys<'_>,
    origin: DVec3,
    target: Option<DVec3>,
    scale: Scale,
) -> Option<Light> {
    let mut light = Light::at(scale.point(origin).as_vec3());
    // Half-Life gives a colour before the level.
    let written =
        keys.numbers("light", 1).or_else(|| keys.numbers("_light", 1)).unwrap_or_default();
    let level = written.last().copied().filter(|&it| it != 0.0).unwrap_or(300.0);
    if level < 0.0 {
        keys.note(Topic::Dropped, "its light is negative");
        return None;
    }
    let tint = written.first_chunk().map(|&it| DVec3::from(it));
    let tint = keys.vector("_color").or_else(|| keys.vector("color")).or(tint);
    light.color = tint.map_or(light.color, color);

    let fade = keys.number_or("wait", 1.0).abs();
    let share = match keys.number("delay").unwrap_or(0.0) as i64 {
        1 => Some(128.0 / MATCHED_AT),
        2 => Some((128.0 / MATCHED_AT).powi(2)),
        5 => Some((128.0 / (128.0 + MATCHED_AT)).powi(2)),
        3 | 4 => {
            keys.note(Topic::Arranged, "it fades slowly, where it did not fade at all");
            None
        }
        _ => None,
    };
    let is_endless = matches!(keys.number("delay"), Some(3.0 | 4.0));
    let strength = share.map_or(1.0, |it| it * (1.0 + scale.metres(MATCHED_AT / fade).powi(2)));
    let strength = (strength * level / WHITE).min(1e6);
    let range = match share {
        Some(_) => (strength / FAINT).sqrt().min(64.0),
        None => scale.metres(if is_endless { 2048.0 } else { level / fade }),
    };
    light.falloff = if share.is_some() { Falloff::InverseSquare } else { Falloff::Linear };
    (light.strength, light.range) = (rounded(strength), rounded(range.clamp(0.01, 4096.0)));

    let aimed = keys.vector("mangle").map(|it| direction(it.x, it.y));
    let aimed = target.map(|it| it - origin).or(aimed).and_then(DVec3::try_normalize);
    // Quake 2 gives half of the cone.
    let cone = keys.number_or("angle", keys.number_or("_cone", 20.0) * 2.0).to_radians();
    let cone = rounded(cone.abs().clamp(0.01, std::f64::consts::TAU));
    light.spot = aimed.map(|way| Spotlight::new(upright(way).as_vec3(), cone));
    Some(light)
}

/// `has_sky` is whether any brush is of sky.
pub(super) fn sky(world: &Keys<'_>, has_sky: bool) -> Option<Sky> {
    let sun =
        world.number("_sunlight").or_else(|| world.number("_sun_light")).filter(|&it| it > 0.0);
    let mut sky = Sky::default();
    sky.sun = sun.map_or(sky.sun, |level| rounded((level / WHITE * 1.5).min(8.0)));
    sky.sun_color = world.vector("_sunlight_color").map_or(sky.sun_color, color);
    sky.color = world.vector("_sunlight2_color").map_or(sky.color, color);
    if let Some(angles) = world.vector("_sun_mangle").or_else(|| world.vector("_sunlight_mangle")) {
        let towards = -upright(direction(angles.x, angles.y));
        sky.hour = rounded(6.0 + towards.x.clamp(-1.0, 1.0).acos().to_degrees() / 15.0);
        sky.latitude = rounded(towards.z.atan2(towards.y.abs()).clamp(-1.5, 1.5));
    }
    (has_sky || sun.is_some()).then_some(sky)
}

/// From 0 to 1, or else to 255.
fn color(written: DVec3) -> u32 {
    let bytes = if written.max_element() <= 1.0 { written * 255.0 } else { written };
    let [r, g, b] = bytes.round().to_array().map(|it| it as u8);
    u32::from_be_bytes([0, r, g, b])
}

pub(super) fn rounded(number: f64) -> f32 {
    ((number * 1000.0).round() / 1000.0 + 0.0) as f32
}
