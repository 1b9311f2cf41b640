//! One walker on level ground among boxes.

use super::*;

#[test]
fn a_walker_stops_at_a_crate_and_goes_on_when_it_is_deleted() {
    let mut course = Course::new(Ground::Flat(0.0), Vec3::new(0.0, 1.0, 10.0));
    course.settings.body = WalkerBody::fitting(centred(2.0, 2.0, 2.0));
    course.settings.speed_ground = 2.0;
    let obstacle = course.block([-1.0, 0.0, 14.0], [1.0, 1.0, 16.0]);
    assert_near(course.run(Vec3::Z, 30)[29].pos.z, 12.0, 0.01);
    assert_near(course.run(Vec3::Z, 90)[89].pos.z, 13.0, 0.01);
    course.scene.remove_static(obstacle);
    assert_near(course.run(Vec3::Z, 30)[29].pos.z, 15.0, 0.02);
    assert_eq!(course.state.pos.y, 1.0);
}

#[test]
fn four_metres_a_second_covers_four_metres_on_any_heading() {
    for turn in 0..64 {
        let mut course = Course::flat();
        course.run(heading(turn as f32 * std::f32::consts::TAU / 64.0) * 3.0, 30);
        assert_near(course.state.pos.length(), 4.0, 0.02);
        assert_near(course.state.velocity.length(), 4.0, 0.01);
    }
}

#[test]
fn a_walker_slides_evenly_along_a_wall_of_many_boxes() {
    for yaw in [0.0, 0.3, 1.0, 2.5] {
        let turn = math::yaw_rotation(yaw);
        let mut course = Course::flat();
        for x in -2..20 {
            course.add(
                Shape::cuboid(centred(1.0, 6.0, 1.0)),
                turn * Vec3::new(x as f32, 0.0, 1.0),
                turn,
            );
        }
        for state in &course.run(turn * Vec3::new(0.6, 0.0, 0.8), 150)[5..] {
            assert_near((turn.inverse() * state.pos).z, 0.195, 0.004);
            assert_near((turn.inverse() * state.velocity).x, 2.4, 0.1);
        }
    }
}

#[test]
fn a_walker_pressed_into_a_corner_stands_perfectly_still() {
    let mut random = Random(6);
    for case in 0..60 {
        let (yaw, half_angle) = (random.between(-3.0, 3.0), random.between(0.15, 1.3));
        let mut course = Course::flat();
        for (side, tilt) in [(-1.0, 0.0), (1.0, (case % 2) as f32 * 0.1)] {
            let turn = math::yaw_rotation(yaw + side * half_angle) * Quat::from_rotation_z(tilt);
            course.add(Shape::cuboid(centred(0.2, 8.0, 30.0)), heading(yaw) * 5.0, turn);
        }
        let states = course.run(heading(yaw + random.between(-0.1, 0.1)), 120);
        assert!(states[90..].iter().all(|state| *state == states[90]), "case {case}");
        assert_eq!(course.state.velocity, Vec3::ZERO);
    }
}

#[test]
fn steps_up_to_the_step_height_are_climbed_at_any_speed() {
    for speed in [0.05, 4.0, 30.0] {
        for (height, expected) in [(0.05, 0.05), (0.4, 0.4), (0.42, 0.0)] {
            let mut course = Course::flat();
            course.settings.speed_ground = speed;
            course.block([-5.0, 0.0, 0.35], [5.0, height, 500.0]);
            course.run(Vec3::Z, 60);
            assert_near(course.state.pos.y, expected, 0.01);
        }
    }
}

#[test]
fn stairs_are_walked_up_and_down_without_leaving_the_ground() {
    let mut course = Course::flat();
    for i in 1..=10 {
        course.block([-2.0, 0.0, i as f32 * 0.35], [2.0, i as f32 * 0.3, 20.0]);
    }
    course.settle();
    for (propel, y, z) in [(Vec3::Z, 3.0, 6.0), (Vec3::NEG_Z, 0.0, 0.0)] {
        assert!(course.run(propel, 45).iter().all(|state| state.grounded));
        assert_near(course.state.pos.y, y, 0.01);
        assert_near(course.state.pos.z, z, 0.05);
    }
}

