//! Bad input is refused with its cause, and changes nothing.

use demesne_domains::*;

use crate::support::*;

#[track_caller]
fn check(world: &mut Harness, op: Op, code: Code, cause: &str) {
    check_input(world, Input::Admin(op), code, cause);
}

#[track_caller]
fn check_input(world: &mut Harness, input: Input, code: Code, cause: &str) {
    let before = (world.digest(), world.ids_left());
    let error = world.input(input).unwrap_err();
    assert!(error.code == code && error.to_string().contains(cause), "{error:?}");
    assert_eq!((world.digest(), world.ids_left()), before);
}

fn scene() -> (Harness, EntityId, EntityId) {
    let mut world = world();
    let house = world.add(new("house"));
    let walker = world.add_in(house, new("character"));
    (world, house, walker)
}

fn nested(depth: usize) -> Value {
    (0..depth).fold(Value::Null, |inner, _| [inner].into())
}

#[test]
fn numbers_that_are_not_finite_are_refused_wherever_they_come() {
    let (mut world, house, walker) = scene();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let turn = Destination::default().facing(Quat::from_xyzw(0.0, bad, 0.0, 1.0));
        for op in [
            Op::move_to(walker, [0.0, bad, 0.0]),
            Op::move_to(walker, turn),
            Op::set(walker, "anything", [[bad]]),
            Op::hit(walker, bad),
            Op::create(house, new("thing").holding(new("thing").at([bad, 0.0, 0.0]))),
        ] {
            check(&mut world, op, Code::Invalid, "finite");
        }
        check_input(&mut world, steer(walker, [bad, 0.0, 0.0]), Code::Invalid, "finite");
        let turn = Input::Steer { entity: walker, propel: Vec3::X, yaw: Some(bad) };
        check_input(&mut world, turn, Code::Invalid, "finite");
    }
}

#[test]
fn a_place_outside_the_domain_is_refused() {
    let (mut world, house, walker) = scene();
    let outside = "outside the domain";
    check(&mut world, Op::move_to(walker, [20.1, 0.0, 0.0]), Code::Invalid, outside);
    check(&mut world, Op::move_to(house, [0.0, 40_000.0, 0.0]), Code::Invalid, outside);
    check(&mut world, Op::create(house, new("thing").at([0.0, 11.0, 0.0])), Code::Invalid, outside);
    check(&mut world, Op::create(walker, new("thing").at(Vec3::ZERO)), Code::Invalid, "inventory");

    let mut island = Harness::new(ground_at(0.0));
    let create = Op::create(island.root_id(), new("thing").at([0.0, 0.0, -101.0]));
    check(&mut island, create, Code::Invalid, outside);
}

#[test]
fn an_unknown_type_or_id_is_not_found() {
    let (mut world, house, walker) = scene();
    check(&mut world, Op::create(house, new("crat")), Code::NotFound, "did you mean \"crate\"?");
    for op in [
        Op::create(NOBODY, new("thing")),
        Op::delete(NOBODY),
        Op::set(NOBODY, "x", 1),
        Op::move_to(walker, NOBODY),
        Op::wield(walker, "hand", Some(NOBODY)),
    ] {
        check(&mut world, op, Code::NotFound, &NOBODY.to_string());
    }
    for input in [Input::Join(NOBODY), Input::Detach(NOBODY), steer(NOBODY, [0.0; 3])] {
        check_input(&mut world, input, Code::NotFound, &NOBODY.to_string());
    }
}

#[test]
fn the_tree_stays_one_tree() {
    let (mut world, house, walker) = scene();
    let (root, item) = (world.root_id(), world.add_in(walker, new("thing")));
    for into in [house, walker, item] {
        check(&mut world, Op::move_to(house, into), Code::Invalid, "cycle");
    }
    check(&mut world, Op::move_to(root, house), Code::Invalid, "root");
    check(&mut world, Op::delete(root), Code::Invalid, "root");
    check_input(&mut world, Input::Detach(root), Code::Invalid, "root");
}

