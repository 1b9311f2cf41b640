//! The worked examples of the world's rules.

use demesne_domains::*;

use crate::support::*;

/// Plants `entity` on ground at 10, and expects a height before and after a change of offset.
#[track_caller]
fn check_planting(entity: NewEntity, first_y: f32, offset: i32, then_y: f32) {
    let mut world = Harness::new(ground_at(10.0));
    let id = world.add(entity.with("mode", "planted").at([3.0, 50.0, 4.0]));
    assert_eq!(world.pos(id), Vec3::new(3.0, first_y, 4.0));
    world.must(Op::set(id, "planted-offset", offset));
    assert_eq!(world.pos(id), Vec3::new(3.0, then_y, 4.0));
    assert_eq!(world.tick(), 0);
}

/// Applies each op, runs a tick, and expects `observer` to be told exactly these things.
#[track_caller]
fn check(world: &mut Harness, observer: EntityId, steps: &[(Op, &[(EntityId, bool)])]) {
    for (op, expected) in steps {
        world.take_outputs();
        world.step([Input::Admin(op.clone())]).outcomes[0].as_ref().unwrap();
        assert_eq!(world.take_sightings(observer), *expected, "after {op:?}");
    }
}

fn centred(side: f64) -> [f64; 6] {
    CUBE.map(|edge| edge * side / 2.0)
}

fn block(side: f64, pos: [f32; 3]) -> NewEntity {
    new("thing").with("bbox", centred(side)).at(pos)
}

#[test]
fn a_planted_offset_reseats_without_a_tick() {
    check_planting(new("crate").with("planted-offset", -2), 8.0, -3, 7.0);
}

#[test]
fn a_scaled_offset_counts_in_heights_and_adds_to_the_plain_one() {
    let tall = new("thing").with("bbox", [-1, 0, -1, 1, 10, 1]);
    check_planting(tall.with("planted-scaled-offset", -0.2), 8.0, -1, 7.0);
}

#[test]
fn one_update_carries_a_set_and_the_move_that_it_caused_and_a_bare_update_carries_nothing() {
    let mut world = world();
    let eye = world.add(new("eye"));
    let id = world.add(new("crate").with("mode", "planted").at([3.0, 0.0, 0.0]));

    let sets = [Op::set(id, "planted-offset", 2), Op::set(id, "colour", "red")];
    let output = world.step(sets.map(Input::Admin));
    let [update] = &output.updates[..] else { panic!("{:?}", output.updates) };
    assert_eq!((update.entity, update.relocated), (id, true));
    assert_eq!(update.props().collect::<Vec<_>>(), ["colour", "planted-offset"]);
    assert_eq!(output.update_audience(update), [eye]);

    let output = world.step([Input::Admin(Op::update(id))]);
    assert!(output.outcomes[0].is_ok() && output.updates.is_empty());
}

#[test]
fn small_things_are_seen_from_near_and_big_ones_from_afar() {
    let mut world = world();
    let a = world.add(block(0.4, [30.0, 0.0, 30.0]));
    let b = world.add(block(0.4, [-31.0, 0.0, -31.0]));
    let big = world.add(block(20.0, [0.0; 3]));
    let eye = world.add(new("eye").at([-30.0, 0.0, -30.0]));
    world.run(1);
    assert_eq!(world.others_seen(eye), [b, big]);
    check(&mut world, eye, &[(Op::move_to(eye, [30.0, 0.0, 30.0]), &[(b, false), (a, true)])]);
    assert_eq!(world.others_seen(eye), [a, big]);
}

#[test]
fn a_distant_thing_appears_once_when_it_grows_and_disappears_once_when_it_shrinks() {
    let mut world = world();
    let eye = world.add(new("eye"));
    let far = world.add(block(0.4, [510.0, 0.0, 500.0]));
    let steps: [(_, &[_]); 4] = [
        (Op::set(far, "bbox", centred(1000.0)), &[(far, true)]),
        (Op::update(far), &[]),
        (Op::set(far, "bbox", centred(0.4)), &[(far, false)]),
        (Op::update(far), &[]),
    ];
    check(&mut world, eye, &steps);
}

#[test]
fn an_observer_is_told_of_a_deletion_though_the_entity_is_gone() {
    let mut world = world();
    let eye = world.add(new("eye"));
    let cube = world.add(new("cube").at([10.0, 0.0, 10.0]));
    check(&mut world, eye, &[(Op::delete(cube), &[(cube, false)])]);
    assert_eq!(code(world.entity(cube)), Code::NotFound);
}

