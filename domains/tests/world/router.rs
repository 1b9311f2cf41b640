//! The order of ops, and the rulesets that they meet on the way.

use demesne_domains::*;

use crate::support::*;

fn at(tick: u64, name: &str) -> (u64, String) {
    (tick, name.to_owned())
}

#[test]
fn ops_run_by_due_tick_and_then_by_arrival() {
    let mut world = Script::timers().world();
    let root = world.root_id();
    let timers = [("d", 3), ("z", 1), ("c", 2), ("a", 1)];
    world.step(timers.map(|(name, ticks)| Input::Admin(Op::named(root, name, ticks))));
    world.step([Input::Admin(Op::named(root, "b", 1))]);
    world.run(3);
    assert_eq!(world.take_emitted(), [at(2, "z"), at(2, "a"), at(3, "c"), at(3, "b"), at(4, "d")]);
}

#[test]
fn ops_beyond_the_budget_wait_in_order_ahead_of_newer_ones() {
    let mut settings = Settings::default();
    settings.ops_per_tick = 2;
    let mut world =
        Harness::new(Script::timers().builder().with_settings(settings).build().unwrap());
    let root = world.root_id();
    world.step(["a", "b", "c", "d", "e"].map(|name| Input::Admin(Op::named(root, name, 0))));
    world.step([Input::Admin(Op::named(root, "f", 0))]);
    world.run(2);
    let expected = [at(1, "a"), at(1, "b"), at(2, "c"), at(2, "d"), at(3, "e"), at(3, "f")];
    assert_eq!(world.take_emitted(), expected);
}

#[test]
fn a_timer_ends_with_its_entity() {
    let mut world = Script::timers().world();
    let thing = world.add(new("thing"));
    world.must(Op::named(thing, "bell", 1));
    world.must(Op::delete(thing));
    assert_eq!(world.step([]).events, []);
}

fn chains() -> Harness {
    let on_op = |context: &mut Context<'_>, op: &mut Op| {
        let Verb::Tick(name) = &op.verb else { return Ok(Flow::Continue) };
        context.emit("link", op.to, 0);
        match name.as_str() {
            "at-once" => drop(context.apply(op.clone())?),
            "this-tick" => context.send(op.clone())?,
            _ => context.send_after(1, op.clone())?,
        }
        Ok(Flow::Handled)
    };
    Script { on_op, ..Script::default() }.world()
}

#[test]
fn an_endless_chain_within_one_op_is_refused_whole() {
    let mut world = chains();
    assert_eq!(code(world.admin(Op::tick(world.root_id(), "at-once"))), Code::Limit);
    assert_eq!(world.take_events(), []);
}

#[test]
fn an_endless_chain_through_the_queue_ends_with_an_error() {
    let mut world = chains();
    world.must(Op::tick(world.root_id(), "this-tick"));
    world.run(2);
    let events = world.take_events();
    assert_eq!(events.len(), limits::CHAIN_DEPTH as usize + 1);
    assert!(
        matches!(events.last(), Some(Event::Failed { error, .. }) if error.code == Code::Limit)
    );
}

#[test]
fn a_chain_with_a_tick_between_its_links_has_no_limit() {
    let mut world = chains();
    world.must(Op::tick(world.root_id(), "next-tick"));
    world.run(99);
    assert_eq!(world.take_emitted().len(), 100);
}

fn meddler() -> Script {
    let on_op = |context: &mut Context<'_>, op: &mut Op| {
        let Verb::Set(patch) = &mut op.verb else { return Ok(Flow::Continue) };
        match patch.get("wish").cloned() {
            Some(Value::String(wish)) if wish == "veto" => return Err(veto()),
            Some(Value::String(wish)) if wish == "handle" => {
                context.apply(Op::set(op.to, "handled", true))?;
                return Ok(Flow::Handled);
            }
            Some(Value::String(wish)) if wish == "spoil" => *op = Op::set(op.to, "x", f64::NAN),
            Some(Value::String(_)) => drop(patch.insert("wish".into(), "changed".into())),
            Some(Value::Entity(other)) => op.to = other,
            _ => {}
        }
        Ok(Flow::Continue)
    };
    Script { on_op, ..Script::default() }
}

#[test]
fn a_ruleset_vetoes_handles_or_changes_an_op() {
    let mut world = meddler().world();
    let thing = world.add(new("thing"));
    assert_eq!(world.admin(Op::set(thing, "wish", "veto")), Err(veto()));
    assert_eq!(code(world.admin(Op::set(thing, "wish", "spoil"))), Code::Invalid);
    world.must(Op::set(thing, "wish", "handle"));
    assert_eq!(world.get(thing).prop("handled"), Some(&true.into()));
    assert_eq!(world.get(thing).prop("wish"), None);
    world.must(Op::set(thing, "wish", "change"));
    assert_eq!(world.get(thing).prop("wish"), Some(&"changed".into()));
}

#[test]
fn an_op_that_a_ruleset_sends_to_another_target_has_created_nothing() {
    let mut world = meddler().world();
    let (thing, other) = (world.add(new("thing")), world.add(new("thing")));
    let outcome = world.input(Input::Admin(Op::set(thing, "wish", other))).unwrap();
    assert_eq!((outcome.entity.unwrap().id(), outcome.created), (other, false));
    assert!(world.input(Input::Admin(Op::create(thing, new("thing")))).unwrap().created);
}

