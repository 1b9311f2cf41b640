//! What a world is after a crash, under the same rules or changed ones.

use demesne_domains::*;

use crate::support::*;

#[test]
fn the_clock_and_delayed_ops_carry_on() {
    let mut world = Script::timers().world();
    world.run(10);
    world.must(Op::named(world.root_id(), "first", 20));
    world.run(5);
    world.restart(world.rules().clone()).unwrap();
    assert_eq!(world.tick(), 15);
    world.must(Op::named(world.root_id(), "second", 15));
    world.run(20);
    world.restart(world.rules().clone()).unwrap();
    world.run(20);
    assert_eq!(world.take_emitted(), [(30, "first".into()), (30, "second".into())]);
}

#[test]
fn random_numbers_and_records_carry_on() {
    let draw: System = |context| {
        let bits = context.random().bits();
        context.put_record(&context.tick().to_string(), Record::encode(7, &bits)?)
    };
    let mut world = Script { systems: vec![(Phase::Rulesets, draw)], ..Script::default() }.world();
    world.run(2);
    world.restart(world.rules().clone()).unwrap();
    world.run(2);
    let mut expected = Random::new(Settings::default().seed);
    for tick in ["1", "2", "3", "4"] {
        let record = world.record("script", tick).unwrap();
        assert_eq!((record.version(), record.decode()), (7, Ok(expected.bits())));
    }
}

#[test]
fn the_deepest_op_that_can_be_queued_survives() {
    let on_op = |context: &mut Context<'_>, op: &mut Op| {
        let Verb::Tick(_) = op.verb else { return Ok(Flow::Continue) };
        let value = (0..limits::VALUE_DEPTH).fold(Value::Int(1), |it, _| map([("a", it)]).into());
        let deepest = new("thing").with("deep", value);
        let tower = (1..limits::TREE_DEPTH).fold(deepest, |it, _| new("thing").holding(it));
        context.send_after(1, Op::create(op.to, tower)).map(|()| Flow::Handled)
    };
    let mut world = Script { on_op, ..Script::default() }.world();
    world.must(Op::tick(world.root_id(), "build"));
    world.restart(world.rules().clone()).unwrap();
    world.run(1);
    assert_eq!(world.entity_count(), 1 + limits::TREE_DEPTH);
}

#[test]
fn motion_is_at_most_a_second_old_at_any_tick_rate() {
    for (rate, ticks) in [(1, 5), (30, 61), (30, 74), (30, 88), (120, 290)] {
        let mut settings = Settings::default();
        settings.tick_rate = rate;
        let mut world = Harness::new(builder().with_settings(settings).build().unwrap());
        let walker = world.add(new("character").with("propel", [1, 0, 0]));
        world.run(ticks);
        let reached = world.pos(walker).x;
        assert!(reached > 7.0);
        world.restart(world.rules().clone()).unwrap();
        assert!((reached - 4.0..=reached).contains(&world.pos(walker).x), "{rate} Hz");
    }
}

#[test]
fn a_player_gets_the_same_character_with_what_it_wielded() {
    let mut world = world();
    let ada = world.join("Ada").unwrap();
    let axe = world.add_in(ada, new("thing").in_slot("hand"));
    world.restart(rules()).unwrap();
    assert!(world.get(ada).is_parked() && world.online().is_empty());
    assert_eq!(world.join("Ada"), Ok(ada));
    assert_eq!(world.get(ada).equipped("hand"), Some(axe));
}

fn with_ships() -> Rules {
    let ship = TypeDeclaration::new("ship").extending("house").with("speed-ground", 1);
    Script::timers().builder().with_type(ship).build().unwrap()
}

#[test]
fn an_entity_whose_type_has_gone_is_inert_and_then_whole_again() {
    let mut world = Harness::new(with_ships());
    let ship = world.add(new("ship").with("flag", "red").at([5.0, 0.0, 0.0]));
    let cargo = world.add_in(ship, new("crate").at([1.0, 2.0, 3.0]));
    let eye = world.add(new("eye"));
    world.must(Op::named(ship, "bell", 3));

    world.restart(Script::timers().builder().build().unwrap()).unwrap();
    assert!(world.get(ship).is_inert() && !world.sees(eye, ship));
    for op in
        [Op::set(ship, "flag", "white"), Op::create(ship, new("thing")), Op::move_to(eye, ship)]
    {
        assert_eq!(code(world.admin(op)), Code::Conflict);
    }
    assert_eq!(code(world.input(steer(ship, [1.0, 0.0, 0.0]))), Code::Conflict);
    world.run(10);
    assert_eq!(world.take_emitted(), []);

    world.restart(with_ships()).unwrap();
    assert!(world.sees(eye, ship));
    assert_eq!(world.get(ship).prop("flag"), Some(&"red".into()));
    assert_eq!((world.pos(ship).x, world.pos(cargo)), (5.0, Vec3::new(1.0, 2.0, 3.0)));
    world.run(300);
    assert_eq!(world.take_emitted_names(), ["bell"]);
}

#[test]
fn an_entity_that_names_a_ruleset_that_has_gone_can_be_mended_into_any_domain() {
    for (domain, pos) in [("physical", Some(Vec3::X)), ("void", None)] {
        let mut world = Script::default().world();
        let house = world.add(new("house").with("rulesets", ["script"]));
        let chair = world.add_in(house, new("thing").at(Vec3::X));
        world.restart(rules()).unwrap();
        assert!(world.get(house).is_inert());
        world.must(Op::patch(house, map([("rulesets", Value::Null), ("domain", domain.into())])));
        assert!(!world.get(house).is_inert());
        assert_eq!(world.get(chair).pos(), pos);
    }
}

#[test]
fn changed_terrain_reseats_what_stands_on_it() {
    for (ground, heights) in [(20.0, [19.0, 20.0, 10.0, 20.0]), (4.0, [3.0, 10.0, 10.0, 4.0])] {
        let mut world = Harness::new(ground_at(10.0));
        let things = [
            new("thing").with("mode", "planted").with("planted-offset", -1),
            new("thing"),
            new("thing").with("mode", "fixed"),
            new("character"),
        ];
        let ids = things.map(|thing| world.add(thing));
        world.run(30);
        world.restart(ground_at(ground)).unwrap();
        world.run(60);
        for (id, y) in ids.into_iter().zip(heights) {
            assert_near(world.pos(id).y, y, 0.02);
        }
    }
}

#[test]
fn a_changed_default_reaches_the_instances_that_did_not_override_it() {
    let aged = |age| builder().with_type(TypeDeclaration::new("oak").with("age", age));
    let mut world = Harness::new(aged(1).build().unwrap());
    let oaks = [world.add(new("oak")), world.add(new("oak").with("age", 5))];
    world.restart(aged(2).build().unwrap()).unwrap();
    assert_eq!(oaks.map(|oak| world.get(oak).number("age")), [Some(2.0), Some(5.0)]);
}

#[test]
fn opening_reports_progress_that_rises_to_its_total() {
    let mut world = World::new(rules(), 1..99).unwrap();
    world.apply((0..9).map(|_| Input::Admin(Op::create(EntityId(1), new("thing")))));
    let (mut save, mut reports) = (Save::default(), Vec::new());
    Rows::of(&world).0.iter().for_each(|(key, value)| save.add_row(key, value).unwrap());
    World::open_with_progress(rules(), save, |done, total| reports.push((done, total))).unwrap();
    let &(done, total) = reports.last().unwrap();
    assert!(done == total && reports[0].0 < total / 2, "{reports:?}");
    assert!(reports.is_sorted() && reports.iter().all(|it| it.1 == total), "{reports:?}");
}
