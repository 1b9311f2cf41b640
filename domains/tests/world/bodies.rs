//! Rigid bodies in a world.

use demesne_domains::*;

use crate::support::*;

fn body(pos: [f32; 3]) -> NewEntity {
    new("crate").with("mass", 20).at(pos)
}

#[test]
fn a_body_falls_in_sight_of_observers_and_then_costs_nothing() {
    let mut world = world();
    let (eye, id) = (world.add(new("eye").at([5.0, 0.0, 0.0])), world.add(body([0.0, 10.0, 0.0])));
    world.run(29);
    let output = world.step([]);
    assert!(output.moved[0].entity == id && output.moved_audience(&output.moved[0]) == [eye]);
    assert_near(world.pos(id).y, 10.0 - 9.81 / 2.0, 0.2);
    world.run(150);
    assert_near(world.pos(id).y, 0.0, 0.03);
    assert!(world.get(id).is_asleep() && is_quiet(world.step([])));
    world.run(15);
    world.crash();
    assert!(world.get(id).is_asleep() && is_quiet(world.step([])));
}

#[test]
fn a_stack_sleeps_and_falls_when_its_foot_is_picked_up_even_across_a_crash() {
    let mut world = world();
    let stack = [0.0, 1.0, 2.0].map(|y| world.add(body([0.0, y, 0.0])));
    let ada = world.add(new("character").at([1.32, 0.0, 0.0]));
    world.run(150);
    assert!(stack.iter().all(|&id| world.get(id).is_asleep()));
    world.must(Op::move_to(stack[0], ada));
    world.crash();
    world.run(120);
    assert_near(world.pos(stack[1]).y, 0.0, 0.05);
    assert_near(world.pos(stack[2]).y, 1.0, 0.05);
}

#[test]
fn a_thrown_body_slides_as_far_as_its_friction_lets_it() {
    let slide = |friction: f64| {
        let mut world = world();
        let id = world.add(body([0.0; 3]).with("friction", friction).with("velocity", [4, 0, 0]));
        world.run(200);
        world.pos(id).x
    };
    // v² / 2µg, with the ground's 0.6.
    assert_near(slide(0.6), 16.0 / (2.0 * 0.6 * 9.81), 0.2);
    assert!(slide(0.1) > 1.5 * slide(0.6));
}

#[test]
fn a_walker_shoves_a_light_body_and_is_stopped_by_a_heavy_one() {
    for (mass, moves) in [(20, true), (500, false)] {
        let mut world = world();
        let id = world.add(body([2.0, 0.0, 0.0]).with("mass", mass));
        let walker = world.add(new("character").with("propel", [1, 0, 0]));
        world.run(60);
        assert_eq!(world.pos(id).x > 3.0, moves, "{}", world.pos(id));
        assert_eq!(world.pos(walker).x > 0.8, moves);
    }
}

#[test]
fn a_body_stays_inside_its_domain_however_it_is_thrown() {
    let mut world = Harness::new(ground_at(0.0));
    let id =
        world.add(body([90.0, 3.0, 0.0]).with("velocity", [300, -200, 0]).with("spin", [5, 5, 5]));
    for _ in 0..90 {
        world.run(1);
        assert!(world.pos(id).x <= 100.0 && world.pos(id).y > -1.0, "{}", world.pos(id));
    }
}

#[test]
fn a_checkpoint_in_mid_tumble_runs_on_to_the_same_bits() {
    let mut world = world();
    for at in 0..12 {
        world.add(body([at as f32 * 0.3, at as f32 * 1.2, 0.0]).with("spin", [0, 1, at % 3]));
    }
    world.add(new("character").with("propel", [1, 0, 0]).at([-6.0, 0.0, 0.0]));
    world.run(25);
    let mut twin = World::restore(world.rules().clone(), &world.checkpoint()).unwrap();
    for _ in 0..120 {
        world.run(1);
        twin.step([]);
        assert_eq!(twin.digest(), world.digest(), "tick {}", world.tick());
    }
}

/// A stack of two solid crates, each sunk a little into what it is planted on. Gives the top one.
fn load(world: &mut Harness, carrier: EntityId) -> EntityId {
    (0..2).fold(carrier, |base, _| {
        let cargo = new("crate").with("mode", "planted").with("planted-offset", -0.7);
        let id = world.add(cargo.at(world.pos(base) + Vec3::Y * 5.0));
        world.must(Op::set(id, "planted-on", base));
        id
    })
}

#[test]
fn a_body_is_not_obstructed_by_the_solids_that_are_planted_on_it() {
    let mut world = world();
    let id = world.add(body([0.0; 3]));
    let top = load(&mut world, id);
    // This one has the cargo loaded as an obstacle, and must meet it.
    let other = world.add(body([0.0, 2.0, 0.0]));
    world.run(90);
    assert!(world.get(id).is_asleep() && world.pos(id).length() < 0.01, "{}", world.pos(id));
    assert_near(world.pos(other).y, 1.6, 0.02);

    world.must(Op::delete(other));
    world.must(Op::set(id, "velocity", [4, 0, 0]));
    world.run(90);
    assert_near(world.pos(id).x, 16.0 / (2.0 * 0.6 * 9.81), 0.2);
    assert_near(world.pos(top).x, world.pos(id).x, 0.02);
    assert!(world.get(id).is_asleep());
}

#[test]
fn a_walker_is_obstructed_by_a_solid_only_once_it_no_longer_carries_it() {
    let mut world = world();
    let walker = world.add(new("character"));
    let top = load(&mut world, walker);
    world.must(Op::set(walker, "propel", [1, 0, 0]));
    world.run(30);
    assert!(world.pos(walker).abs_diff_eq(Vec3::X * 4.0, 0.05), "{}", world.pos(walker));
    assert_near(world.pos(top).x, 4.0, 0.05);

    world.must(Op::move_to(top, [7.0, 0.0, 0.0]));
    world.must(Op::set(top, "planted-offset", 0));
    world.run(30);
    assert_near(world.pos(walker).x, 7.0 - 1.0 - 0.3, 0.05);
}
