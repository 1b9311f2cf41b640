//! Physical domains inside each other.

use demesne_domains::*;

use crate::support::*;

#[test]
fn outsiders_see_onto_a_deck_by_sphere_as_either_of_them_or_the_ship_moves() {
    let mut world = world();
    let ship = world.add(new("house").with("open-to-view", true));
    let cargo = world.add_in(ship, new("thing").with("vis-dist", 10).at([15.0, 0.0, 0.0]));
    let eye = world.add(new("eye").at([30.0, 0.0, 0.0]));
    let about = Destination::default().facing(demesne_physics::math::yaw_rotation(3.0));
    assert!(!world.sees(eye, cargo));
    for (op, sees) in [
        (Op::move_to(eye, [24.0, 0.0, 0.0]), true),
        (Op::move_to(ship, [-5.0, 0.0, 0.0]), false),
        (Op::move_to(cargo, [20.0, 0.0, 0.0]), true),
        (Op::set(ship, "open-to-view", false), false),
        (Op::set(ship, "open-to-view", true), true),
        (Op::move_to(ship, about), false),
    ] {
        world.must(op.clone());
        assert_eq!(world.sees(eye, cargo), sees, "after {op:?}");
    }
    let sailor = world.add_in(ship, new("eye"));
    assert!(world.sees(eye, ship) && !world.sees(sailor, eye));
}

#[test]
fn a_walker_on_the_quay_sees_the_deck_as_it_passes_but_cannot_reach_onto_it() {
    let mut world = world();
    let ship = world.add(new("house").with("open-to-view", true));
    let cargo = world.add_in(ship, new("thing").with("vis-dist", 10));
    let ada = world.join("Ada").unwrap();
    world.refuses(ada, Op::move_to(cargo, ada), "out of reach");
    world.must(Op::move_to(ada, [-15.0, 0.0, 0.0]));
    world.take_outputs();
    world.step([steer(ada, [1.0, 0.0, 0.0])]);
    world.run(240);
    assert_eq!(world.take_sightings(ada), [(cargo, true), (cargo, false)]);
}

#[test]
fn a_player_enters_by_the_entrance_and_leaves_only_from_there() {
    let mut world = world();
    let hut =
        new("house").with("entrance", [0, 0, 5]).with("exit", [0, 0, 22]).with("locked", true);
    let hut = world.add(hut.at([21.0, 0.0, 0.0]));
    let ada = world.join("Ada").unwrap();
    world.refuses(ada, Op::use_as(hut, "enter"), "locked");
    world.must(Op::set(hut, "locked", false));
    world.act(ada, Op::use_as(hut, "enter")).unwrap();
    assert_eq!((world.parent(ada), world.pos(ada)), (hut, Vec3::Z * 5.0));
    world.must(Op::move_to(ada, Vec3::ZERO));
    world.refuses(ada, Op::use_as(hut, "exit"), "too far");
    world.must(Op::move_to(ada, Vec3::Z * 4.0));
    world.act(ada, Op::use_as(hut, "exit")).unwrap();
    assert_eq!((world.parent(ada), world.pos(ada)), (world.root_id(), Vec3::new(21.0, 0.0, 22.0)));
}

#[test]
fn a_domain_can_go_while_walkers_bodies_and_projectiles_move_in_it() {
    for delete in [false, true] {
        let mut world = world();
        let house = world.add(new("house").at([100.0, 0.0, 0.0]));
        let movers = [
            new("character").with("propel", [1, 0, 0]),
            new("crate").with("mass", 5).at([5.0, 8.0, 5.0]),
            new("thing")
                .with("mode", "projectile")
                .with("velocity", [1, 5, 0])
                .at([-5.0, 1.0, 5.0]),
        ]
        .map(|mover| world.add_in(house, mover));
        world.run(5);
        let before = movers.map(|id| world.pos(id));
        world.step([Input::Admin(if delete {
            Op::delete(house)
        } else {
            Op::set(house, "domain", "none")
        })]);
        world.run(10);
        for (id, before) in movers.into_iter().zip(before) {
            if delete {
                assert!(world.parent(id) == world.root_id() && world.pos(id).x > 95.0);
            } else {
                assert_eq!((world.pos(id), world.get(id).velocity()), (before, Vec3::ZERO));
            }
        }
        if !delete {
            world.must(Op::set(house, "domain", "physical"));
            world.run(10);
            assert!(movers.into_iter().zip(before).all(|(id, before)| world.pos(id) != before));
        }
    }
}
