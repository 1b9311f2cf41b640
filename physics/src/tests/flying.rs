//! Walkers that fly.

use super::*;

fn flier(ground: Ground, pos: Vec3) -> Course {
    let mut course = Course::new(ground, pos);
    course.settings.speed_flight = 6.0;
    course
}

#[test]
fn a_flier_moves_at_its_flight_speed_along_every_axis_and_hovers() {
    for propel in [Vec3::X, Vec3::Y, Vec3::NEG_Y, Vec3::new(0.48, -0.6, 0.64)] {
        let mut course = flier(Ground::Flat(0.0), Vec3::Y * 20.0);
        let end = course.run(propel, 30)[29];
        assert!(end.pos.abs_diff_eq(Vec3::Y * 20.0 + propel * 6.0, 0.02), "{end:?}");
        assert!(end.velocity.abs_diff_eq(propel * 6.0, 0.01) && !end.grounded);
        assert_eq!(course.settle(), end.pos);
    }
}

#[test]
fn a_flier_slides_along_the_ground_walls_and_their_corner() {
    let mut course = flier(Ground::Flat(0.0), Vec3::Y);
    course.block([2.0, 0.0, -20.0], [3.0, 9.0, 20.0]);
    let end = course.run(Vec3::new(0.48, -0.6, 0.64), 60)[59];
    assert!(end.pos.abs_diff_eq(Vec3::new(1.7, 0.0, 0.64 * 12.0), 0.03) && end.grounded, "{end:?}");
    assert_near(course.run(Vec3::Y, 30)[29].pos.y, 6.0, 0.02);
}

#[test]
fn a_flier_slides_up_a_hill_too_steep_to_walk() {
    let mut course = flier(terrain(|x, _| x.max(0.0) * 2.0), Vec3::ZERO);
    // The share of (6, 0) that lies along a slope of 2 in 1 is (1.2, 2.4).
    assert!(course.run(Vec3::X, 30)[29].pos.abs_diff_eq(Vec3::new(1.2, 2.4, 0.0), 0.05));
}

#[test]
fn a_flier_swims_in_water_and_rises_out_of_it() {
    let mut course = flier(Ground::Flat(-50.0), Vec3::Y * -2.9);
    course.scene.insert_water(100, None, Vec3::ZERO, Quat::IDENTITY);
    let states = course.run(Vec3::Y, 60);
    assert_near(states[29].pos.y, -0.9, 0.02);
    assert_near(states[59].pos.y, 5.1, 0.3);
}

#[test]
fn a_walker_that_loses_its_flight_falls() {
    let mut course = flier(Ground::Flat(0.0), Vec3::Y * 5.0);
    assert_eq!(course.settle().y, 5.0);
    course.settings.speed_flight = 0.0;
    assert_eq!(course.settle().y, 0.0);
}
