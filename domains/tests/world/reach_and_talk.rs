//! What a player may reach for and do, and who hears what is said.

use demesne_domains::*;

use crate::support::*;

/// Ada stands at the origin with a reach of 2 m, and every Use is handled.
fn scene() -> (Harness, EntityId) {
    let on_op = |_: &mut Context<'_>, op: &mut Op| {
        Ok(if matches!(op.verb, Verb::Use(_)) { Flow::Handled } else { Flow::Continue })
    };
    let mut world = Script { on_op, ..Script::default() }.world();
    let ada = world.join("Ada").unwrap();
    (world, ada)
}

/// Applies `op`. Returns who heard something, each with the speaker as it was named to them.
fn heard(world: &mut Harness, op: Op) -> Vec<(EntityId, Option<EntityId>)> {
    let mut heard = Vec::new();
    for delivery in &world.step([Input::Admin(op)]).deliveries {
        let Perception::Sound { speaker, .. } = delivery.perception else { panic!() };
        heard.extend(delivery.audience.iter().map(|&hearer| (hearer, speaker)));
    }
    heard.sort_unstable();
    heard
}

#[test]
fn reach_is_measured_to_the_surface_of_the_target() {
    let quarter_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 1.0);
    let pole = new("thing").with("bbox", [-0.1, 0.0, -5.0, 0.1, 1.0, 5.0]);
    for (target, furthest) in [
        (new("thing"), 2.0),
        (new("cube"), 3.0),
        (pole.clone(), 2.1),
        (pole.facing(quarter_turn), 7.0),
    ] {
        let (mut world, ada) = scene();
        let near = world.add(target.clone().at([furthest - 0.01, 0.0, 0.0]));
        let far = world.add(target.at([furthest + 0.01, 0.0, 0.0]));
        assert_eq!(world.act(ada, Op::use_as(near, "poke")), Ok(()));
        assert_eq!(code(world.act(ada, Op::use_as(far, "poke"))), Code::OutOfReach);
        assert_eq!(code(world.act(ada, Op::move_to(far, ada))), Code::OutOfReach);
    }
}

#[test]
fn an_item_is_picked_up_wielded_and_put_down_within_reach() {
    let (mut world, ada) = scene();
    let (root, axe) = (world.root_id(), world.add(new("thing").at([1.0, 0.0, 0.0])));
    assert_eq!(code(world.act(ada, Op::wield(ada, "hand", Some(axe)))), Code::Conflict);
    world.act(ada, Op::move_to(axe, ada)).unwrap();
    assert_eq!(world.get(axe).pos(), None);
    world.act(ada, Op::wield(ada, "hand", Some(axe))).unwrap();
    world.act(ada, Op::wield(ada, "belt", Some(axe))).unwrap();
    assert!(world.get(ada).outfit().eq([("belt", axe)]));

    world.must(Op::move_to(ada, [9.0, 0.0, 0.0]));
    let throw = Op::move_to(axe, Destination::from(root).at([11.1, 0.0, 0.0]));
    assert_eq!(code(world.act(ada, throw)), Code::OutOfReach);
    world.act(ada, Op::move_to(axe, root)).unwrap();
    assert_eq!((world.pos(axe), world.get(ada).outfit().count()), (Vec3::new(9.0, 0.0, 0.0), 0));
}

#[test]
fn what_another_wields_is_seen_but_not_reached() {
    let (mut world, ada) = scene();
    let bob = world.join("Bob").unwrap();
    let sword = world.add_in(bob, new("thing").in_slot("hand"));
    assert_eq!(world.act(ada, Op::look(sword)), Ok(()));
    assert_eq!(code(world.act(ada, Op::move_to(sword, ada))), Code::OutOfReach);
}

