//! Slopes, made of terrain and of statics.

use super::*;

/// Level ground that rises at `slope` from x = 2 onwards, made each way.
fn ramps(slope: f32) -> [Course; 2] {
    let hill = Course::new(terrain(|x, _| (x - 2.0).max(0.0) * math::tan(slope)), Vec3::ZERO);
    let mut ramp = Course::flat();
    ramp.add(slab(), Vec3::X * 2.0, Quat::from_rotation_z(slope));
    [hill, ramp]
}

/// A box whose top face passes through its origin.
fn slab() -> Shape {
    Shape::cuboid(Aabb::new(Vec3::new(-40.0, -1.0, -40.0), Vec3::new(40.0, 0.0, 40.0)))
}

#[test]
fn gentle_slopes_are_walked_up_and_down_without_leaving_the_ground() {
    for (slope, speed, ticks) in [(0.2, 4.0, 90), (0.698, 4.0, 90), (0.6, 60.0, 6)] {
        for mut course in ramps(slope) {
            course.settings.speed_ground = speed;
            course.settle();
            assert!(course.run(Vec3::X, ticks).iter().all(|state| state.grounded));
            assert_near(course.state.pos.x, 12.0, 0.06);
            assert_near(math::acos(course.state.ground_normal.y), slope, 1e-3);
            let before = course.state.pos;
            assert!(course.settle().abs_diff_eq(before, 0.003));
            assert!(course.run(Vec3::NEG_X, ticks).iter().all(|state| state.grounded));
            assert_eq!(course.state.pos.y, 0.0);
        }
    }
}

#[test]
fn steep_slopes_are_slid_along_and_never_climbed() {
    for slope in [0.72, 1.0, 1.5] {
        for mut course in ramps(slope) {
            course.settle();
            let states = course.run(Vec3::new(0.8, 0.0, 0.6), 150);
            assert!(highest(&states) < 0.02 && states.iter().all(|state| state.grounded));
            assert_near(course.state.pos.z, 12.0, 0.1);
            let states = course.run(Vec3::X, 10);
            assert!(states[2..].iter().all(|state| *state == states[2]));
        }
    }
}

#[test]
fn steep_slopes_cannot_be_jumped_up() {
    for slope in [0.72, 1.0, 1.5] {
        for mut course in ramps(slope) {
            assert!(highest(&course.run(Vec3::new(1.0, 0.2, 0.1), 400)) < 1.3);
            assert!(course.settle().y < 0.02);
        }
    }
}

#[test]
fn the_bottom_of_a_v_can_be_rested_in_walked_along_and_jumped_from() {
    for (slope, yaw) in [(0.8, 0.0), (1.2, 0.0), (0.8, 0.25), (1.3, 0.25)] {
        let turn = math::yaw_rotation(yaw * std::f32::consts::PI);
        let start = turn * Vec3::new(1.0, 9.0, 0.0);
        let depth = |x, z| (turn.inverse() * Vec3::new(x, 0.0, z)).x.abs() * math::tan(slope);
        let mut slabs = Course::new(Ground::Flat(-50.0), start);
        for side in [-1.0, 1.0] {
            slabs.add(slab(), Vec3::ZERO, turn * Quat::from_rotation_z(side * slope));
        }
        for mut course in [Course::new(terrain(depth), start), slabs] {
            let bottom = course.settle();
            assert!(course.state.grounded);
            course.run(turn * Vec3::new(0.6, 0.0, 0.8), 30);
            assert!(
                course.settle().abs_diff_eq(bottom + turn * Vec3::Z * 3.2, 0.05),
                "{:?}",
                course.state
            );
            assert!(highest(&course.run(Vec3::Y, 20)) > bottom.y + 1.2);
        }
    }
}

#[test]
fn a_thin_ridge_stops_a_fast_walker() {
    let mut course = Course::new(terrain(|x, _| if x == 9.0 { 5.0 } else { 0.0 }), Vec3::ZERO);
    course.settings.speed_ground = 100.0;
    assert_near(course.run(Vec3::X, 10)[9].pos.x, 8.0, 0.01);
}

#[test]
fn a_tilted_static_as_wide_as_the_world_is_walked_on_like_a_small_one() {
    let tilt = Quat::from_scaled_axis(Vec3::new(0.1, 0.7, 0.15));
    let (up, mut random) = (tilt.as_dquat().normalize() * DVec3::Y, Random(7));
    let height = |pos: Vec3| -(up.x * f64::from(pos.x) + up.z * f64::from(pos.z)) / up.y;
    for _ in 0..12 {
        let mut start = random.vector(-20_000.0, 20_000.0);
        start.y = height(start) as f32 + 1.0;
        let mut course = Course::new(Ground::Flat(-30_000.0), start);
        let bbox =
            Aabb::new(Vec3::new(-30_000.0, -10.0, -30_000.0), Vec3::new(30_000.0, 0.0, 30_000.0));
        course.add(Shape::cuboid(bbox), Vec3::ZERO, tilt);
        course.settle();
        for state in course.run(random.heading(), 60) {
            assert!(state.grounded);
            // The rim of the body touches first.
            let rim = 0.3 * math::tan(math::acos(up.y as f32));
            assert_near((f64::from(state.pos.y) - height(state.pos)) as f32, rim + 0.006, 0.004);
            assert_near(state.velocity.length(), 4.0, 0.1);
        }
    }
}
