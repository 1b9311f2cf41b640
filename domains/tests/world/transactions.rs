//! An op, a hook or a system applies whole or not at all.

use demesne_domains::*;

use crate::support::*;

/// Writes in every way that a context allows.
fn write_everything(context: &mut Context<'_>) -> Result<(), Error> {
    let root = context.root().id();
    let ids: Vec<_> = context.root().children().map(Entity::id).collect();
    let (walker, bag) = (ids[0], ids[1]);
    context.random().bits();
    let made =
        context.apply(Op::create(walker, new("eye").in_slot("hand").holding(new("cube"))))?;
    context.apply(Op::set(walker, "domain", "physical"))?;
    context.apply(Op::move_to(made, root))?;
    context.apply(Op::delete(bag))?;
    context.apply(Op::talk(walker, "hello"))?;
    context.steer(walker, Vec3::X, Some(1.0))?;
    context.send_after(2, Op::set(walker, "late", true))?;
    context.broadcast(0, walker, "wave", 0)?;
    context.put_record("new", Record::encode(1, &2)?)?;
    context.put_record("changed", Record::encode(1, &2)?)?;
    context.remove_record("removed");
    context.emit("wrote", root, 0);
    Ok(())
}

fn write_and_fail(context: &mut Context<'_>) -> Result<(), Error> {
    write_everything(context).unwrap();
    Err(veto())
}

fn on_op(context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
    let Verb::Use(verb) = &op.verb else { return Ok(Flow::Continue) };
    match verb.as_str() {
        "furnish" => {
            context.put_record("changed", Record::encode(1, &1)?)?;
            context.put_record("removed", Record::encode(1, &1)?)?;
        }
        "write" => write_everything(context)?,
        "fail" => write_and_fail(context)?,
        "fail-later" => context.send(Op::use_as(op.to, "fail"))?,
        "publish" => context.publish("fail", op.to, &Value::Null)?,
        "nest" => context.attempt(|context| {
            context.apply(Op::set(op.to, "before", true))?;
            assert_eq!(context.attempt(write_and_fail), Err(veto()));
            context.apply(Op::set(op.to, "after", true)).map(drop)
        })?,
        "nest-and-fail" => {
            context.attempt(write_everything)?;
            return Err(veto());
        }
        _ => unreachable!(),
    }
    Ok(Flow::Handled)
}

fn furnished(systems: Vec<(Phase, System)>) -> Harness {
    let on_hook = |context: &mut Context<'_>, hook: &Hook<'_>| match hook.name {
        "fail" => write_and_fail(context),
        _ => Ok(()),
    };
    let mut world = Script { on_op, on_hook, systems, ..Script::default() }.world();
    world.add(new("character"));
    world.add(new("thing").at([4.0, 0.0, 0.0]).holding(new("eye")));
    world.must(Op::use_as(world.root_id(), "furnish"));
    world.take_outputs();
    world
}

/// A checkpoint holds the entities, ids, random state, queue, records and who is awake.
#[track_caller]
fn assert_same(mut world: Harness, mut control: Harness) {
    for _ in 0..3 {
        assert_eq!((world.digest(), world.ids_left()), (control.digest(), control.ids_left()));
        assert!(world.checkpoint() == control.checkpoint());
        assert_eq!(world.step([]).sightings, control.step([]).sightings);
    }
}

#[test]
fn writes_that_succeed_all_take_effect() {
    let mut world = furnished(Vec::new());
    let (ids_left, count) = (world.ids_left(), world.entity_count());
    world.must(Op::use_as(world.root_id(), "write"));
    assert_eq!((world.ids_left(), world.entity_count()), (ids_left - 2, count + 1));
    let records: Vec<_> =
        world.records("script", "").map(|(key, it)| (key, it.decode().unwrap())).collect();
    assert_eq!(records, [("changed", 2), ("new", 2)]);
    assert_eq!(world.take_emitted_names(), ["wrote"]);
}

#[test]
fn a_failed_op_or_hook_leaves_no_trace() {
    for verb in ["fail", "publish", "nest-and-fail"] {
        let mut world = furnished(Vec::new());
        assert_eq!(world.admin(Op::use_as(world.root_id(), verb)), Err(veto()));
        let output = world.take_outputs().remove(0);
        assert!(output.events.is_empty() && output.sightings.is_empty(), "{verb}");
        assert!(output.updates.is_empty() && output.deliveries.is_empty(), "{verb}");
        assert_eq!(output.changes.rows().count(), 1, "only the clock is written");
        assert_same(world, furnished(Vec::new()));
    }
}

#[test]
fn a_failed_system_leaves_one_event_and_nothing_else() {
    let (mut world, mut control) =
        (furnished(vec![(Phase::Rulesets, write_and_fail)]), furnished(Vec::new()));
    let root = world.root_id();
    control.step([]);
    let events = &world.step([]).events;
    assert!(
        matches!(&events[..], [Event::Failed { subject, error, .. }] if *subject == root && *error == veto())
    );
    assert_same(world, control);
}

#[test]
fn a_queued_op_fails_by_itself_and_becomes_an_event() {
    let mut world = furnished(Vec::new());
    let count = world.entity_count();
    world.must(Op::use_as(world.root_id(), "fail-later"));
    assert!(matches!(&world.take_events()[..], [Event::Failed { error, .. }] if *error == veto()));
    assert_eq!(world.entity_count(), count);
}

#[test]
fn a_failed_attempt_is_undone_and_the_writes_around_it_stand() {
    let (mut world, mut control) = (furnished(Vec::new()), furnished(Vec::new()));
    let root = world.root_id();
    world.must(Op::use_as(root, "nest"));
    control.must(Op::patch(root, map([("before", true.into()), ("after", true.into())])));
    assert_same(world, control);
}

#[test]
fn a_create_whose_last_item_is_wrong_gives_back_its_ids_across_blocks() {
    let mut world = World::new(rules(), 1..3).unwrap();
    let root = world.root().id();
    let create = |last| Op::create(root, new("thing").holding(new("thing")).holding(new(last)));
    let inputs = [Input::Ids(10..12), Input::Admin(create("ghost")), Input::Admin(create("cube"))];
    let output = world.apply(inputs);
    assert_eq!(output.events, [2, 10, 11].map(|id| Event::Created(EntityId(id))));
    assert_eq!(code(world.apply([Input::Admin(create("cube"))]).outcomes.remove(0)), Code::Limit);
}