#[test]
fn a_player_may_not_do_what_only_admins_and_rulesets_may() {
    let (mut world, ada) = scene();
    let (bob, item) = (world.join("Bob").unwrap(), world.add_in(ada, new("thing")));
    let tree = world.add(new("thing").with("mode", "planted"));
    let anvil = world.add(new("thing").with("portable", false));
    for op in [
        Op::create(ada, new("thing")),
        Op::delete(item),
        Op::set(ada, "reach", 100),
        Op::hit(bob, 1),
        Op::tick(ada, "heal"),
        Op::talk(bob, "I yield").by(bob),
        Op::wield(bob, "hand", None),
        Op::move_to(ada, [1.0, 0.0, 0.0]),
        Op::move_to(item, bob),
        Op::move_to(bob, ada),
        Op::move_to(tree, ada),
        Op::move_to(anvil, ada),
    ] {
        assert_eq!(code(world.act(ada, op.clone())), Code::Forbidden, "{op:?}");
    }
}

#[test]
fn a_hidden_entity_and_a_missing_one_give_the_same_error() {
    let (mut world, ada) = scene();
    let (bob, cy) = (world.join("Bob").unwrap(), world.join("Cy").unwrap());
    world.input(Input::Leave(cy)).unwrap();
    let (own, chest) = (world.add_in(ada, new("thing")), world.add(new("container")));
    for hidden in [
        world.add(new("thing").with("visibility", "private")),
        world.add(new("thing").with("visibility", "protected")),
        world.add(new("thing").at([99.0, 0.0, 0.0])),
        world.add_in(bob, new("thing")),
        world.add_in(chest, new("thing")),
        cy,
    ] {
        let ops = [
            Op::look(hidden),
            Op::use_as(hidden, "poke"),
            Op::named(hidden, "poke", 0),
            Op::move_to(hidden, ada),
            Op::move_to(own, hidden),
            Op::wield(ada, "hand", Some(hidden)),
            Op::wield(hidden, "hand", None),
            Op::talk(hidden, "hello"),
            Op::delete(hidden),
        ];
        let while_hidden = ops.clone().map(|op| world.act(ada, op).unwrap_err());
        world.must(Op::delete(hidden));
        assert_eq!(ops.map(|op| world.act(ada, op).unwrap_err()), while_hidden);
    }
}

#[test]
fn talk_has_its_own_range_and_names_the_speaker_only_to_those_who_see_it() {
    let mut world = world();
    let speaker = world.add(new("thing").with("vis-dist", 10).with("talk-range", 15));
    let [near, blind, _] = [9.0, 14.9, 15.1].map(|x| world.add(new("eye").at([x, 0.0, 0.0])));
    world.add(new("house").holding(new("eye")));
    assert_eq!(heard(&mut world, Op::talk(speaker, "hi")), [(near, Some(speaker)), (blind, None)]);
    world.must(Op::set(speaker, "talk-range", 5));
    assert_eq!(heard(&mut world, Op::talk(speaker, "hi")), []);
}

#[test]
fn a_parked_character_neither_hears_nor_speaks() {
    let (mut world, ada) = scene();
    let bob = world.join("Bob").unwrap();
    world.input(Input::Leave(bob)).unwrap();
    assert_eq!(heard(&mut world, Op::talk(ada, "hi")), [(ada, Some(ada))]);
    assert_eq!(code(world.admin(Op::talk(bob, "hi"))), Code::Conflict);
}

#[test]
fn talk_is_heard_by_those_who_are_there_when_it_is_said_even_within_one_transaction() {
    // The target speaks, after the eye that is beside it has changed places with `data`.
    let on_op = |context: &mut Context<'_>, op: &mut Op| {
        let Verb::Named { data, .. } = &op.verb else { return Ok(Flow::Continue) };
        let room = context.entity(op.to)?.holder();
        let (leaver, room) = (room.children().last().unwrap().id(), room.id());
        context.apply(Op::move_to(leaver, Destination::from(context.root().id()).at([99.0; 3])))?;
        context.apply(Op::move_to(data.as_entity().unwrap(), room))?;
        context.apply(Op::talk(op.to, "hi")).map(|_| Flow::Handled)
    };
    for domain in ["physical", "inventory", "void"] {
        let mut world = Script { on_op, ..Script::default() }.world();
        let room = world.add(new("house").with("domain", domain));
        let speaker = world.add_in(room, new("thing").with("visibility", "private"));
        world.add_in(room, new("eye"));
        let comer = world.add(new("eye"));
        assert_eq!(
            heard(&mut world, Op::named(speaker, "swap", comer)),
            [(comer, None)],
            "{domain}"
        );
    }
}