#[test]
fn a_ruleset_cannot_turn_an_op_on_an_entity_whose_type_has_gone() {
    let with_ghost = meddler().builder().with_type(TypeDeclaration::new("ghost"));
    let mut world = Harness::new(with_ghost.build().unwrap());
    let (thing, ghost) = (world.add(new("thing")), world.add(new("ghost")));
    world.restart(meddler().builder().build().unwrap()).unwrap();
    assert_eq!(code(world.admin(Op::set(thing, "wish", ghost))), Code::Conflict);
}

#[test]
fn a_use_or_a_named_op_that_nothing_handles_is_an_error_and_a_hit_is_an_event() {
    let mut world = world();
    let (thing, root) = (world.add(new("thing")), world.root_id());
    assert_eq!(code(world.admin(Op::use_as(thing, "open"))), Code::Conflict);
    assert_eq!(code(world.admin(Op::named(thing, "open", 0))), Code::Conflict);
    let events = &world.step([Input::Admin(Op::hit(thing, 3).by(root))]).events;
    assert!(
        matches!(events[..], [Event::Hit { by, target, .. }] if (by, target) == (Some(root), thing))
    );
}

/// Two rulesets that emit their name, about the domain that they run in, for each op and tick.
fn witnesses() -> Harness {
    fn note(context: &mut Context<'_>, name: &str) -> Result<(), Error> {
        context.emit(name, context.holder(), 0);
        Ok(())
    }
    let a = Script {
        name: "a",
        on_op: |context, _| note(context, "a").map(|()| Flow::Continue),
        systems: vec![(Phase::Rulesets, |context| note(context, "a"))],
        ..Script::default()
    };
    let b = Script {
        name: "b",
        on_op: |context, _| note(context, "b").map(|()| Flow::Continue),
        systems: vec![(Phase::Rulesets, |context| note(context, "b"))],
        ..Script::default()
    };
    Harness::new(builder().with_ruleset(a).with_ruleset(b).build().unwrap())
}

fn witnessed(output: &TickOutput) -> Vec<(&str, EntityId)> {
    let notes = output.events.iter().filter_map(|event| match event {
        Event::Named { name, subject, .. } => Some((name.as_str(), *subject)),
        _ => None,
    });
    notes.collect()
}

#[test]
fn an_op_meets_the_rulesets_around_its_target_nearest_first_and_each_once() {
    let mut world = witnesses();
    let outer = world.add(new("house").with("rulesets", ["a", "b"]));
    let inner = world.add_in(outer, new("house").with("rulesets", ["b"]));
    for (parent, expected) in [
        (world.root_id(), vec![]),
        (outer, vec![("a", outer), ("b", outer)]),
        (inner, vec![("b", inner), ("a", outer)]),
    ] {
        let thing = world.add_in(parent, new("thing"));
        world.must(Op::update(thing));
        assert_eq!(witnessed(world.take_outputs().last().unwrap()), expected);
    }
}

#[test]
fn systems_run_once_for_each_domain_that_names_them_for_as_long_as_it_does() {
    let mut world = witnesses();
    let outer = world.add(new("house").with("rulesets", ["b", "a"]));
    let inner = world.add_in(outer, new("house").with("rulesets", ["b"]));
    assert_eq!(witnessed(world.step([])), [("b", outer), ("a", outer), ("b", inner)]);
    world.must(Op::set(outer, "domain", "none"));
    assert_eq!(witnessed(world.step([])), [("b", inner)]);
    world.must(Op::delete(inner));
    assert_eq!(witnessed(world.step([])), []);
}

#[test]
fn phases_run_in_order_whatever_order_their_systems_were_added_in() {
    use Phase::*;
    let note: System = |context| {
        context.emit(format!("{:?}", context.phase()), context.holder(), 0);
        match context.phase() {
            Rulesets => context.send(Op::tick(context.holder(), "sent")),
            _ => Ok(()),
        }
    };
    let phases = [Placement, RulesetOps, Rulesets, Reindex, Movers, Kinematics, DueOps, Inputs];
    let systems = phases.map(|phase| (phase, note)).into();
    let mut world = Script { systems, ..Script::timers() }.world();
    world.step([Input::Admin(Op::named(world.root_id(), "due", 0))]);
    assert_eq!(
        world.take_emitted_names().join(" "),
        "Inputs due DueOps Kinematics Movers Reindex Rulesets sent RulesetOps Placement"
    );
}

#[test]
fn events_come_in_the_order_in_which_they_happened() {
    let mut world = world();
    let (holder, item) = (world.add(new("character")), world.add(new("thing")));
    let ops = [
        Op::move_to(item, holder),
        Op::wield(holder, "hand", Some(item)),
        Op::talk(holder, "mine"),
        Op::delete(item),
    ];
    let events = &world.step(ops.map(Input::Admin)).events;
    assert!(
        matches!(
            events[..],
            [
                Event::Reparented { .. },
                Event::Wielded { item: Some(_), .. },
                Event::Talked { .. },
                Event::Wielded { item: None, .. },
                Event::Deleted(_),
            ]
        ),
        "{events:?}"
    );
}

#[test]
fn deleting_a_parent_drops_its_children_at_its_place() {
    let mut world = world();
    let house = world.add(new("house").at([40.0, 0.0, 7.0]));
    let chair = world.add_in(house, new("thing").at([3.0, 0.0, 3.0]));
    world.must(Op::delete(house));
    assert_eq!(
        (world.parent(chair), world.pos(chair)),
        (world.root_id(), Vec3::new(40.0, 0.0, 7.0))
    );
}