#[test]
fn a_step_under_a_low_ceiling_is_climbed_only_if_the_body_fits() {
    for (ceiling, expected) in [(2.05, 0.2), (1.95, 0.0)] {
        let mut course = Course::flat();
        course.block([-5.0, 0.0, 1.0], [5.0, 0.2, 9.0]);
        course.block([-5.0, ceiling, -5.0], [5.0, 3.0, 9.0]);
        assert_near(course.run(Vec3::Z, 30)[29].pos.y, expected, 0.01);
    }
}

#[test]
fn a_ledge_above_the_step_height_is_fallen_from() {
    let mut course = Course::new(Ground::Flat(0.0), Vec3::Y * 0.6);
    course.block([-1.0, 0.0, -1.0], [1.0, 0.6, 1.0]);
    assert_near(course.settle().y, 0.6, 0.01);
    let airborne = course.run(Vec3::X, 40).iter().filter(|state| !state.grounded).count();
    assert_near(airborne as f32 * DT, (2.0 * 0.6 / 9.81_f32).sqrt(), 2.0 * DT);
    assert_eq!(course.state.pos.y, 0.0);
}

#[test]
fn a_jump_rises_as_ballistics_says_unless_a_ceiling_stops_it() {
    let mut course = Course::flat();
    course.settle();
    course.step(Vec3::Y);
    assert_near(highest(&course.run(Vec3::ZERO, 40)), 25.0 / (2.0 * 9.81), 0.02);
    course.block([-1.0, 2.1, -1.0], [1.0, 2.11, 1.0]);
    course.step(Vec3::Y);
    assert_near(highest(&course.run(Vec3::ZERO, 12)), 0.3, 0.01);
    assert!(course.state.grounded);
}

#[test]
fn a_jump_asked_for_just_before_landing_is_kept() {
    for (height, jumps) in [(0.03, true), (1.0, false)] {
        let mut course = Course::new(Ground::Flat(0.0), Vec3::Y * height);
        course.step(Vec3::Y);
        assert_eq!(course.run(Vec3::ZERO, 40).iter().any(|state| state.velocity.y > 0.0), jumps);
    }
}

#[test]
fn the_seams_of_a_wall_give_no_foothold() {
    let mut course = Course::new(Ground::Flat(0.0), Vec3::Y * 8.0);
    for y in 0..12 {
        course.block([-9.0, y as f32, 0.4], [9.0, y as f32 + 1.0, 1.4]);
    }
    let states = course.run(Vec3::new(0.3, 0.0, 0.9), 45);
    assert!(states.iter().all(|state| state.grounded == (state.pos.y == 0.0)));
    assert!(course.state.grounded);
}

#[test]
fn nothing_is_too_thin_to_stop_a_fast_walker() {
    for tilt in [0.0, 0.1] {
        let turn = Quat::from_rotation_x(tilt);
        let mut course = Course::new(Ground::Flat(0.0), Vec3::Y * 1000.0);
        course.add(Shape::cuboid(centred(99.0, 0.01, 99.0)), Vec3::Y * 50.0, turn);
        course.add(Shape::cuboid(centred(99.0, 99.0, 0.01)), Vec3::new(0.0, 50.0, 20.0), turn);
        assert_near(course.settle().y, 50.0, 0.05);
        course.settings.speed_ground = 100.0;
        assert_near(course.run(Vec3::Z, 20)[19].pos.z, 19.7, 0.3);
    }
}

#[test]
fn the_bounds_are_walls_and_a_floor() {
    let mut course = Course::new(Ground::Flat(0.0), Vec3::new(-50.0, 3.0, 0.0));
    let bounds = Aabb::new(Vec3::new(-2.0003, 1.0, -9.0), Vec3::new(2.0007, 9.0, 9.0));
    course.scene.set_ground(Ground::Flat(0.0), bounds);
    let states = course.run(Vec3::new(0.8, 0.0, 0.6), 150);
    assert!(states.iter().all(|state| bounds.contains(state.pos)));
    assert!(course.settle().abs_diff_eq(Vec3::new(2.0, 1.0, 9.0), 0.005) && course.state.grounded);
}

#[test]
fn a_walker_leaves_a_static_put_on_it_by_the_nearest_way() {
    for (min, max, expected) in [
        ([-5.0, 0.0, -5.0], [5.0, 1.0, 5.0], Vec3::Y),
        ([-0.2, 0.0, -5.0], [5.0, 9.0, 5.0], Vec3::NEG_X * 0.5),
        ([-900.0, -9.0, -900.0], [900.0, 70.0, 900.0], Vec3::Y * 70.0),
    ] {
        let mut course = Course::flat();
        course.settle();
        course.block(min, max);
        assert!(course.settle().abs_diff_eq(expected, 0.01), "{:?}", course.state);
    }
}

