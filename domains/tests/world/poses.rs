//! Where things were a moment ago.

use demesne_domains::*;

use crate::support::*;

/// At 3 m/s it goes 0.1 m in a tick, and has walked for 20 of them.
fn walking() -> (Harness, EntityId) {
    let mut world = world();
    let walker = world.add(new("character").with("speed-ground", 3).with("propel", [1, 0, 0]));
    world.run(20);
    (world, walker)
}

fn ticks_ago(world: &World, id: EntityId, ticks: f64) -> Option<Vec3> {
    Some(world.entity(id).unwrap().pose_at(world.tick() as f64 - ticks)?.0)
}

#[test]
fn a_past_pose_lies_between_ticks_and_goes_back_a_quarter_of_a_second() {
    let (world, walker) = walking();
    let restored = World::restore(rules(), &world.checkpoint()).unwrap();
    let now = world.pos(walker).x;
    for (ticks, behind) in [(-5.0, 0.0), (f64::NAN, 0.0), (1.0, 0.1), (2.5, 0.25), (100.0, 0.75)] {
        let then = ticks_ago(&world, walker, ticks).unwrap();
        assert_near(now - then.x, behind, 0.005);
        assert_eq!(ticks_ago(&restored, walker, ticks), Some(then));
    }
}

#[test]
fn a_past_pose_is_never_part_way_through_a_teleport_or_in_another_parent() {
    let (mut world, walker) = walking();
    let before = world.pos(walker);
    world.step([Input::Admin(Op::move_to(
        walker,
        Destination::from(EntityId(1)).at([500.0, 0.0, 0.0]),
    ))]);
    assert_eq!(ticks_ago(&world, walker, 0.5), Some(world.pos(walker)));
    assert_eq!(ticks_ago(&world, walker, 1.0), Some(before));

    let house = world.add(new("house").at([500.0, 0.0, 0.0]));
    world.step([Input::Admin(Op::move_to(walker, house))]);
    assert_eq!(ticks_ago(&world, walker, 5.0), Some(world.pos(walker)));
}
