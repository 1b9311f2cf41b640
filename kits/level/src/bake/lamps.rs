//! The light that comes straight from lamps, the sun and the sky.

use demesne_domains::{Aabb, Random, Vec3};
use demesne_physics::math;

use super::rgbm::linear;
use super::tracer::Tracer;
use crate::{Falloff, Level, Light};

pub(super) const FAR_M: f32 = 16_384.0;
/// About three times the sun's own, which hides the steps in a shadow's edge.
const SUN_RADIUS: f32 = 0.015;
/// Fainter light is not worth a ray.
const FAINTEST: f32 = 5e-4;

pub(super) struct Lamps {
    all: Vec<Lamp>,
    /// The way to it, and its light, while it is up.
    sun: Option<(Vec3, Vec3)>,
    sky: Vec3,
}

pub(super) struct Lamp {
    light: Light,
    color: Vec3,
    /// Its axis, and the cosines at which it starts to fade and is gone.
    cone: Option<(Vec3, f32, f32)>,
}

impl Lamps {
    pub(super) fn of(level: &Level) -> Self {
        let lamp = |&light: &Light| Lamp {
            light,
            color: linear(light.color) * light.strength,
            cone: light.spot.map(|spot| {
                let cosine =
                    |share: f32| math::cos(spot.angle.min(std::f32::consts::TAU) * share / 2.0);
                (spot.direction.normalize(), cosine(0.8), cosine(1.0))
            }),
        };
        let sun = level.sky.map(|sky| (sky.towards_sun(), linear(sky.sun_color) * sky.sun));
        Self {
            all: level.lights.iter().map(lamp).collect(),
            sun: sun.filter(|(way, _)| way.y > 0.0),
            sky: level.sky.map_or(Vec3::ZERO, |sky| linear(sky.color)),
        }
    }

    pub(super) fn reaching(&self, bounds: Aabb) -> Vec<&Lamp> {
        let reaches =
            |it: &&Lamp| bounds.clamp(it.light.pos).distance(it.light.pos) < it.light.range;
        self.all.iter().filter(reaches).collect()
    }

    /// The way to the sun and its light, if one ray from `point` reaches it.
    pub(super) fn sun(
        &self,
        tracer: &Tracer,
        point: Vec3,
        random: &mut Random,
    ) -> Option<(Vec3, Vec3)> {
        let (way, light) = self.sun?;
        let ray = (way + in_ball(random) * SUN_RADIUS).normalize();
        tracer.is_clear(point, ray, FAR_M).then_some((way, light))
    }

    /// What a ray that meets nothing sees. Below the horizon that is plain ground.
    pub(super) fn sky(&self, direction: Vec3) -> Vec3 {
        if direction.y >= 0.0 { self.sky } else { self.sky * 0.3 }
    }
}

impl Lamp {
    /// The way to it from `point` and its light there, if it is on the side that `facing` points to
    /// and one ray reaches it.
    #[inline]
    pub(super) fn shine(
        &self,
        tracer: &Tracer,
        point: Vec3,
        facing: Vec3,
        random: &mut Random,
    ) -> Option<(Vec3, Vec3)> {
        let Light { pos, range, radius, falloff, .. } = self.light;
        let (way, distance) = (pos - point).normalize_and_length();
        if distance >= range || way.dot(facing) < 0.0 {
            return None;
        }
        let (share, square) = (distance / range, |it: f32| it * it);
        let faded = match falloff {
            Falloff::InverseSquare => {
                square(1.0 - square(square(share))) / (1.0 + square(distance))
            }
            Falloff::Linear => 1.0 - share,
        };
        let aimed = self.cone.map_or(1.0, |(axis, inner, outer)| {
            ((-way.dot(axis) - outer) / (inner - outer).max(1e-6)).clamp(0.0, 1.0)
        });
        let light = self.color * (faded * aimed);
        if light.max_element() <= FAINTEST {
            return None;
        }
        // No part of a lamp may be on the far side of the wall that it hangs on.
        let source =
            Some(pos + in_ball(random) * radius).filter(|&it| tracer.is_clear_between(pos, it));
        tracer.is_clear_between(point, source.unwrap_or(pos)).then_some((way, light))
    }
}

fn in_ball(random: &mut Random) -> Vec3 {
    loop {
        let point = Vec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0)));
        if point.length_squared() <= 1.0 {
            return point;
        }
    }
}
