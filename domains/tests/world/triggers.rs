//! Trigger volumes.

use demesne_domains::*;

use crate::support::*;

fn zone(x: f32) -> NewEntity {
    new("cube").with("trigger", true).with("mode", "fixed").at([x, 1.0, 0.0])
}

fn take_crossings(world: &mut Harness) -> Vec<(EntityId, bool)> {
    let crossings = world.take_events().into_iter().filter_map(|event| match event {
        Event::Triggered { entity, entered, .. } => Some((entity, entered)),
        _ => None,
    });
    crossings.collect()
}

#[test]
fn a_walker_enters_and_leaves_once_each_and_a_restart_repeats_nothing() {
    let mut world = world();
    world.add(zone(3.0));
    world.add(new("crate").with("mode", "planted").with("solid", false).at([3.0, 0.0, 0.0]));
    let walker = world.add(new("character").with("propel", [1, 0, 0]));
    world.run(20);
    assert_eq!(take_crossings(&mut world), [(walker, true)]);
    world.crash();
    world.run(60);
    assert_eq!(take_crossings(&mut world), [(walker, false)]);
}

#[test]
fn a_trigger_notices_what_is_put_in_it_what_it_is_moved_over_and_what_is_deleted() {
    let mut world = world();
    let (plate, stone) = (world.add(zone(0.0)), world.add(new("thing").at([9.0, 0.5, 0.0])));
    for (op, entered) in [
        (Op::move_to(stone, [0.0, 0.5, 0.0]), true),
        (Op::move_to(plate, [20.0, 1.0, 0.0]), false),
        (Op::move_to(plate, [0.0, 1.0, 0.0]), true),
        (Op::delete(stone), false),
    ] {
        world.must(op);
        assert_eq!(take_crossings(&mut world), [(stone, entered)]);
    }
}

#[test]
fn only_those_who_see_a_trigger_are_shown_who_enters_it() {
    for (visibility, sights) in [("public", &["enter"][..]), ("private", &[])] {
        let mut world = world();
        let eye = world.add(new("eye").at([9.0, 0.0, 0.0]));
        world.add(zone(0.0).with("visibility", visibility));
        world.add(new("thing"));
        assert_eq!(world.take_sights(eye), sights);
    }
}

#[test]
fn a_ruleset_can_make_a_teleporter_of_one() {
    let on_op = |context: &mut Context<'_>, op: &mut Op| match (&op.verb, op.from) {
        (Verb::Enter, Some(visitor)) => {
            context.apply(Op::move_to(visitor, [99.0, 0.0, 0.0])).map(|_| Flow::Handled)
        }
        _ => Ok(Flow::Continue),
    };
    let mut world = Script { on_op, ..Script::default() }.world();
    world.add(zone(3.0));
    let walker = world.add(new("character").with("propel", [1, 0, 0]));
    world.run(20);
    assert!(world.pos(walker).x > 99.0);
}
