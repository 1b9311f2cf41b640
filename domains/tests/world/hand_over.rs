//! A subtree leaves one world as a value, and enters another.

use demesne_domains::*;

use crate::extending::Health;
use crate::support::*;

/// A restart gives a harness its next block of ids, so this one shares none with a new harness.
fn second_zone(rules: Rules) -> Harness {
    let mut world = Harness::new(rules);
    world.restart(world.rules().clone()).unwrap();
    world
}

fn detach(world: &mut Harness, id: EntityId) -> Vec<u8> {
    rmp_serde::to_vec(&world.input(Input::Detach(id)).unwrap().subtree.unwrap()).unwrap()
}

fn attach(bytes: &[u8]) -> Input {
    Input::Attach(rmp_serde::from_slice(bytes).unwrap(), [7.0, 0.0, 0.0].into())
}

#[track_caller]
fn check_refused(world: &mut Harness, bytes: &[u8], expected: Code) {
    let digest = world.digest();
    assert_eq!(code(world.input(attach(bytes))), expected);
    assert_eq!(world.digest(), digest);
}

#[test]
fn a_ship_arrives_with_its_ids_crew_outfits_and_timers() {
    let (mut home, mut away) =
        (Script::timers().world(), second_zone(Script::timers().builder().build().unwrap()));
    let (watcher, greeter) = (home.add(new("eye")), away.add(new("eye")));
    let (ship, ada) = (home.add(new("house").with("flag", "red")), home.join("Ada").unwrap());
    let axe = home.add_in(ada, new("thing").in_slot("hand"));
    home.must(Op::move_to(ada, Destination::from(ship).at([1.0, 0.0, 2.0])));
    home.act(ada, Op::talk(ada, "farewell")).unwrap();
    home.must(Op::named(axe, "rust", 10));
    home.run(4);

    home.take_outputs();
    let bytes = detach(&mut home, ship);
    assert_eq!(home.take_sightings(watcher), [(ship, false)]);
    home.run(10);
    assert_eq!((home.entity_count(), home.take_events()), (2, vec![]));
    assert!(home.characters("Ada").is_empty() && home.online().is_empty());

    away.input(attach(&bytes)).unwrap();
    assert!(away.sees(greeter, ship));
    away.restart(away.rules().clone()).unwrap();
    assert_eq!(away.join("Ada"), Ok(ada));
    assert_eq!((away.pos(ship).x, away.get(ship).prop("flag")), (7.0, Some(&"red".into())));
    assert_near(away.pos(ada).distance(Vec3::new(1.0, 0.0, 2.0)), 0.0, 0.01);
    assert_eq!((away.get(ada).equipped("hand"), away.last_action(ada)), (Some(axe), 1));
    away.run(10);
    assert_eq!(away.take_emitted(), [(6, "rust".into())]);
}

#[test]
fn a_subtree_that_clashes_or_names_an_unknown_type_is_refused_whole() {
    let mut home = world();
    let (cube, ada) = (home.add(new("thing").holding(new("cube"))), home.join("Ada").unwrap());
    let (cube, ada) = (detach(&mut home, cube), detach(&mut home, ada));
    check_refused(&mut second_zone(Rules::builder().build().unwrap()), &cube, Code::NotFound);

    let mut away = second_zone(builder().build().unwrap());
    away.input(attach(&cube)).unwrap();
    check_refused(&mut away, &cube, Code::Duplicate);
    away.join("Ada").unwrap();
    check_refused(&mut away, &ada, Code::Duplicate);
}

#[test]
fn an_id_that_the_world_has_yet_to_give_out_is_refused() {
    let mut home = world();
    let thing = home.add(new("thing"));
    check_refused(&mut world(), &detach(&mut home, thing), Code::Duplicate);
}

#[test]
fn an_id_that_arrived_is_not_given_out_even_if_a_later_block_holds_it() {
    let mut home = second_zone(builder().build().unwrap());
    let thing = home.add(new("thing"));
    let mut away = World::new(rules(), 1..2).unwrap();
    let create = Input::Admin(Op::create(away.root().id(), new("cube")));
    let block = Input::Ids(thing.0..thing.0 + 9);
    let events = away.apply([attach(&detach(&mut home, thing)), block, create]).events;
    assert_eq!(events, [Event::Attached(thing), Event::Created(EntityId(thing.0 + 1))]);
}

#[test]
fn a_subtree_passes_the_same_checks_as_any_write() {
    let mut home = world();
    let chair = new("thing").at([12.5, 0.0, 0.0]).facing(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    let house = new("house").with("vis-dist", 77.5).with("age", 3.5).with("health", "poor");
    let house = home.add(house.holding(chair));
    let whole = detach(&mut home, house);

    let mut strict = second_zone(builder().with_ruleset(Health).build().unwrap());
    check_refused(&mut strict, &whole, veto().code);

    let mut away = second_zone(builder().build().unwrap());
    for (old, bad) in [(12.5_f32, f32::NAN), (12.5, 1e30), (0.6, f32::INFINITY), (0.6, 9.0)] {
        let mut bytes = whole.clone();
        overwrite(&mut bytes, old.to_be_bytes(), bad.to_be_bytes());
        check_refused(&mut away, &bytes, Code::Invalid);
    }
    for (old, bad) in [(77.5_f64, -1.0), (77.5, f64::NAN), (3.5, f64::NAN)] {
        let mut bytes = whole.clone();
        overwrite(&mut bytes, old.to_be_bytes(), bad.to_be_bytes());
        check_refused(&mut away, &bytes, Code::Invalid);
    }
    assert!(away.input(attach(&whole)).is_ok());
}
