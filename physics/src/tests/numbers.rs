//! Portable maths and quantisation.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use super::*;
use crate::quantise::*;

#[test]
#[expect(clippy::disallowed_methods, reason = "the platform is the oracle")]
fn maths_is_within_two_ulp_of_the_platform() {
    #[track_caller]
    fn check(range: f32, ours: impl Fn(f32, f32) -> f32, platform: impl Fn(f32, f32) -> f32) {
        let mut random = Random(1);
        for _ in 0..20_000 {
            let (x, y) = (random.between(-range, range), random.between(-range, range));
            assert!(ours(x, y).to_bits().abs_diff(platform(x, y).to_bits()) <= 2, "at {x}, {y}");
        }
    }
    check(100.0, |x, _| math::sin(x), |x, _| x.sin());
    check(100.0, |x, _| math::cos(x), |x, _| x.cos());
    check(100.0, |x, _| math::sin_cos(x).0, |x, _| x.sin());
    check(100.0, |x, _| math::sin_cos(x).1, |x, _| x.cos());
    check(100.0, |x, _| math::tan(x), |x, _| x.tan());
    check(20.0, |x, _| math::atan(x), |x, _| x.atan());
    check(20.0, math::atan2, f32::atan2);
    check(1.0, |x, _| math::asin(x), |x, _| x.asin());
    check(1.0, |x, _| math::acos(x), |x, _| x.acos());
    check(80.0, |x, _| math::exp(x), |x, _| x.exp());
}

#[test]
fn maths_gives_pinned_bits() {
    use math::*;
    let found = [
        sin(1.0),
        cos(1.0),
        tan(1.0),
        atan(2.0),
        atan2(1.0, -2.0),
        asin(0.25),
        acos(0.25),
        exp(0.5),
    ];
    // The correctly rounded values.
    assert_eq!(
        found.map(f32::to_bits),
        [
            0x3f57_6aa4,
            0x3f0a_5140,
            0x3fc7_5923,
            0x3f8d_b70d,
            0x402b_6374,
            0x3e81_5f4e,
            0x3fa8_b807,
            0x3fd3_094c
        ]
    );
    assert_eq!(sin_cos(1.0), (sin(1.0), cos(1.0)));
}

#[test]
fn yaw_zero_faces_minus_z_and_turns_anticlockwise() {
    assert_eq!(heading(0.0), Vec3::NEG_Z);
    assert!(heading(FRAC_PI_2).abs_diff_eq(Vec3::NEG_X, 1e-6));
}

#[test]
fn yaw_reads_back_whatever_the_pitch() {
    for yaw in [-3.0, -1.0, 0.0, 0.5, 3.0] {
        for pitch in [0.0, 1.0, FRAC_PI_2, -FRAC_PI_2] {
            assert_near(
                math::yaw_of(math::yaw_rotation(yaw) * Quat::from_rotation_x(pitch)),
                yaw,
                1e-5,
            );
        }
    }
}

#[test]
fn rounding_is_idempotent_and_within_half_a_step() {
    let mut random = Random(2);
    for _ in 0..20_000 {
        let scale = [0.01, 1.0, 100.0, MAX_COORDINATE][random.below(4)];
        let value = random.vector(-scale, scale);
        assert!(round_position(value).abs_diff_eq(value, 0.5 / 1024.0));
        assert!(round_velocity(value).abs_diff_eq(value, 0.5 / 256.0));
        assert!(round_propel(value).abs_diff_eq(value.clamp_length_max(1.0), 1e-4));
        assert!(round_propel(value).as_dvec3().length() <= 1.0);
        for round in [round_position, round_velocity, round_propel, round_normal] {
            assert_eq!(round(round(value)), round(value));
        }
    }
}

#[test]
fn rounding_never_gives_negative_zero_or_nan() {
    for round in [round_position, round_velocity, round_propel, round_normal] {
        assert_eq!(round(Vec3::new(-0.0, -1e-9, f32::NAN)).to_array().map(f32::to_bits), [0; 3]);
        assert!(round(Vec3::new(f32::INFINITY, f32::MIN, 0.0)).is_finite());
    }
    assert_eq!([-0.0, -1e-9, f32::NAN, f32::INFINITY].map(|yaw| round_yaw(yaw).to_bits()), [0; 4]);
}

#[test]
fn every_yaw_step_survives_the_round_trip() {
    assert!((0..=u16::MAX).all(|steps| yaw_to_steps(yaw_from_steps(steps)) == steps));
    assert_eq!(yaw_to_steps(FRAC_PI_2), 16384);
    assert_near(round_yaw(3.0 * TAU + 1.5 * PI), -FRAC_PI_2, 1e-4);
}
