use demesne_domains::{Code, EntityId, Harness, Input, NewEntity, Op, Value, Vec3};
use demesne_gameplay::{Actors, Happenings, Mechanisms, Outcome, UseRule, operate};

use crate::support::*;

const DOORWAY: [f32; 6] = [1.0, 0.0, -1.0, 1.4, 3.0, 1.0];

fn door(world: &mut Harness, settings: Value) -> EntityId {
    world.create(block("door", DOORWAY).with("mechanism", settings)).unwrap()
}

fn height_after(world: &mut Harness, id: EntityId, seconds: f32) -> f32 {
    (track(world, id, seconds).last().unwrap().y * 100.0).round() / 100.0
}

fn walk(world: &mut Harness, entity: EntityId, propel: Vec3) {
    world.step([Input::Steer { entity, propel, yaw: None }]);
}

#[test]
fn a_door_opens_at_its_speed_waits_and_shuts_even_across_a_restart() {
    let mut world = world();
    let (door, ada) =
        (door(&mut world, table!("speed" = 3, "wait" = 2)), player(&mut world, "Ada", [0.0; 3]));
    world.act(ada, Op::use_as(door, "use")).unwrap();
    assert_eq!(height_after(&mut world, door, 0.5), 1.5);
    world.restart(world.rules().clone()).unwrap();
    assert_eq!(
        [0.5, 1.9, 1.1, 5.0].map(|it| height_after(&mut world, door, it)),
        [3.0, 3.0, 0.0, 0.0]
    );
}

