//! Floating and sinking.

use super::*;

const LEVEL: f32 = 5.0;

fn lake() -> Yard {
    let mut yard = Yard::flat();
    flood(&mut yard, LEVEL);
    yard
}

fn flood(yard: &mut Yard, level: f32) -> WaterHandle {
    let pool = Aabb::new(Vec3::new(-50.0, 0.0, -50.0), Vec3::new(50.0, level, 50.0));
    let handle = yard.scene.insert_water(999, Some(pool), Vec3::ZERO, Quat::IDENTITY);
    yard.bodies.disturb(&yard.scene, None, pool);
    handle
}

fn floating(mass: f32) -> BodySettings {
    BodySettings { floats: true, ..weighing(mass) }
}

#[test]
fn a_floating_body_settles_upright_and_half_submerged() {
    let sizes = [[1.0, 1.0, 1.0], [3.0, 0.2, 3.0], [1.0, 0.01, 1.0], [0.1; 3], [4.0, 3.0, 12.0]];
    for ([x, y, z], start) in sizes.into_iter().flat_map(|size| [(size, 3.0), (size, 9.0)]) {
        let mut yard = lake();
        let orientation = Quat::from_scaled_axis(Vec3::new(0.2, 0.3, start * 0.3));
        let state = BodyState { orientation, ..at([0.0, start, 0.0]) };
        let id = yard.add(&Shape::cuboid(centred(x, y, z)), floating(50.0), state);
        yard.settle(30);
        assert_near(yard.pos(id).y, LEVEL, 0.02);
        assert!((yard.state(id).orientation * Vec3::Y).y > 0.999, "{:?}", yard.state(id));
    }
}

#[test]
fn a_log_floats_on_its_side() {
    let mut yard = lake();
    let id =
        yard.add(&Shape::cylinder(centred(0.4, 3.0, 0.4)), floating(80.0), at([0.0, 4.0, 0.0]));
    yard.settle(20);
    assert_near(yard.bounds(id).max.y, LEVEL + 0.2, 0.03);
}

#[test]
fn a_raft_carries_a_crate_and_sits_lower_for_it() {
    let mut yard = lake();
    let raft =
        yard.add(&Shape::cuboid(centred(4.0, 0.4, 4.0)), floating(200.0), at([0.0, LEVEL, 0.0]));
    let cargo = yard.add_crate(at([0.5, LEVEL + 0.3, 0.0]));
    yard.settle(15);
    // A tenth more weight displaces a tenth more water.
    assert_near(yard.pos(raft).y, LEVEL - 0.02, 0.01);
    assert_near(yard.pos(cargo).y, LEVEL + 0.18, 0.03);
}

#[test]
fn other_bodies_sink_slowly_to_the_bottom() {
    let mut yard = lake();
    let id = yard.add_crate(at([0.0, 4.0, 0.0]));
    yard.run(45);
    assert!((-2.0..-0.5).contains(&yard.state(id).velocity.y));
    yard.settle(10);
    assert_near(yard.pos(id).y, 0.0, 0.01);
}

#[test]
fn a_boat_follows_the_level_up_and_down_and_runs_aground() {
    let mut yard = Yard::flat();
    let id = yard.add(&crate_shape(), floating(30.0), asleep(Vec3::ZERO));
    for (level, expected) in [(3.0, 2.5), (3.1, 2.6), (1.0, 0.5), (0.3, 0.0)] {
        let water = flood(&mut yard, level);
        yard.settle(15);
        assert_near(yard.pos(id).y, expected, 0.01);
        yard.scene.remove_water(water);
        yard.bodies.disturb(&yard.scene, None, yard.bounds(id));
    }
}
