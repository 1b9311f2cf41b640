//! Maths that gives the same bits on every platform, which the standard library's does not.

use glam::{Quat, Vec3};

/// The rotation by `yaw` radians about +y. Yaw 0 faces -z, and a quarter turn faces -x.
pub fn yaw_rotation(yaw: f32) -> Quat {
    let (sin, cos) = sin_cos(yaw * 0.5);
    Quat::from_xyzw(0.0, sin, 0.0, cos)
}

/// The heading of `orientation`, from -π to π: the yaw that faces the same way, seen from above.
pub fn yaw_of(orientation: Quat) -> f32 {
    let back = orientation * Vec3::Z;
    if back.x * back.x + back.z * back.z > 1e-8 {
        return atan2(back.x, back.z) + 0.0;
    }
    // Facing straight up or down, only the sideways axis still shows the heading.
    let right = orientation * Vec3::X;
    atan2(-right.z, right.x) + 0.0
}

/// The sine of an angle in radians.
#[inline]
pub fn sin(angle: f32) -> f32 {
    libm::sinf(angle)
}

/// The cosine of an angle in radians.
#[inline]
pub fn cos(angle: f32) -> f32 {
    libm::cosf(angle)
}

/// The sine and the cosine of an angle in radians.
#[inline]
pub fn sin_cos(angle: f32) -> (f32, f32) {
    libm::sincosf(angle)
}

/// The tangent of an angle in radians.
#[inline]
pub fn tan(angle: f32) -> f32 {
    libm::tanf(angle)
}

/// The angle whose tangent is `x`, from -π/2 to π/2.
#[inline]
pub fn atan(x: f32) -> f32 {
    libm::atanf(x)
}

/// The angle from the x axis to the point (`x`, `y`), from -π to π.
#[inline]
pub fn atan2(y: f32, x: f32) -> f32 {
    libm::atan2f(y, x)
}

/// The angle whose sine is `x`, from -π/2 to π/2; NaN outside -1 to 1.
#[inline]
pub fn asin(x: f32) -> f32 {
    libm::asinf(x)
}

/// The angle whose cosine is `x`, from 0 to π; NaN outside -1 to 1.
#[inline]
pub fn acos(x: f32) -> f32 {
    libm::acosf(x)
}

/// e to the power of `x`.
#[inline]
pub fn exp(x: f32) -> f32 {
    libm::expf(x)
}

/// The nearest whole number to `x`, for `x` below 2^51; never `-0.0`.
///
/// Baseline x86-64 has no instruction for rounding, so the standard methods are library calls.
#[inline]
pub(crate) fn nearest(x: f64) -> f64 {
    (x + ROUNDER) - ROUNDER
}

/// The greatest integer not above `x`, for `x` in the range of an `i32`.
#[inline]
pub(crate) fn floor(x: f64) -> i32 {
    let shifted = x + ROUNDER;
    (shifted.to_bits() as i32).wrapping_sub(i32::from(shifted - ROUNDER > x))
}

/// 1.5 x 2^52. A sum with it has no bits left for a fraction, and its low bits are the integer.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