#[test]
fn a_walker_is_not_squeezed_out_through_a_thin_wall() {
    let mut course = Course::flat();
    course.block([-0.33, 0.0, -9.0], [-0.31, 9.0, 9.0]);
    course.block([-0.2, 0.0, -9.0], [2.0, 9.0, 9.0]);
    assert_near(course.settle().x, 2.3, 0.01);
}

#[test]
fn a_walker_with_no_room_anywhere_rests_where_it_is() {
    let mut course = Course::flat();
    course.scene.set_ground(Ground::Flat(0.0), centred(4.0, 4.0, 4.0));
    course.block([-9.0; 3], [9.0; 3]);
    assert_eq!(course.settle(), Vec3::ZERO);
}

#[test]
fn nonsense_in_gives_a_finite_state_out() {
    for bad in [f32::NAN, f32::INFINITY, f32::MAX, -1.0, 0.0] {
        let mut course = Course::new(terrain(|x, z| x * 0.1 + z * 0.2), Vec3::splat(bad));
        course.block([1.0, 0.0, -5.0], [2.0, 2.0, 5.0]);
        course.state = MoverState {
            velocity: Vec3::splat(bad),
            ground_normal: Vec3::splat(bad),
            grounded: true,
            ..course.state
        };
        course.run(Vec3::splat(bad), 3);
        let settings = &mut course.settings;
        [
            settings.speed_ground,
            settings.speed_jump,
            settings.gravity,
            settings.step_height,
            settings.max_slope,
        ] = [bad; 5];
        course.run(Vec3::ONE, 3);
        let state = course
            .scene
            .step_walker(course.walker, &course.state, &course.settings, Vec3::X, bad)
            .state;
        assert!(
            state.pos.is_finite() && state.velocity.is_finite() && state.ground_normal.is_finite()
        );
    }
}

#[test]
fn a_world_of_blocks_needs_no_ground_and_no_scene() {
    /// An endless floor of unit blocks, whose top is at -3.
    struct Blocks(Shape);
    impl Blocks {
        fn near(region: Aabb) -> impl Iterator<Item = Vec3> {
            let (min, max) = (region.min.floor().as_ivec3(), region.max.floor().as_ivec3());
            (min.x..=max.x).flat_map(move |x| {
                (min.z..=max.z).map(move |z| Vec3::new(x as f32, -4.0, z as f32))
            })
        }
    }
    impl Collision for Blocks {
        fn sweep(&self, body: &Cylinder, motion: DVec3) -> Option<Hit> {
            let blocks = Self::near(body.swept_bounds(motion));
            blocks
                .map(|pos| self.0.sweep(pos, Quat::IDENTITY, body, motion))
                .fold(None, Hit::earlier)
        }
        fn contact(&self, body: &Cylinder) -> Option<Contact> {
            let blocks = Self::near(body.swept_bounds(DVec3::ZERO));
            blocks.map(|pos| self.0.contact(pos, Quat::IDENTITY, body)).fold(None, Contact::closer)
        }
    }
    let world = Blocks(Shape::cuboid(Aabb::new(Vec3::ZERO, Vec3::ONE)));
    let mut state = MoverState::default();
    for _ in 0..120 {
        state = step_mover(&state, &MoverSettings::default(), heading(1.0), DT, &world).state;
    }
    assert!(state.grounded && state.pos.abs_diff_eq(heading(1.0) * 16.0 - Vec3::Y * 3.0, 0.08));
}

#[test]
fn a_walker_steps_over_the_sill_of_a_door_that_is_barely_tall_enough() {
    for sill in [0.02, 0.1, 0.25, 0.38] {
        for speed in [0.1, 1.0] {
            let mut course = Course::flat();
            course.block([-1.0, 0.0, 0.5], [1.0, sill, 20.0]);
            course.block([-1.0, sill + 1.83, 0.5], [1.0, 3.0, 0.7]);
            assert_near(course.run(Vec3::Z * speed, 90)[89].pos.z, speed * 12.0, 0.08);
        }
    }
}
