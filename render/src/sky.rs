//! The time of day and the weather, and the light that follows from them.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use crate::Color;
use crate::geometry::{smoothstep, within};

/// The sky. The sun rises towards +x, sets towards -x, and has the moon opposite it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// In days: 0 is midnight, 0.25 sunrise, 0.5 noon and 0.75 sunset. Whole days are ignored.
    pub time_of_day: f64,
    /// How far the noon sun leans from overhead towards +z, in radians.
    pub latitude: f32,
    /// How much of the sky is cloud, from 0 to 1.
    pub clouds: f32,
    /// The share of light that the air takes each metre, which pales distant hills. It comes on
    /// top of the [fog](crate::Camera::fog_band).
    pub haze: f32,
    /// The light of the sun, in place of the hour's. While it is black, no shadows are drawn.
    pub sunlight: Option<Color>,
    /// The light from all round, in place of the hour's.
    pub skylight: Option<Color>,
}

impl Default for Sky {
    fn default() -> Self {
        Self::at(0.42)
    }
}

impl Sky {
    /// A fair sky at this time of day.
    pub fn at(time_of_day: f64) -> Self {
        Self {
            time_of_day,
            latitude: 0.6,
            clouds: 0.45,
            haze: 0.0004,
            sunlight: None,
            skylight: None,
        }
    }

    /// A fair sky with the sun in this direction, which is above the horizon.
    pub fn with_sun(towards: Vec3) -> Self {
        let towards = towards.normalize_or(Vec3::Y);
        let risen = f64::from(towards.x).clamp(-1.0, 1.0).acos();
        Self { latitude: towards.z.atan2(towards.y.abs()), ..Self::at(0.25 + risen / TAU) }
    }

    /// The direction towards the sun.
    pub fn sun(&self) -> Vec3 {
        self.on_path(self.hour_angle()).as_vec3()
    }

    /// The direction towards the sun or the moon, whichever is up, to the nearest `step` radians.
    pub(crate) fn caster(&self, step: f32) -> DVec3 {
        let (angle, step) = (self.hour_angle(), f64::from(step));
        let stepped = if step > 0.0 { (angle / step).round() * step } else { angle };
        self.on_path(stepped) * angle.sin().signum()
    }

    /// The angle that the sun has turned since it rose.
    pub(crate) fn hour_angle(&self) -> f64 {
        (self.time_of_day - 0.25).rem_euclid(1.0).max(0.0) * TAU
    }

    /// The axis about which the sky turns.
    pub(crate) fn pole(&self) -> DVec3 {
        DVec3::X.cross(self.on_path(TAU / 4.0))
    }

    fn on_path(&self, angle: f64) -> DVec3 {
        let (lean, rise) = f64::from(within(self.latitude, -1.5, 1.5)).sin_cos();
        DVec3::new(angle.cos(), angle.sin() * rise, angle.sin() * lean)
    }

    pub(crate) fn daylight(&self) -> Daylight {
        let height = self.sun().y;
        let next = KEYS.iter().position(|key| key.0 > height).unwrap_or(KEYS.len() - 1).max(1);
        let ((from, low), (to, high)) = (KEYS[next - 1], KEYS[next]);
        let share = smoothstep(from, to, height);
        let [zenith, horizon, glow, direct, ambient] =
            std::array::from_fn(|index| Vec3::from(low[index]).lerp(high[index].into(), share));
        // The light passes from sun to moon at nothing, so that shadows do not jump.
        let risen = smoothstep(0.0, 0.04, height.abs());
        let overcast = smoothstep(0.6, 1.0, self.clouds);
        let direct = direct * risen * (1.0 - 0.8 * overcast);
        let bounced = Vec3::new(0.11, 0.11, 0.06) * direct * height.abs() + ambient * 0.3;
        let direct = self.sunlight.map_or(direct, Color::rgb);
        let (ambient, bounced) =
            self.skylight.map_or((ambient, bounced), |light| (light.rgb(), light.rgb() * 0.5));
        let night = smoothstep(-0.03, -0.22, height);
        Daylight { zenith, horizon, glow, direct, ambient, bounced, night }
    }
}

/// The light at one moment, in linear colour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Daylight {
    pub(crate) zenith: Vec3,
    pub(crate) horizon: Vec3,
    /// Added to the sky around the sun.
    pub(crate) glow: Vec3,
    /// From the sun or the moon.
    pub(crate) direct: Vec3,
    /// From the sky, on what faces up.
    pub(crate) ambient: Vec3,
    /// From the ground, on what faces down.
    pub(crate) bounced: Vec3,
    /// How well the stars show, from 0 to 1.
    pub(crate) night: f32,
}

/// By the sine of the sun's height: zenith, horizon, glow, direct and ambient light. Night is far
/// brighter than life, as it is to an eye that has adapted.
#[rustfmt::skip]
const KEYS: [(f32, [[f32; 3]; 5]); 6] = [
    (-0.28, [[0.003, 0.007, 0.024], [0.016, 0.028, 0.062], [0.00, 0.00, 0.00], [0.15, 0.22, 0.40], [0.040, 0.060, 0.125]]),
    (-0.10, [[0.012, 0.024, 0.085], [0.075, 0.070, 0.140], [0.30, 0.08, 0.03], [0.06, 0.08, 0.15], [0.075, 0.085, 0.170]]),
    ( 0.00, [[0.040, 0.075, 0.220], [0.330, 0.230, 0.290], [1.30, 0.34, 0.03], [2.20, 0.62, 0.18], [0.200, 0.180, 0.280]]),
    ( 0.10, [[0.060, 0.140, 0.380], [0.520, 0.420, 0.430], [1.25, 0.48, 0.06], [3.40, 1.65, 0.62], [0.290, 0.290, 0.410]]),
    ( 0.28, [[0.070, 0.210, 0.620], [0.520, 0.630, 0.800], [0.50, 0.33, 0.13], [2.35, 1.85, 1.25], [0.250, 0.320, 0.470]]),
    ( 0.60, [[0.035, 0.160, 0.620], [0.440, 0.640, 0.950], [0.22, 0.20, 0.15], [1.80, 1.65, 1.40], [0.240, 0.330, 0.500]]),
];
