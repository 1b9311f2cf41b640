//! Walkers in water.

use super::*;

/// Where the default body's feet are when its centre is 5 cm under a surface at 0.
const AFLOAT: f32 = -0.95;

fn sea(ground: Ground, pos: Vec3) -> Course {
    let mut course = Course::new(ground, pos);
    course.scene.insert_water(100, None, Vec3::ZERO, Quat::IDENTITY);
    course
}

fn deep(y: f32) -> Course {
    sea(Ground::Flat(-50.0), Vec3::Y * y)
}

fn is_submerged(state: &MoverState) -> bool {
    state.pos.y + 0.9 <= 0.0
}

fn crossings(states: &[MoverState]) -> usize {
    states.windows(2).filter(|pair| is_submerged(&pair[0]) != is_submerged(&pair[1])).count()
}

#[test]
fn a_diver_moves_at_its_water_speed_along_every_axis() {
    for propel in [Vec3::X, Vec3::NEG_Z, Vec3::Y, Vec3::NEG_Y, Vec3::new(0.48, -0.6, 0.64)] {
        let mut course = deep(-20.0);
        let end = course.run(propel, 30)[29];
        assert!(end.pos.abs_diff_eq(Vec3::Y * -20.0 + propel * 2.0, 0.02), "{end:?}");
        assert!(end.velocity.abs_diff_eq(propel * 2.0, 0.01) && !end.grounded);
    }
}

#[test]
fn a_swimmer_left_alone_rises_and_rests_just_under_the_surface() {
    let mut course = sea(Ground::Flat(-6.0), Vec3::Y * -6.0);
    assert!(course.run(Vec3::ZERO, 200).iter().all(is_submerged));
    assert_near(course.settle().y, AFLOAT, 0.005);
    assert_eq!(course.state.velocity, Vec3::ZERO);
}

#[test]
fn swimming_up_in_open_water_never_breaks_the_surface() {
    for propel in [Vec3::Y, Vec3::ONE, Vec3::X] {
        let states = deep(-1.5).run(propel, 90);
        assert!(states.iter().all(is_submerged));
        assert_near(states[89].pos.y, AFLOAT, 0.005);
        assert_eq!(states[89].velocity.y, 0.0);
    }
}

#[test]
fn a_fall_into_water_is_braked_and_goes_under_once() {
    for (height, deepest) in [(0.0, -2.0), (10.0, -4.5), (200.0, -9.0)] {
        let mut course = deep(height);
        let states = course.run(Vec3::ZERO, 600);
        assert_eq!(crossings(&states), 1);
        assert!(states.iter().all(|state| state.pos.y > deepest), "from {height}");
        assert_near(course.settle().y, AFLOAT, 0.005);
    }
}

#[test]
fn a_swimmer_floats_alike_at_any_tick_rate_and_size() {
    for (rate, size) in [(5.0, 1.8), (240.0, 1.8), (30.0, 0.02), (30.0, 12.0)] {
        let mut course = deep(-10.0);
        course.settings.body = WalkerBody::fitting(centred(size, size, size));
        let Course { scene, settings, mut state, walker, .. } = course;
        let rested = (0..3000).any(|_| {
            let stepped = scene.step_walker(walker, &state, &settings, Vec3::ZERO, 1.0 / rate);
            state = stepped.state;
            stepped.at_rest
        });
        assert!(rested && (-0.06..-0.004).contains(&state.pos.y), "{rate} Hz: {state:?}");
    }
}

#[test]
fn a_walker_wades_in_and_out_with_one_crossing_each_way() {
    for gradient in [0.1, 0.3, 0.8] {
        let mut course = sea(terrain(|x, _| x * gradient), Vec3::new(2.0, 2.0, 0.0));
        course.settle();
        let out = course.run(Vec3::NEG_X, 200);
        assert_eq!(crossings(&out), 1);
        assert_near(course.state.pos.y, AFLOAT, 0.005);
        assert_eq!(crossings(&course.run(Vec3::X, 260)), 1);
        assert!(course.state.grounded && course.state.pos.y > 0.0);
    }
}

#[test]
fn a_swimmer_wades_out_up_stairs() {
    let mut course = deep(AFLOAT);
    for step in 0..8 {
        let (x, top) = (1.0 + step as f32 * 0.4, -1.6 + step as f32 * 0.3);
        course.block([x, -5.0, -2.0], [20.0, top, 2.0]);
    }
    assert_eq!(crossings(&course.run(Vec3::X, 90)), 1);
    assert_near(course.settle().y, 0.5, 0.01);
}

#[test]
fn pushing_up_at_a_low_bank_gets_a_swimmer_out_and_at_a_high_one_does_not() {
    for (top, propel, lands) in [(0.6, 1.0, true), (0.6, 0.0, false), (1.5, 1.0, false)] {
        let mut course = deep(AFLOAT);
        course.block([1.0, -0.4, -5.0], [30.0, top, 5.0]);
        course.run(Vec3::new(1.0, propel, 0.0), 60);
        assert_near(course.settle().y, if lands { top } else { AFLOAT }, 0.01);
    }
    let mut course = sea(terrain(|x, _| if x < 2.0 { -4.0 } else { 0.4 }), Vec3::Y * AFLOAT);
    course.run(Vec3::new(1.0, 1.0, 0.0), 90);
    assert_near(course.settle().y, 0.4, 0.01);
}

#[test]
fn a_diver_comes_to_rest_under_a_hull() {
    let mut course = deep(-8.0);
    course.block([-3.0, -2.0, -3.0], [3.0, 1.0, 3.0]);
    assert_near(course.settle().y, -3.8, 0.01);
}

#[test]
fn a_swimmer_rises_through_one_body_of_water_into_the_next() {
    let mut course = deep(-3.0);
    course.scene.insert_water(101, Some(centred(9.0, 4.0, 9.0)), Vec3::Y * 2.0, Quat::IDENTITY);
    assert_near(course.settle().y, 4.0 + AFLOAT, 0.005);
}

#[test]
fn swimmers_keep_out_of_other_walkers() {
    let mut course = deep(AFLOAT);
    course.scene.insert_walker(7, Vec3::new(2.0, AFLOAT, 0.0), &MoverSettings::default());
    assert_near(course.run(Vec3::X, 60)[59].pos.x, 1.4, 0.02);
}