#[test]
fn a_trigger_with_a_teleport_sends_each_who_comes_into_it() {
    let mut world = world();
    let settings = table!("teleport" = [30.0, 0.0, 5.0], "yaw" = 1.0, "wait" = 0);
    world.create(block("trigger", DOORWAY).with("mechanism", settings)).unwrap();
    for name in ["Ada", "Bo"] {
        let id = player(&mut world, name, [0.0; 3]);
        walk(&mut world, id, Vec3::X);
        let arrival = track(&mut world, id, 1.0).into_iter().find(|it| it.x > 2.0).unwrap();
        assert!(arrival.abs_diff_eq(Vec3::new(30.0, 0.0, 5.0), 0.2), "{arrival}");
        let facing = world.entity(id).unwrap().orientation();
        assert!((demesne_physics::math::yaw_of(facing) - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_closing_door_that_meets_a_walker_goes_back() {
    let mut world = world();
    let (door, ada) = (door(&mut world, table!("wait" = 0.5)), player(&mut world, "Ada", [0.0; 3]));
    world.act(ada, Op::use_as(door, "use")).unwrap();
    world.run(45);
    world.admin(Op::move_to(ada, [1.2, 0.0, 0.0])).unwrap();
    let lowest = track(&mut world, door, 6.0).iter().map(|it| it.y).fold(9.0, f32::min);
    assert!((1.8..1.95).contains(&lowest), "{lowest}");
    assert!(pos(&world, ada).abs_diff_eq(Vec3::X * 1.2, 0.01));
}

#[test]
fn a_locked_door_opens_for_its_key_alone_and_says_which_that_is() {
    let mut world = Harness::new(
        builder_with(Actors::default(), |context, door| {
            let outcome = operate(context, door, context.online()[0])?;
            assert_eq!(outcome, Outcome::Locked { key: Some("red".into()) });
            Ok(())
        })
        .build()
        .unwrap(),
    );
    let door =
        world.create(block("door", DOORWAY).with("lock", "red").with("locked", true)).unwrap();
    let ada = player(&mut world, "Ada", [0.0; 3]);
    world.admin(Op::create(ada, NewEntity::of("thing").with("key", "blue"))).unwrap();
    assert_eq!(world.act(ada, Op::use_as(door, "use")).unwrap_err().code, Code::Forbidden);
    world.admin(Op::tick(door, "script")).unwrap();
    assert_eq!(messages(&mut world, ada), ["You need the red key"]);
    assert_eq!(height_after(&mut world, door, 1.0), 0.0);
    world.admin(Op::create(ada, NewEntity::of("thing").with("key", "red"))).unwrap();
    world.act(ada, Op::use_as(door, "use")).unwrap();
    assert_eq!(height_after(&mut world, door, 1.0), 2.0);
}

#[test]
fn a_button_opens_the_doors_that_it_targets_once_each_though_they_target_it() {
    let mut world = world();
    let gate = door(&mut world, table!("tag" = "Gate", "wait" = -1, "targets" = "switch"));
    let settings =
        table!("tag" = "switch", "targets" = ["gate"], "message" = "A gate opens", "once" = true);
    let button = world
        .create(block("button", [-1.2, 1.0, 0.0, -1.0, 1.3, 0.3]).with("mechanism", settings))
        .unwrap();
    let ada = player(&mut world, "Ada", [0.0; 3]);
    world.act(ada, Op::use_as(gate, "use")).unwrap();
    assert_eq!(height_after(&mut world, gate, 1.0), 0.0);
    for _ in 0..2 {
        world.act(ada, Op::use_as(button, "use")).unwrap();
        assert_eq!(height_after(&mut world, gate, 10.0), 3.0);
    }
    assert_eq!(messages(&mut world, ada), ["A gate opens"]);
}

#[test]
fn a_walk_through_a_trigger_and_an_automatic_door_ends_at_the_exit() {
    let mut world = world();
    let near = door(&mut world, table!("auto" = true, "speed" = 6));
    let far =
        block("door", DOORWAY).at(Vec3::X * 10.0).with("mechanism", table!("tag" = 7, "speed" = 6));
    world.create(far).unwrap();
    world
        .create(
            block("trigger", DOORWAY).at(Vec3::X * 5.0).with("mechanism", table!("targets" = 7)),
        )
        .unwrap();
    world.create(block("exit", DOORWAY).at(Vec3::X * 13.0)).unwrap();
    let ada = player(&mut world, "Ada", [-4.0, 0.0, 0.0]);
    assert_eq!(height_after(&mut world, near, 1.0), 0.0);
    walk(&mut world, ada, Vec3::X);
    world.run(180);
    let events = events(&mut world);
    assert_eq!(
        (events.times(Mechanisms::ACTIVATED), events.times_to(Mechanisms::EXITED, ada)),
        (4, 1)
    );
}

#[test]
fn a_lift_carries_who_stands_on_it_up_and_returns() {
    let mut world = world();
    let settings = table!("travel" = [0, 4, 0], "wait" = 1);
    let lift = world
        .create(block("lift", [-1.0, 0.0, -1.0, 1.0, 0.25, 1.0]).with("mechanism", settings))
        .unwrap();
    let ada = player(&mut world, "Ada", [2.0, 0.0, 0.0]);
    assert_eq!(height_after(&mut world, lift, 1.0), 0.0);
    world.admin(Op::move_to(ada, [0.0, 0.26, 0.0])).unwrap();
    assert!((height_after(&mut world, ada, 2.5) - 4.25).abs() < 0.02);
    assert!((height_after(&mut world, ada, 3.0) - 0.25).abs() < 0.02);
}

#[test]
fn a_game_gives_a_use_an_outcome_of_its_own() {
    let rule = UseRule::new(|context, door, _| {
        let message = Some("It is rusted shut".to_owned());
        Ok(context
            .entity(door)?
            .prop("rusty")
            .map(|_| Outcome::Other { name: "jammed".into(), message }))
    });
    let mut world = Harness::new(builder().with_resource(rule).build().unwrap());
    let door = world.create(block("door", DOORWAY).with("rusty", true)).unwrap();
    let ada = player(&mut world, "Ada", [0.0; 3]);
    let used =
        world.step([Input::Act { character: ada, number: None, op: Op::use_as(door, "use") }]);
    assert_eq!(
        used.events.named(Mechanisms::USED).next().unwrap().data.get("outcome"),
        Some(&"jammed".into())
    );
    assert_eq!(height_after(&mut world, door, 1.0), 0.0);
    assert_eq!(messages(&mut world, ada), ["It is rusted shut"]);
}