#[test]
fn a_known_property_is_checked_when_it_is_set_or_created() {
    let (mut world, house, walker) = scene();
    for (name, value, cause) in [
        ("solid", "yes".into(), "true or false"),
        ("mode", "plnted".into(), "planted"),
        ("domain", "aether".into(), "aether"),
        ("vis-dist", (-1).into(), "vis-dist"),
        ("bbox", [0, 0, 0].into(), "six numbers"),
        ("bbox", [0, 2, 0, 1, 1, 1].into(), "min y is above max y"),
        ("shape", "hull".into(), "no points"),
        ("rulesets", ["chess"].into(), "chess"),
        ("", Value::from(1), "name"),
    ] {
        let patch = map([("a-fine-one", 1.into()), (name, value.clone())]);
        check(&mut world, Op::patch(walker, patch), Code::Invalid, cause);
        check(&mut world, Op::create(house, new("thing").with(name, value)), Code::Invalid, cause);
    }
}

#[test]
fn a_read_only_property_is_neither_written_nor_removed() {
    let (mut world, house, walker) = scene();
    for name in ["outfit", "__account", "__parked"] {
        check(&mut world, Op::set(walker, name, true), Code::Invalid, "read-only");
        check(&mut world, Op::set(walker, name, Value::Null), Code::Invalid, "read-only");
        check(
            &mut world,
            Op::create(house, new("thing").with(name, 1)),
            Code::Invalid,
            "read-only",
        );
    }
}

#[test]
fn a_value_may_be_as_big_and_deep_as_the_limits_and_no_more() {
    let (mut world, _, walker) = scene();
    let text = |bytes| "x".repeat(bytes);
    world.must(Op::set(walker, "big", text(limits::VALUE_BYTES - 8)));
    check(&mut world, Op::set(walker, "big", text(limits::VALUE_BYTES - 7)), Code::Limit, "size");
    world.must(Op::set(walker, "deep", nested(limits::VALUE_DEPTH)));
    check(
        &mut world,
        Op::set(walker, "deep", nested(limits::VALUE_DEPTH + 1)),
        Code::Limit,
        "depth",
    );
    check(&mut world, Op::set(walker, text(limits::NAME_BYTES + 1), 1), Code::Limit, "name");
    check(&mut world, Op::talk(walker, text(limits::TALK_BYTES + 1)), Code::Limit, "text");
}

#[test]
fn small_writes_cannot_add_up_past_the_limits() {
    let (mut world, house, walker) = scene();
    let half = Value::from("x".repeat(limits::VALUE_BYTES / 2));
    world.must(Op::set(walker, "map", map([("a", half.clone())])));
    check(&mut world, Op::set(walker, "map", map([("b", half)])), Code::Limit, "size");
    world.must(Op::patch(
        house,
        (0..limits::PROPS).map(|at| (format!("p{at}"), 1.into())).collect(),
    ));
    check(&mut world, Op::set(house, "one-more", 1), Code::Limit, "number of properties");
}

#[test]
fn the_tree_may_be_as_deep_as_the_limit_and_no_more_and_then_still_restarts() {
    let (mut world, house, _) = scene();
    let mut chain = vec![world.root_id()];
    for depth in 0..limits::TREE_DEPTH {
        let link = new("thing").with("deep", nested(limits::VALUE_DEPTH));
        chain.push(world.add_in(chain[depth], link));
    }
    check(&mut world, Op::create(chain[limits::TREE_DEPTH], new("thing")), Code::Limit, "depth");
    check(&mut world, Op::move_to(house, chain[limits::TREE_DEPTH - 1]), Code::Limit, "depth");
    world.must(Op::move_to(house, chain[limits::TREE_DEPTH - 2]));
    let digest = world.digest();
    world.restart(rules()).unwrap();
    assert_eq!(world.digest(), digest);
}

#[test]
fn a_block_of_ids_that_is_empty_or_was_given_before_is_refused() {
    let mut world = world();
    for block in [5..9, 1 << 40..1 << 40] {
        check_input(&mut world, Input::Ids(block), Code::Invalid, "id block");
    }
}
