//! Any finite input. `Yard::step` checks that every state is sound.

use super::*;

#[test]
fn absurd_bodies_keep_sound_states() {
    for seed in 0..40 {
        let mut random = Random(seed);
        let grounds = [Ground::Flat(0.0), terrain(16, 0.01, hills), terrain(16, 4000.0, hills)];
        let mut yard = Yard::new(random.pick(&grounds));
        let middle = random.pick(&[Vec3::ZERO, Vec3::new(30_000.0, 0.0, -30_000.0)]);
        for _ in 0..8 {
            let [x, y, z] = [(); 3].map(|()| random.pick(&[0.0, 1e-6, 0.3, 2.0, 5000.0]));
            let shapes = [Shape::cuboid, Shape::ball, Shape::capsule, Shape::cylinder];
            let shape = match random.pick(&[0.0, 0.0, 1e-3, 1.0, 9000.0]) {
                0.0 => random.pick(&shapes)(centred(x, y, z)),
                size => random.pick(&every_shape(size)),
            };
            let settings = BodySettings {
                mass: random.pick(&[-1.0, 1e-6, 1.0, 1e12, f32::MAX]),
                friction: random.pick(&[-1.0, 0.0, 0.6, 1e30]),
                restitution: random.pick(&[0.0, 1.0, 1e30]),
                gravity: random.pick(&[GRAVITY, GRAVITY, 0.0, -1e30, 1e30]),
                ..BodySettings::default()
            };
            let [speed, spin] = [(); 2].map(|()| random.pick(&[0.0, 10.0, f32::MAX]));
            let state = BodyState {
                orientation: random.tilt() * random.pick(&[1.0, 1.0, 0.0, 1e30]),
                spin: random.offset(spin),
                ..thrown(middle + random.offset(2.0), random.offset(speed))
            };
            if random.pick(&[true, false, false, false]) {
                yard.fix(shape, state.pos);
            } else {
                yard.add(&shape, settings, state);
            }
        }
        yard.run(20);
        [0.0, -1.0, 1e-30, 1e30].into_iter().for_each(|dt| drop(yard.step_by(dt)));
    }
}

#[test]
fn a_stack_stands_30_km_from_the_origin() {
    for ground in [Ground::Flat(0.0), terrain(16, 4000.0, |_, _| 0.0)] {
        let mut yard = Yard::new(ground);
        let ids = [0.1, 1.2, 2.3].map(|y| yard.add_crate(at([30_000.0, y, -30_000.0])));
        yard.settle(5);
        assert_near(yard.pos(ids[2]).y, 2.0, 0.01);
        // Landing shifts the crates, but the top one stays well over the bottom one.
        assert_near(yard.pos(ids[2]).distance(Vec3::new(30_000.0, 2.0, -30_000.0)), 0.0, 0.25);
    }
}

#[test]
fn a_slab_kilometres_wide_lies_down_on_fine_terrain() {
    let mut yard = Yard::new(terrain(256, 0.5, |_, _| 1.0));
    let id =
        yard.add(&Shape::cuboid(centred(3000.0, 2.0, 3000.0)), weighing(1e12), at([0.0, 4.0, 0.0]));
    yard.settle(5);
    assert_near(yard.pos(id).y, 2.0, 0.05);
}

#[test]
fn a_thousand_bodies_on_one_point_come_out_a_few_at_a_time() {
    let mut yard = Yard::flat();
    (0..1000).for_each(|_| _ = yard.add_crate(at([0.0, 2.0, 0.0])));
    assert!(yard.step().len() < 10);
    for (_, state) in (0..60).flat_map(|_| yard.step()) {
        // They heap up, so some fall fast. None is fired.
        assert!(state.velocity.with_y(state.velocity.y.max(0.0)).length() < 10.0, "{state:?}");
    }
    assert!(yard.things.values().filter(|thing| thing.state.pos.y != 2.0).count() > 20);
}