#[test]
fn a_broadcast_goes_to_those_who_saw_its_source_when_it_was_queued() {
    let on_op = |context: &mut Context<'_>, op: &mut Op| match op.verb {
        Verb::Use(_) => context.broadcast(5, op.to, "wave", 1).map(|()| Flow::Handled),
        _ => Ok(Flow::Continue),
    };
    let mut world = Script { on_op, ..Script::default() }.world();
    let (near, far) = ([5.0, 0.0, 0.0], [500.0, 0.0, 0.0]);
    let x = world.add(new("thing"));
    let (a, b) = (world.add(new("eye").at(near)), world.add(new("eye").at(far)));
    world.must(Op::use_as(x, "wave"));
    check(&mut world, a, &[(Op::move_to(a, far), &[(x, false), (b, true)])]);
    check(&mut world, b, &[(Op::move_to(b, near), &[(a, false), (x, true)])]);
    world.run(2);
    let [delivery] = &world.step([]).deliveries[..] else { panic!("one is due at tick 5") };
    assert_eq!(delivery.audience, [a]);
    assert!(matches!(&delivery.perception, Perception::Sight { entity, .. } if *entity == x));
}

#[test]
fn sight_starts_at_the_nearest_domain_and_asks_each_one_below() {
    let mut world = world();
    let r = world.root_id();
    world.must(Op::set(r, "perceptive", true));
    let d = world.add(new("house").with("perceptive", true));
    let (a, b) = (world.add_in(d, new("eye")), world.add_in(d, new("eye").at([2.0, 0.0, 0.0])));
    let c = world.add_in(a, new("thing"));
    for (observer, target, expected) in
        [(b, a, true), (b, c, true), (a, r, false), (r, a, false), (d, a, true), (a, d, true)]
    {
        assert_eq!(world.sees(observer, target), expected, "{observer} looks at {target}");
        assert_eq!(world.admin(Op::look(target).by(observer)).is_ok(), expected);
    }
}

#[test]
fn a_bystander_sees_what_is_wielded_and_its_contents_but_not_what_is_carried() {
    let mut world = world();
    let holder = world.add(new("character"));
    let w = world.add_in(holder, new("thing").in_slot("hand"));
    let g = world.add_in(w, new("thing"));
    world.add_in(holder, new("thing"));
    let bystander = world.add(new("eye").at([3.0, 0.0, 0.0]));
    assert_eq!(world.others_seen(bystander), [holder, w, g]);
    check(&mut world, bystander, &[(Op::wield(holder, "hand", None), &[(w, false), (g, false)])]);
}

#[test]
fn a_walker_stops_at_a_crate_and_goes_on_when_that_is_deleted() {
    let mut world = world();
    let walker = new("cube").with("speed-ground", 2).with("propel", [0, 0, 1]);
    let walker = world.add(walker.at([0.0, 1.0, 10.0]));
    let obstacle = world.add(new("crate").with("mode", "planted").at([0.0, 0.0, 15.0]));
    for (op, seconds, z) in [(None, 1, 12.0), (None, 3, 13.0), (Some(obstacle), 1, 15.0)] {
        op.into_iter().for_each(|id| world.must(Op::delete(id)));
        world.run(30 * seconds);
        assert_near(world.pos(walker).z, z, 0.2);
    }
}

#[test]
fn jitter_on_the_edge_of_a_sphere_gives_one_appearance() {
    let mut world = world();
    let thing = world.add(new("thing").with("vis-dist", 20));
    let eye = world.add(new("eye").at([20.05, 0.0, 0.0]));
    world.take_outputs();
    for x in [19.95, 20.05].into_iter().cycle().take(600) {
        world.step([Input::Admin(Op::move_to(eye, [x, 0.0, 0.0]))]);
    }
    assert_eq!(world.take_sightings(eye), [(thing, true)]);
}

#[test]
fn a_sphere_has_the_radius_and_the_margin_that_the_rules_give_it() {
    // Half the diagonal of a 2 x 1 x 2 crate is 1.5.
    for (entity, radius, margin) in [
        (new("thing"), 25.0, 1.25),
        (block(0.01, [0.0; 3]), 10.0, 1.0),
        (new("crate"), 85.935, 4.297),
        (new("crate").with("vis-dist", 4), 4.0, 1.0),
    ] {
        let mut world = world();
        let thing = world.add(entity);
        let eye = world.add(new("eye").at([0.0, 999.0, 0.0]));
        let go = |y: f32| Op::move_to(eye, [0.0, y, 0.0]);
        let steps: [(_, &[_]); 4] = [
            (go(radius + 0.01), &[]),
            (go(radius - 0.01), &[(thing, true)]),
            (go(radius + margin - 0.01), &[]),
            (go(radius + margin + 0.01), &[(thing, false)]),
        ];
        check(&mut world, eye, &steps);
    }
}

#[test]
fn of_two_who_reach_for_one_item_in_one_tick_the_first_has_it() {
    for order in [["Ada", "Bob"], ["Bob", "Ada"]] {
        let mut world = world();
        let item = world.add(new("thing").at([0.5, 0.0, 0.0]));
        world.join("Ada").unwrap();
        let [first, second] = order.map(|name| world.join(name).unwrap());
        let grab =
            |character| Input::Act { character, number: Some(1), op: Op::move_to(item, character) };
        let outcomes = world.step([grab(first), grab(second)]).outcomes.clone();
        assert!(outcomes[0].is_ok());
        assert_eq!(code(outcomes[1].clone()), Code::NotFound);
        assert_eq!(world.parent(item), first);
    }
}
