//! Declared uses, cooldowns and tasks.

use demesne_domains::*;

use crate::support::*;

/// Ada with an axe in her hand, 2.5 m from a tree. The ruleset emits each verb that it gets.
fn grove() -> (Harness, EntityId, EntityId) {
    let on_op = |context: &mut Context<'_>, op: &mut Op| match &op.verb {
        Verb::Use(verb) if verb != "stop" => {
            context.emit(verb, op.to, Value::Null);
            Ok(Flow::Handled)
        }
        _ => Ok(Flow::Continue),
    };
    let uses = r#"{"chop": {"reach": 3, "duration": 1, "cooldown": 2, "tool": "axe"},
        "shake": {"reach": 3, "cooldown": 1}, "carve": {}}"#;
    let rules = Script { on_op, ..Script::default() }
        .builder()
        .with_type(TypeDeclaration::new("axe"))
        .with_type(TypeDeclaration::new("tree").with("uses", json(uses)));
    let mut world = Harness::new(rules.build().unwrap());
    let (ada, tree) = (world.join("Ada").unwrap(), world.add(new("tree").at([2.5, 0.0, 0.0])));
    world.add_in(ada, new("axe").in_slot("hand"));
    (world, ada, tree)
}

#[test]
fn a_thing_lists_its_declared_and_its_built_in_uses() {
    let (mut world, ada, tree) = grove();
    let chest = world.add(new("container").with("lock", "a"));
    let listed = |id| -> Vec<_> {
        world
            .get(id)
            .uses(world.get(ada))
            .into_iter()
            .map(|it| (it.verb, it.reach, it.duration_s))
            .collect()
    };
    assert_eq!(
        listed(tree),
        [("carve".into(), 2.0, 0.0), ("chop".into(), 3.0, 1.0), ("shake".into(), 3.0, 0.0)]
    );
    assert_eq!(listed(chest), [("lock".into(), 2.0, 0.0), ("open".into(), 2.0, 0.0)]);
}

#[test]
fn a_use_has_its_own_reach_tool_and_cooldown() {
    let (mut world, ada, tree) = grove();
    world.refuses(ada, Op::use_as(tree, "carve"), "out of reach");
    world.act(ada, Op::wield(ada, "hand", None)).unwrap();
    world.refuses(ada, Op::use_as(tree, "chop"), "takes a wielded \"axe\"");
    world.act(ada, Op::use_as(tree, "Shake")).unwrap();
    world.run(15);
    world.crash();
    world.join("Ada").unwrap();
    world.run(14);
    world.refuses(ada, Op::use_as(tree, "SHAKE"), "ready again in");
    world.run(1);
    world.act(ada, Op::use_as(tree, "shake")).unwrap();
    assert_eq!(world.take_emitted_names(), ["shake", "shake"]);
}

#[test]
fn a_task_takes_its_time_and_waits_through_a_crash_for_its_player() {
    let (mut world, ada, tree) = grove();
    world.act(ada, Op::use_as(tree, "chop")).unwrap();
    assert_eq!(world.get(ada).prop("task").unwrap().get("until"), Some(&30.into()));
    world.run(10);
    world.crash();
    world.run(100);
    world.join("Ada").unwrap();
    world.run(40);
    assert_eq!(world.take_emitted(), [(130, "chop".into())]);
    assert_eq!(world.get(ada).prop("task"), None);
    world.refuses(ada, Op::use_as(tree, "chop"), "ready again in 1.3 s");
}

#[test]
fn a_task_ends_unfinished_when_what_it_needs_is_gone() {
    for way in 0..5 {
        let (mut world, ada, tree) = grove();
        world.act(ada, Op::use_as(tree, "chop")).unwrap();
        match way {
            0 => _ = world.step([steer(ada, [-1.0, 0.0, 0.0])]),
            1 => world.act(ada, Op::wield(ada, "hand", None)).unwrap(),
            2 => world.act(ada, Op::use_as(ada, "stop")).unwrap(),
            3 => world.must(Op::delete(tree)),
            _ => {}
        }
        world.run(40);
        assert_eq!(world.take_sights(ada), [if way == 4 { "task-done" } else { "task-ended" }]);
        assert_eq!(world.get(ada).prop("_cooldowns").is_some(), way == 4);
    }
}
