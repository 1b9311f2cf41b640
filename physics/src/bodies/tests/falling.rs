//! Gravity, friction, bounces and stacks.

use super::*;

#[test]
fn a_body_falls_half_g_t_squared_at_any_rate_of_ticks() {
    for (gravity, rate) in [(GRAVITY, 30), (1.6, 30), (0.05, 30), (GRAVITY, 120), (GRAVITY, 2)] {
        let mut yard = Yard::flat();
        let settings = BodySettings { gravity, ..weighing(3.0) };
        let id = yard.add(&crate_shape(), settings, at([0.0, 50.0, 0.0]));
        (0..2 * rate).for_each(|_| drop(yard.step_by(1.0 / rate as f32)));
        assert_near(50.0 - yard.pos(id).y, 2.0 * gravity, 0.02 * gravity);
        assert_near(yard.state(id).velocity.y, -2.0 * gravity, 0.01 * gravity);
    }
}

#[test]
fn every_shape_lands_on_the_ground_or_a_static_and_sleeps() {
    for (shape, floor) in every_shape(1.0).iter().flat_map(|shape| [(shape, 0.0), (shape, 2.0)]) {
        let mut yard = Yard::flat();
        yard.block([-20.0, -1.0, -20.0], [20.0, floor, 20.0]);
        let tilted = Quat::from_scaled_axis(Vec3::new(0.3, 0.2, 0.5));
        let id = yard.add(
            shape,
            weighing(5.0),
            BodyState { orientation: tilted, ..at([0.0, 5.0, 0.0]) },
        );
        yard.settle(20);
        assert!(yard.state(id).asleep);
        let BodyState { pos, orientation, .. } = yard.state(id);
        assert_near(shape.distance(pos, orientation, pos.with_y(floor - 500.0)), 500.0, 0.01);
    }
}

#[test]
fn a_crate_slides_as_far_as_its_friction_allows() {
    for friction in [0.2, 0.6] {
        let mut yard = Yard::flat();
        let settings = BodySettings { friction, ..weighing(20.0) };
        let id = yard.add(&crate_shape(), settings, thrown(Vec3::ZERO, [5.0, 0.0, 0.0]));
        yard.settle(5);
        let expected = 25.0 / (2.0 * friction * GRAVITY);
        assert_near(yard.pos(id).x, expected, 0.05 * expected);
    }
}

#[test]
fn a_crate_holds_on_a_slope_only_below_its_angle_of_friction() {
    for (gradient, holds) in [(0.5, true), (0.7, false)] {
        let mut yard = Yard::new(terrain(64, 1.0, |x, _| x * gradient));
        let orientation = Quat::from_rotation_z(math::atan(gradient));
        let id = yard.add_crate(BodyState { orientation, ..at(Vec3::ZERO) });
        yard.run(90);
        assert_eq!((yard.pos(id).length() < 0.05, yard.state(id).asleep), (holds, holds));
    }
}

#[test]
fn a_bounce_reaches_the_square_of_the_restitution() {
    for ground in [Ground::Flat(0.0), terrain(16, 1.0, |_, _| 0.0)] {
        let mut yard = Yard::new(ground);
        let settings = BodySettings { restitution: 0.8, ..weighing(1.0) };
        let id = yard.add(&Shape::ball(centred(0.4, 0.4, 0.4)), settings, at([0.3, 5.2, 0.1]));
        yard.run(35);
        let heights = (0..40).map(|_| yard.step()[0].1.pos.y - 0.2);
        assert_near(heights.fold(0.0, f32::max), 5.0 * 0.64, 0.3);
        yard.settle(20);
        assert_near(yard.pos(id).y, 0.2, 0.01);
    }
}

#[test]
fn rolling_things_come_to_rest_on_the_flat() {
    let log = centred(0.5, 2.0, 0.5);
    for shape in [Shape::ball(centred(0.5, 0.5, 0.5)), Shape::cylinder(log), Shape::capsule(log)] {
        let mut yard = Yard::flat();
        let orientation = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let state = BodyState { orientation, ..thrown([0.0, 0.25, 0.0], [5.0, 0.0, 0.0]) };
        let id = yard.add(&shape, weighing(10.0), state);
        yard.settle(20);
        // Sliding would have stopped it after 2.1 m.
        assert!(yard.pos(id).x > 4.0, "{:?}", yard.state(id));
    }
}

