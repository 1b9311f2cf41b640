//! Floating, sinking, swimming, and a level that changes.

use demesne_domains::*;

use crate::support::*;

/// Ground at -5, under a sea at 0.
fn at_sea() -> (Harness, EntityId) {
    let mut world = Harness::new(ground_at(-5.0));
    let sea = world.add(new("water").at(Vec3::ZERO));
    (world, sea)
}

fn is_submerged(world: &Harness, id: EntityId) -> bool {
    world.get(id).prop("submerged") == Some(&true.into())
}

#[test]
fn driftwood_follows_the_tide_is_stranded_by_it_and_floats_off_again() {
    let (mut world, sea) = at_sea();
    let wood = world.add(new("crate").with("floats", true).at([3.0, -1.0, 0.0]));
    let post = world.add(new("cube").with("mode", "fixed").at([9.0, 1.0, 0.0]));
    for (level, y, mode) in
        [(2.0, 2.0, Some("planted")), (-6.0, -5.0, None), (-4.0, -4.0, Some("planted"))]
    {
        world.must(Op::move_to(sea, [50.0, level, 0.0]));
        assert_eq!(world.pos(wood), Vec3::new(3.0, y, 0.0));
        assert_eq!(world.get(wood).prop("mode").and_then(Value::as_str), mode);
        assert_eq!(world.get(post).prop("submerged"), Some(&(level > 1.0).into()));
    }
    world.must(Op::delete(sea));
    assert_eq!(world.pos(wood).y, -5.0);
}

#[test]
fn a_floating_thing_can_be_picked_up_and_is_then_as_it_was() {
    let (mut world, _) = at_sea();
    let ada = world.join("Ada").unwrap();
    world.must(Op::move_to(ada, [0.0, -1.0, 0.0]));
    let cork = new("thing").with("floats", true).with("amount", 1);
    let carried = world.add_in(ada, cork.clone());
    let afloat = world.add(cork.at([1.0, -1.0, 0.0]));
    world.act(ada, Op::move_to(afloat, ada)).unwrap();
    assert_eq!(world.get(carried).amount(), 2);
}

#[test]
fn a_turned_pool_holds_water_only_inside_its_bbox() {
    let mut world = world();
    let turn = demesne_physics::math::yaw_rotation(std::f32::consts::FRAC_PI_2);
    let pool = world.add(new("water").with("bbox", [-8, 0, -1, 8, 2, 1]).facing(turn));
    for (pos, y, support) in [([0.0, 1.0, 6.0], 2.0, Some(pool)), ([6.0, 1.0, 0.0], 1.0, None)] {
        let id = world.add(new("thing").with("floats", true).at(pos));
        assert_eq!((world.pos(id).y, world.get(id).planted_on()), (y, support));
    }
}

#[test]
fn water_may_be_named_as_a_support_unless_floats_is_false() {
    let (mut world, sea) = at_sea();
    let buoy = world.add(new("crate").with("mode", "planted").with("planted-on", sea));
    assert_eq!(world.pos(buoy).y, 0.0);
    world.must(Op::set(buoy, "floats", false));
    assert_eq!(world.pos(buoy).y, -5.0);
    assert_eq!(code(world.admin(Op::set(buoy, "planted-on", sea))), Code::Conflict);
}

#[test]
fn a_body_that_floats_rises_to_the_surface_and_one_that_does_not_sinks_slowly() {
    let (mut world, sea) = at_sea();
    let cube = |x| new("cube").with("mass", 50).at([x, -2.0, 0.0]);
    let (light, heavy) = (world.add(cube(0.0).with("floats", true)), world.add(cube(9.0)));
    world.run(15);
    assert!((-3.1..-2.05).contains(&world.pos(heavy).y), "free fall would give -3.2");
    world.run(600);
    assert_near(world.pos(light).y, 0.0, 0.5);
    assert_near(world.pos(heavy).y, -4.0, 0.05);
    assert!(world.get(light).is_asleep() && is_submerged(&world, heavy));
    world.must(Op::move_to(sea, [0.0, 3.0, 0.0]));
    world.run(600);
    assert_near(world.pos(light).y, 3.0, 0.5);
}

#[test]
fn a_character_that_falls_in_swims_at_its_water_speed_and_floats_when_left_alone() {
    let (mut world, _) = at_sea();
    let swimmer = world.add(new("character").with("speed-water", 1).at([0.0, 2.0, 0.0]));
    assert!(!is_submerged(&world, swimmer));
    world.run(300);
    assert!(is_submerged(&world, swimmer));
    assert_near(world.pos(swimmer).y, -1.0, 0.3);
    let start = world.pos(swimmer);
    world.step([steer(swimmer, [0.6, -0.8, 0.0])]);
    world.run(59);
    assert!(
        world.pos(swimmer).abs_diff_eq(start + Vec3::new(1.2, -1.6, 0.0), 0.1),
        "{}",
        world.pos(swimmer)
    );
}

#[test]
fn a_character_rides_a_raft_as_the_water_rises() {
    let (mut world, sea) = at_sea();
    world.add(new("crate").with("floats", true).at([0.0, -1.0, 0.0]));
    let sailor = world.add(new("character").at([0.0, 1.0, 0.0]));
    world.run(10);
    world.must(Op::move_to(sea, [0.0, 4.0, 0.0]));
    world.run(10);
    assert_near(world.pos(sailor).y, 5.0, 0.02);
}

#[test]
fn a_flyer_goes_where_it_points_and_does_not_fall() {
    let mut world = world();
    let bird = world.add(new("character").with("speed-flight", 5).with("propel", [0.6, 0.8, 0.0]));
    world.run(30);
    world.step([steer(bird, [0.0; 3])]);
    world.run(30);
    assert!(world.pos(bird).abs_diff_eq(Vec3::new(3.0, 4.0, 0.0), 0.05), "{}", world.pos(bird));
}
