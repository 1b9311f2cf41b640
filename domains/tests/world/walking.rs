//! Walkers: what blocks them, and when they sleep and wake.

use demesne_domains::*;

use crate::support::*;

/// A character is 0.6 m wide, and walks at 4 m/s.
fn walker(x: f32, propel_x: f32) -> NewEntity {
    new("character").at([x, 0.0, 0.0]).with("propel", [propel_x, 0.0, 0.0])
}

fn obstacle() -> NewEntity {
    new("cube").with("mode", "fixed").at([5.0, 1.0, 0.0])
}

#[test]
fn every_shape_blocks_a_walker_at_its_surface_unless_it_is_not_solid() {
    let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|at| [1, 2, 4].map(|bit| (at & bit) / bit * 2 - 1));
    for shape in ["box", "ball", "capsule", "cylinder", "hull"] {
        for (solid, x) in [(true, 3.7), (false, 8.0)] {
            let mut world = world();
            world.add(obstacle().with("shape", shape).with("hull", corners).with("solid", solid));
            let walker = world.add(walker(0.0, 1.0));
            world.run(60);
            assert_near(world.pos(walker).x, x, 0.05);
        }
    }
}

#[test]
fn propel_is_a_share_of_the_speed_and_is_cut_to_length_one() {
    for (propel, x) in [(0.5, 2.0), (1.0, 4.0), (50.0, 4.0)] {
        let mut world = world();
        let walker = world.add(walker(0.0, propel));
        world.run(30);
        assert_near(world.pos(walker).x, x, 0.03);
    }
}

#[test]
fn walkers_that_meet_head_on_stay_out_of_each_other() {
    let mut world = world();
    let (a, b) = (world.add(walker(-2.0, 1.0)), world.add(walker(2.0, -1.0)));
    for _ in 0..60 {
        world.run(1);
        assert!(world.pos(a).distance(world.pos(b)) >= 0.6);
    }
    assert_near(world.pos(a).x, -0.3, 0.05);
    assert_near(world.pos(b).x, 0.3, 0.05);
}

#[test]
fn a_sleeping_walker_blocks_another_and_reports_nothing_until_it_is_steered() {
    let mut world = world();
    let (sleeper, comer) = (world.add(walker(3.0, 0.0)), world.add(walker(0.0, 1.0)));
    world.run(45);
    assert_near(world.pos(comer).x, 2.4, 0.05);
    world.step([steer(comer, [0.0; 3])]);
    world.run(30);
    let output = world.step([]);
    assert!(output.moved.is_empty() && output.updates.is_empty());
    assert_eq!(output.changes.rows().count(), 1, "only the clock is written");

    let moved = &world.step([steer(sleeper, [1.0, 0.0, 0.0])]).moved;
    assert!(matches!(moved[..], [Moved { entity, .. }] if entity == sleeper));
}

#[test]
fn a_sleeping_walker_falls_when_the_static_under_it_goes_in_any_way() {
    let ways: [fn(EntityId, EntityId) -> Op; 4] = [
        |base, _| Op::delete(base),
        |base, chest| Op::move_to(base, chest),
        |base, _| Op::set(base, "solid", false),
        |base, _| Op::set(base, "bbox", [8, 0, 8, 9, 1, 9]),
    ];
    for way in ways {
        let mut world = world();
        let (base, chest) = (world.add(obstacle()), world.add(new("container")));
        let walker = world.add(new("character").at([5.0, 2.5, 0.0]));
        world.run(40);
        assert_near(world.pos(walker).y, 2.0, 0.02);
        world.must(way(base, chest));
        world.run(30);
        assert_near(world.pos(walker).y, 0.0, 0.02);
    }
}

#[test]
fn a_walker_keeps_inside_its_domain_and_follows_its_floor() {
    let mut world = world();
    let house = world.add(new("house"));
    let walker = world.add_in(house, walker(18.0, 1.0));
    world.run(30);
    assert_near(world.pos(walker).x, 20.0, 0.31);
    world.step([steer(walker, [0.0; 3])]);
    world.run(5);
    world.must(Op::set(house, "bbox", [-30, -3, -30, 30, 10, 30]));
    world.run(40);
    assert_near(world.pos(walker).y, -3.0, 0.02);
}

#[test]
fn leaving_a_domain_clears_position_and_velocity_but_the_wish_to_move_holds() {
    let mut world = world();
    let (house, chest) = (world.add(new("house")), world.add(new("container")));
    let walker = world.add(walker(7.0, 1.0));
    world.run(5);
    world.must(Op::move_to(walker, chest));
    assert_eq!((world.get(walker).pos(), world.get(walker).velocity()), (None, Vec3::ZERO));
    world.must(Op::move_to(walker, house));
    world.run(30);
    assert_near(world.pos(walker).x, 4.0, 0.03);
}

#[test]
fn only_a_fixed_thing_stays_below_the_ground() {
    let mut world = Harness::new(ground_at(10.0));
    for (mode, wish, y) in
        [("fixed", 3.0, 3.0), ("free", 3.0, 10.0), ("free", 15.0, 15.0), ("planted", 15.0, 10.0)]
    {
        let thing = world.add(new("crate").with("mode", mode).at([0.0, wish, 0.0]));
        world.run(2);
        assert_eq!(world.pos(thing).y, y, "{mode}");
    }
}
