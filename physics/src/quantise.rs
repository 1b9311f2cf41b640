//! The values that the wire carries, as whole numbers of steps.
//!
//! The simulation rounds to the same steps, so a client that receives a state holds the server's
//! exact bits. Rounding is idempotent, turns NaN into zero and never gives `-0.0`.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use crate::MAX_COORDINATE;

/// Position steps in a metre.
pub const POSITION_STEPS: f32 = 1024.0;
/// Velocity steps in a metre per second.
pub const VELOCITY_STEPS: f32 = 256.0;
/// Steps in one unit of a propel or a normal.
pub const DIRECTION_STEPS: f32 = 16384.0;
/// Yaw steps in a full turn.
pub const YAW_STEPS: f32 = 65536.0;

/// The nearest position that the wire carries, within [`MAX_COORDINATE`].
#[inline]
pub fn round_position(position: Vec3) -> Vec3 {
    position_from_steps(position_to_steps(position))
}

/// A position in steps of 1/1024 m, clamped to [`MAX_COORDINATE`].
#[inline]
pub fn position_to_steps(position: Vec3) -> [i32; 3] {
    to_steps(position, POSITION_STEPS, MAX_COORDINATE)
}

/// The position that `steps` stands for.
#[inline]
pub fn position_from_steps(steps: [i32; 3]) -> Vec3 {
    from_steps(steps, POSITION_STEPS)
}

/// The nearest velocity that the wire carries.
#[inline]
pub fn round_velocity(velocity: Vec3) -> Vec3 {
    velocity_from_steps(velocity_to_steps(velocity))
}

/// A velocity in steps of 1/256 m/s, clamped to [`MAX_COORDINATE`] metres a second.
#[inline]
pub fn velocity_to_steps(velocity: Vec3) -> [i32; 3] {
    to_steps(velocity, VELOCITY_STEPS, MAX_COORDINATE)
}

/// The velocity that `steps` stands for.
#[inline]
pub fn velocity_from_steps(steps: [i32; 3]) -> Vec3 {
    from_steps(steps, VELOCITY_STEPS)
}

/// The nearest propel that the wire carries, cut to length 1.
#[inline]
pub fn round_propel(propel: Vec3) -> Vec3 {
    propel_from_steps(propel_to_steps(propel))
}

/// A propel, cut to length 1, in steps of 1/16384. One that is not finite is no wish at all.
#[inline]
pub fn propel_to_steps(propel: Vec3) -> [i32; 3] {
    if !propel.is_finite() {
        return [0; 3];
    }
    let unit = f64::from(DIRECTION_STEPS);
    let exact = propel.as_dvec3() * unit;
    let rounded = exact.to_array().map(nearest);
    if DVec3::from(rounded.map(f64::from)).length_squared() <= unit * unit {
        return rounded;
    }
    // Rounding towards zero keeps the length within 1, so a second pass changes nothing.
    exact.clamp_length_max(unit).as_ivec3().to_array()
}

/// The propel that `steps` stands for. Pass steps from outside through [`round_propel`] too.
#[inline]
pub fn propel_from_steps(steps: [i32; 3]) -> Vec3 {
    from_steps(steps, DIRECTION_STEPS)
}

/// The nearest normal that the wire carries; its length is within 0.0001 of the original's.
#[inline]
pub fn round_normal(normal: Vec3) -> Vec3 {
    normal_from_steps(normal_to_steps(normal))
}

/// A unit vector in steps of 1/16384.
#[inline]
pub fn normal_to_steps(normal: Vec3) -> [i32; 3] {
    to_steps(normal, DIRECTION_STEPS, 1.0)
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
    nearest(f64::from(yaw) / TAU % 1.0 * f64::from(YAW_STEPS)) as u16
}

/// The yaw that `steps` stands for, from -π up to π.
#[inline]
pub fn yaw_from_steps(steps: u16) -> f32 {
    (f64::from(steps as i16) * (TAU / f64::from(YAW_STEPS))) as f32
}

#[inline]
fn to_steps(value: Vec3, steps_per_unit: f32, limit: f32) -> [i32; 3] {
    let convert = |x: f32| nearest(f64::from(x.clamp(-limit, limit) * steps_per_unit));
    [convert(value.x), convert(value.y), convert(value.z)]
}

#[inline]
fn from_steps([x, y, z]: [i32; 3], steps_per_unit: f32) -> Vec3 {
    Vec3::new(x as f32, y as f32, z as f32) / steps_per_unit
}

#[inline]
fn nearest(x: f64) -> i32 {
    (x + 0.5_f64.copysign(x)) as i32
}