#[test]
fn a_stack_of_ten_crates_stands_and_sleeps() {
    for (ground, size) in
        [(Ground::Flat(0.0), 1.0), (terrain(16, 1.0, |_, _| 0.0), 1.0), (Ground::Flat(0.0), 0.5)]
    {
        let (mut yard, mut random) = (Yard::new(ground), Random(1));
        let shape = Shape::cuboid(centred(size, size, size));
        let start = |level: usize| Vec3::Y * (level as f32 * 1.02 + 0.5) * size;
        let mut add = |level| {
            let askew = random.offset(0.03 * size).with_y(0.0);
            yard.add(&shape, weighing(20.0), at(start(level) + askew))
        };
        let top = (0..10).map(&mut add).last().unwrap();
        yard.settle(8);
        assert_near(yard.pos(top).y, 9.5 * size, 0.05);
        assert!(yard.pos(top).with_y(0.0).length() < 0.15, "{:?}", yard.pos(top));
    }
}

#[test]
fn a_body_that_is_not_solid_meets_statics_but_no_bodies() {
    let mut yard = Yard::flat();
    yard.block([-3.0, 0.0, -3.0], [3.0, 1.0, 3.0]);
    let sleeper = yard.add_crate(asleep([0.0, 1.0, 0.0]));
    let ghostly = BodySettings { solid: false, ..weighing(1.0) };
    let ghosts = [3.0, 5.0].map(|y| yard.add(&crate_shape(), ghostly, at([0.0, y, 0.0])));
    yard.settle(5);
    ghosts.iter().for_each(|&id| assert_near(yard.pos(id).y, 1.0, 0.01));
    assert_eq!(yard.state(sleeper), asleep([0.0, 1.0, 0.0]));
}

#[test]
fn bodies_made_inside_each_other_or_a_static_part_gently() {
    let mut yard = Yard::flat();
    let pair = [0.0, 0.1].map(|x| yard.add_crate(at([x, 0.0, 0.0])));
    // The shortest way out of this block is down, into the ground.
    yard.block([10.0, 0.0, -3.0], [14.0, 3.0, 3.0]);
    let shallow = yard.add_crate(at([14.2, 0.0, 0.0]));
    let walled = yard.add_crate(at([10.7, 0.0, 0.0]));
    for _ in 0..120 {
        assert!(yard.step().iter().all(|(_, state)| state.velocity.length() < 3.0));
    }
    assert!(yard.bodies.is_idle());
    assert_near(yard.pos(pair[0]).distance(yard.pos(pair[1])), 1.1, 0.15);
    assert_near(yard.pos(walled).x, 9.4, 0.15);
    assert_near(yard.pos(shallow).x, 14.6, 0.15);
}

#[test]
fn two_fast_bodies_that_meet_head_on_do_not_pass_through_each_other() {
    let weightless = BodySettings { gravity: 0.0, ..weighing(2.0) };
    for (size, speed) in [(0.1, 5.0), (0.1, 15.0), (0.3, 60.0), (1.0, 150.0)] {
        for (kind, shape) in every_shape(size).iter().enumerate() {
            let mut yard = Yard::flat();
            let ids = [-1.0, 1.0].map(|side| {
                let state = thrown([side * speed * 0.117, 50.0, 0.0], [-side * speed, 0.0, 0.0]);
                yard.add(shape, weightless, state)
            });
            yard.run(6);
            // Equal and opposite momenta cancel, though a point on a point glances off.
            let [left, right] = ids.map(|id| yard.state(id).velocity.x);
            assert!(
                left - right < 1.5 * speed,
                "shape {kind}, {size} m at {speed} m/s: {left}, {right}"
            );
        }
    }
}

#[test]
fn fast_bodies_that_fly_together_or_cross_at_different_times_are_not_held_up() {
    let (mut yard, weightless) = (Yard::flat(), BodySettings { gravity: 0.0, ..weighing(2.0) });
    let starts = [
        thrown([0.0, 50.0, 0.0], [150.0, 0.0, 0.0]),
        thrown([-1.0, 50.0, 0.0], [150.0, 0.0, 0.0]),
        thrown([4.5, 50.0, -0.5], [0.0, 0.0, 150.0]),
    ];
    let ids = starts.map(|state| yard.add(&crate_shape(), weightless, state));
    yard.run(30);
    for (id, start) in ids.into_iter().zip(starts) {
        assert_near(yard.pos(id).distance(start.pos + start.velocity), 0.0, 0.1);
    }
}
