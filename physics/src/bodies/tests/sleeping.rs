//! What wakes a sleeper, and what does not.

use super::*;

fn sleeping_stack(yard: &mut Yard, base: f32, count: usize) -> Vec<u64> {
    (0..count).map(|level| yard.add_crate(asleep([0.0, base + level as f32, 0.0]))).collect()
}

#[test]
fn bodies_loaded_asleep_stay_where_they_are() {
    let mut yard = Yard::flat();
    assert!(yard.bodies.is_empty() && yard.bodies.is_idle());
    let id = yard.add_crate(asleep([0.0, 7.0, 0.0]));
    yard.block([5.0, 0.0, 5.0], [6.0, 1.0, 6.0]);
    yard.bodies.remove(99);
    assert!(!yard.bodies.is_empty() && yard.bodies.is_idle() && yard.step().is_empty());
    yard.delete_body(id);
    assert!(yard.bodies.is_empty() && yard.bodies.is_idle());
}

#[test]
fn a_whole_stack_falls_when_the_static_under_it_goes() {
    let mut yard = Yard::flat();
    let table = yard.block([-2.0, 0.0, -2.0], [2.0, 1.0, 2.0]);
    let stack = sleeping_stack(&mut yard, 1.0, 5);
    let ghost = BodySettings { solid: false, ..weighing(1.0) };
    let ghost = yard.add(&crate_shape(), ghost, asleep([1.5, 1.0, 0.0]));
    yard.delete_static(table);
    assert_eq!(yard.step().len(), 6);
    yard.settle(8);
    assert_near(yard.pos(stack[4]).y, 4.0, 0.03);
    assert_near(yard.pos(ghost).y, 0.0, 0.01);
}

#[test]
fn a_stack_drops_when_its_lowest_crate_is_deleted_or_teleported() {
    for teleport in [false, true] {
        let mut yard = Yard::flat();
        let stack = sleeping_stack(&mut yard, 0.0, 4);
        if teleport {
            yard.bodies.insert(stack[0], &crate_shape(), &weighing(20.0), &at([9.0, 0.0, 0.0]));
        } else {
            yard.delete_body(stack[0]);
        }
        yard.settle(8);
        assert_near(yard.pos(stack[3]).y, 2.0, 0.03);
    }
}

#[test]
fn a_stack_comes_down_when_its_lowest_crate_is_knocked_away() {
    let mut yard = Yard::flat();
    let stack = sleeping_stack(&mut yard, 0.0, 4);
    let ball = Shape::ball(centred(0.8, 0.8, 0.8));
    yard.add(&ball, weighing(200.0), thrown([-4.0, 0.5, 0.0], [20.0, 0.0, 0.0]));
    yard.run(120);
    assert!(yard.pos(stack[0]).x > 3.0 && yard.pos(stack[3]).y < 2.1);
}

#[test]
fn a_sleeper_that_is_hit_takes_its_share_of_the_momentum() {
    for speed in [0.3, 4.0, 100.0] {
        let mut yard = Yard::flat();
        let settings = BodySettings { gravity: 0.0, ..weighing(1.0) };
        let ball = Shape::ball(centred(1.0, 1.0, 1.0));
        let target = yard.add(&ball, settings, asleep([0.0, 5.0, 0.0]));
        yard.add(&ball, settings, thrown([-1.0 - speed * 0.51, 5.0, 0.0], [speed, 0.0, 0.0]));
        yard.run(25);
        assert_near(yard.state(target).velocity.x, speed * 0.5, speed * 0.05);
    }
}

#[test]
fn a_body_that_passes_close_by_wakes_nobody() {
    let mut yard = Yard::flat();
    let sleeper = yard.add_crate(asleep([0.0, 0.0, 1.3]));
    yard.add_crate(thrown([-1.0, 0.0, 0.0], [4.0, 0.0, 0.0]));
    assert!((0..60).all(|_| yard.step().iter().all(|&(id, _)| id != sleeper)));
}

#[test]
fn a_body_lands_on_what_appeared_or_fell_asleep_below_it() {
    let mut yard = Yard::flat();
    let slow = BodySettings { gravity: 0.5, ..weighing(20.0) };
    let ids = [0.0, 5.0].map(|x| yard.add(&crate_shape(), slow, at([x, 1.3, 0.0])));
    yard.add_crate(at(Vec3::ZERO));
    yard.run(2);
    yard.block([4.0, 0.0, -1.0], [6.0, 1.0, 1.0]);
    yard.settle(8);
    ids.iter().for_each(|&id| assert_near(yard.pos(id).y, 1.0, 0.01));
}

#[test]
fn neighbours_a_hair_apart_do_not_keep_each_other_awake() {
    for gap in [0.0, 0.015, 0.025, 0.035] {
        let mut yard = Yard::flat();
        for index in 0..5 {
            yard.add_crate(at([index as f32 * (1.0 + gap), 0.0, 0.0]));
            yard.run(9);
        }
        yard.settle(2);
    }
}
