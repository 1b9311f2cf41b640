//! The values that the wire carries, as whole numbers of steps.
//!
//! The simulation rounds to the same steps, so a client that receives a state holds the server's
//! exact bits. Rounding is idempotent, turns NaN into zero and never gives `-0.0`.

use std::f64::consts::TAU;

use glam::Vec3;

use crate::MAX_COORDINATE;
use crate::math::nearest;

/// Position steps in a metre.
pub(crate) const POSITION_STEPS: f32 = 1024.0;
/// Velocity steps in a metre per second.
pub(crate) const VELOCITY_STEPS: f32 = 256.0;
/// Steps in one unit of a propel or a normal.
pub(crate) const DIRECTION_STEPS: f32 = 16384.0;
/// Yaw steps in a full turn.
pub(crate) const YAW_STEPS: f32 = 65536.0;

/// The nearest position that the wire carries, within [`MAX_COORDINATE`].
#[inline]
pub fn round_position(position: Vec3) -> Vec3 {
    round(position, POSITION_STEPS, MAX_COORDINATE)
}

/// A position in steps of 1/1024 m, clamped to [`MAX_COORDINATE`].
#[inline]
pub fn position_to_steps(position: Vec3) -> [i32; 3] {
    to_steps(round_position(position), POSITION_STEPS)
}

/// The position that `steps` stands for.
#[inline]
pub fn position_from_steps(steps: [i32; 3]) -> Vec3 {
    from_steps(steps, POSITION_STEPS)
}

/// The nearest velocity that the wire carries.
#[inline]
pub fn round_velocity(velocity: Vec3) -> Vec3 {
    round(velocity, VELOCITY_STEPS, MAX_COORDINATE)
}

/// A velocity in steps of 1/256 m/s, clamped to [`MAX_COORDINATE`] metres a second.
#[inline]
pub fn velocity_to_steps(velocity: Vec3) -> [i32; 3] {
    to_steps(round_velocity(velocity), VELOCITY_STEPS)
}

/// The velocity that `steps` stands for.
#[inline]
pub fn velocity_from_steps(steps: [i32; 3]) -> Vec3 {
    from_steps(steps, VELOCITY_STEPS)
}

/// The nearest propel that the wire carries, cut to length 1. One that is not finite is no wish.
#[inline]
pub fn round_propel(propel: Vec3) -> Vec3 {
    if !propel.is_finite() {
        return Vec3::ZERO;
    }
    let exact = propel.as_dvec3().clamp_length_max(1.0);
    let rounded = round(exact.as_vec3(), DIRECTION_STEPS, 1.0);
    if rounded.as_dvec3().length_squared() <= 1.0 {
        return rounded;
    }
    // Rounding towards zero keeps the length within 1, so a second pass changes nothing.
    from_steps((exact * f64::from(DIRECTION_STEPS)).as_ivec3().to_array(), DIRECTION_STEPS)
}

/// The nearest normal that the wire carries; its length is within 0.0001 of the original's.
#[inline]
pub fn round_normal(normal: Vec3) -> Vec3 {
    round(normal, DIRECTION_STEPS, 1.0)
}

/// A unit vector in steps of 1/16384.
#[inline]
pub fn normal_to_steps(normal: Vec3) -> [i32; 3] {
    to_steps(round_normal(normal), DIRECTION_STEPS)
}

/// The normal that `steps` stands for.
#[inline]
pub fn normal_from_steps(steps: [i32; 3]) -> Vec3 {
    from_steps(steps, DIRECTION_STEPS)
}

/// The nearest yaw that the wire carries, from -π up to π.
#[inline]
pub fn round_yaw(yaw: f32) -> f32 {
    yaw_from_steps(yaw_to_steps(yaw))
}

/// A yaw in 65536ths of a turn.
#[inline]
pub fn yaw_to_steps(yaw: f32) -> u16 {
    nearest(f64::from(yaw) / TAU % 1.0 * f64::from(YAW_STEPS)) as i32 as u16
}

/// The yaw that `steps` stands for, from -π up to π.
#[inline]
pub fn yaw_from_steps(steps: u16) -> f32 {
    (f64::from(steps as i16) * (TAU / f64::from(YAW_STEPS))) as f32
}

#[inline(always)]
fn round(value: Vec3, steps_per_unit: f32, limit: f32) -> Vec3 {
    let value = Vec3::select(value.is_nan_mask(), Vec3::ZERO, value);
    let steps =
        (value.max(Vec3::splat(-limit)).min(Vec3::splat(limit)) * steps_per_unit).as_dvec3();
    Vec3::new(nearest(steps.x) as f32, nearest(steps.y) as f32, nearest(steps.z) as f32)
        / steps_per_unit
}

#[inline]
fn to_steps(rounded: Vec3, steps_per_unit: f32) -> [i32; 3] {
    (rounded * steps_per_unit).as_ivec3().to_array()
}

#[inline]
fn from_steps([x, y, z]: [i32; 3], steps_per_unit: f32) -> Vec3 {
    Vec3::new(x as f32, y as f32, z as f32) / steps_per_unit
}
