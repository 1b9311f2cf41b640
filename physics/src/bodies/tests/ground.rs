//! Nothing falls through the ground or a floor, or off the world.

use super::*;

#[test]
fn a_ball_rests_on_the_triangles_that_walkers_stand_on() {
    // Only the cell's corners (0,0) and (1,1) are low, so its diagonal is a valley, not a ridge.
    let mut yard = Yard::new(terrain(1, 8.0, |x, z| if x == z { 0.0 } else { 2.0 }));
    let id = yard.add(&Shape::ball(centred(0.5, 0.5, 0.5)), weighing(1.0), at([0.0, 3.0, 0.0]));
    yard.settle(10);
    assert_near(yard.pos(id).y, 0.25 * (1.0_f32 + 2.0 * 0.25 * 0.25).sqrt(), 0.01);
}

#[test]
fn a_ball_balances_on_a_ridge_or_a_summit_where_patches_meet() {
    for (along_x, along_z) in [(1.0, 0.0), (0.0, 0.01), (0.01, 0.01)] {
        let mut yard = Yard::new(terrain(32, 1.0, |x, z| -x.abs() * along_x - z.abs() * along_z));
        let id = yard.add(&Shape::ball(centred(1.0, 1.0, 1.0)), weighing(1.0), at([0.0, 0.5, 0.0]));
        yard.run(12);
        assert_near(yard.pos(id).y, 0.5, 0.003);
    }
}

#[test]
fn a_crate_slides_over_cells_and_patches_without_catching() {
    for (cells, cell_size) in [(512, 0.01), (256, 0.25), (64, 1.0), (2, 64.0), (2, 5000.0)] {
        let mut yard = Yard::new(terrain(cells, cell_size, |_, _| 3.0));
        let (slippery, velocity) =
            (BodySettings { friction: 0.0, ..weighing(20.0) }, Vec3::new(6.0, 0.0, 2.5));
        let id = yard.add(&crate_shape(), slippery, thrown([-12.0, 3.0, -5.0], velocity));
        for _ in 0..120 {
            yard.step();
            assert_near(yard.pos(id).y, 3.0, 0.01);
        }
        assert!(yard.state(id).velocity.distance(velocity) < 0.05, "{:?}", yard.state(id));
    }
}

#[test]
fn nothing_thrown_at_100_metres_a_second_goes_under_the_ground() {
    let mut random = Random(2);
    let grounds = [
        Ground::Flat(-3.0),
        terrain(256, 0.01, hills),
        terrain(128, 1.0, hills),
        terrain(8, 64.0, |x, z| 10.0 * hills(x, z)),
    ];
    for (ground, size) in grounds.iter().flat_map(|ground| [(ground, 0.1), (ground, 1.0)]) {
        let mut yard = Yard::new(ground.clone());
        for (index, shape) in every_shape(size).iter().cycle().take(14).enumerate() {
            // Multiples of 8 m are where patches meet.
            let (x, z) = ((index / 4) as f32 * 8.0, (index % 4) as f32 * 8.0);
            let aim = Vec3::NEG_Y + random.offset((index % 2) as f32).with_y(0.0);
            let state = thrown([x, ground.height(x, z) + 5.0, z], aim.normalize() * 100.0);
            yard.add(shape, weighing(2.0), BodyState { orientation: random.tilt(), ..state });
        }
        for (_, state) in (0..40).flat_map(|_| yard.step()) {
            assert!(state.pos.y > ground.height(state.pos.x, state.pos.z) - 0.01, "{state:?}");
        }
    }
}

#[test]
fn nothing_thrown_at_100_metres_a_second_goes_through_a_thin_floor() {
    let mut random = Random(3);
    let floors = [
        Shape::cuboid(centred(400.0, 0.0, 400.0)),
        Shape::cuboid(centred(400.0, 0.05, 400.0)),
        Shape::cylinder(centred(400.0, 0.05, 400.0)),
        sheet(20, 400.0),
        Shape::compound([(
            Shape::cylinder(centred(400.0, 0.05, 400.0)),
            Vec3::ZERO,
            Quat::IDENTITY,
        )])
        .unwrap(),
    ];
    for (kind, floor) in floors.iter().enumerate() {
        for size in [0.1, 1.0] {
            let mut yard = Yard::flat();
            yard.fix(floor.clone(), Vec3::Y * 10.0);
            for (index, shape) in every_shape(size).iter().cycle().take(21).enumerate() {
                let pos = [index as f32 * 3.0, random.between(12.0, 20.0), 0.0];
                let state = thrown(pos, Vec3::NEG_Y * 100.0);
                yard.add(shape, weighing(2.0), BodyState { orientation: random.tilt(), ..state });
            }
            for (id, state) in (0..40).flat_map(|_| yard.step()) {
                assert!(state.pos.y > 9.9, "floor {kind}, size {size}, body {id}: {state:?}");
            }
        }
    }
}

#[test]
fn a_crate_struck_hard_does_not_pass_a_wall_that_was_far_from_it() {
    let mut yard = Yard::flat();
    yard.block([2.5, 0.0, -9.0], [2.55, 9.0, 9.0]);
    let light = yard.add(&crate_shape(), weighing(1.0), asleep(Vec3::ZERO));
    yard.add(&crate_shape(), weighing(5.0), thrown([-9.0, 0.01, 0.0], [150.0, 0.0, 0.0]));
    yard.run(60);
    assert!(yard.pos(light).x < 2.5, "{:?}", yard.state(light));
}

#[test]
fn bodies_follow_ground_that_is_raised_or_lowered() {
    let level = |height: f32| terrain(32, 1.0, move |_, _| height);
    let mut yard = Yard::new(level(0.0));
    let id = yard.add_crate(at(Vec3::ZERO));
    for (ground, height) in [(level(5.0), 5.0), (Ground::Flat(2.0), 2.0), (level(-1.0), -1.0)] {
        yard.bodies.disturb(&yard.scene, None, EVERYWHERE);
        yard.step();
        yard.scene.set_ground(ground, EVERYWHERE);
        yard.bodies.disturb(&yard.scene, None, EVERYWHERE);
        yard.settle(5);
        assert_near(yard.pos(id).y, height, 0.01);
    }
}

#[test]
fn a_sleeper_drops_into_a_pit_that_is_dug_under_it() {
    let mut yard = Yard::new(terrain(64, 1.0, |_, _| 0.0));
    let id = yard.add_crate(asleep(Vec3::ZERO));
    let pit = GroundMod::new(
        GroundEffect::Level { height: -2.0 },
        GroundArea::Disc { centre: Vec2::ZERO, radius: 5.0 },
    );
    let region = yard.scene.reshape(99, Some((&pit.unwrap(), Vec2::ZERO, 0.0))).unwrap();
    yard.bodies.disturb(&yard.scene, None, region);
    yard.settle(3);
    assert_near(yard.pos(id).y, -2.0, 0.01);
}

#[test]
fn what_rolls_to_the_edge_of_the_world_stops_there_and_sleeps() {
    for shape in every_shape(1.0) {
        let ground = terrain(32, 1.0, |x, _| -0.3 * x);
        let mut yard = Yard::new(ground.clone());
        yard.scene.set_ground(ground, centred(20.0, 100.0, 20.0));
        let id = yard.add(&shape, weighing(5.0), thrown([6.0, 0.0, 0.0], [15.0, 0.0, 0.0]));
        yard.settle(15);
        assert_near(yard.pos(id).x, 10.0, 0.5);
    }
}
