use std::sync::Arc;

use demesne_domains::{Event, Harness, Heightfield, NewEntity, Rules, TypeDeclaration};

use super::*;

/// Counts the timers that reach a creature, as events.
struct Spy;

impl Ruleset for Spy {
    fn name(&self) -> &str {
        "spy"
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        if op.verb == Verb::Tick(DECIDE.into()) {
            context.emit("timer", op.to, Value::Null);
        }
        Ok(Flow::Continue)
    }
}

/// A beach 40 m square about the origin, whose height is a tenth of x.
fn rules() -> Arc<Rules> {
    let beach = Heightfield::new(2, 2, 40.0, Vec2::splat(-20.0), vec![-2.0, 2.0, -2.0, 2.0]);
    let world = TypeDeclaration::new("world").with("terrain", "beach");
    let sheep = TypeDeclaration::new("sheep").with("bbox", [-0.4, 0.0, -0.4, 0.4, 1.0, 0.4]);
    let rules = Rules::builder()
        .with_ruleset(Spy)
        .with_ruleset(Wander)
        .with_terrain("beach", beach.unwrap())
        .with_type(world.with("rulesets", ["spy", NAME]))
        .with_type(sheep.with("speed-ground", 2));
    Arc::new(rules.build().unwrap())
}

fn sheep(x: f32, radius: f32) -> NewEntity {
    NewEntity::of("sheep").at([x, x / 10.0, 0.0]).with(RADIUS, radius)
}

fn world_with(entity: NewEntity) -> (Harness, EntityId) {
    let mut world = Harness::new(rules());
    let id = world.create(entity).unwrap();
    (world, id)
}

/// Where it is after each tick of so many seconds, in which nothing may fail.
fn track(world: &mut Harness, id: EntityId, seconds: u64) -> Vec<Vec3> {
    let step = |_| {
        let events = &world.step([]).events;
        assert!(!events.iter().any(|event| matches!(event, Event::Failed { .. })), "{events:?}");
        world.entity(id).unwrap().pos().unwrap()
    };
    (0..seconds * 30).map(step).collect()
}

fn length(track: &[Vec3]) -> f32 {
    track.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

fn timers_in(world: &mut Harness, seconds: u64) -> usize {
    world.take_outputs();
    world.run(seconds * 30);
    let events = world.take_outputs().into_iter().flat_map(|output| output.events);
    events.filter(|event| matches!(event, Event::Named { .. })).count()
}

#[test]
fn a_creature_strolls_and_pauses_within_its_radius_of_home() {
    let (mut world, id) = world_with(sheep(10.0, 5.0));
    let track = track(&mut world, id, 120);
    let home = world.entity(id).unwrap().prop(HOME).and_then(Value::as_vec3).unwrap();
    assert!(home.abs_diff_eq(Vec3::new(10.0, 1.0, 0.0), 0.01));
    assert!(track.iter().all(|pos| (*pos - home).with_y(0.0).length() < 5.1));
    assert!(length(&track) > 40.0);
    assert!(track.windows(2).filter(|pair| pair[0] == pair[1]).count() > 900);
}

#[test]
fn a_creature_faces_where_it_walks() {
    let (mut world, id) = world_with(sheep(0.0, 10.0));
    for _ in 0..900 {
        world.run(1);
        let sheep = world.entity(id).unwrap();
        if let Some(heading) = sheep.velocity().with_y(0.0).try_normalize() {
            assert!((sheep.orientation() * Vec3::NEG_Z).dot(heading) > 0.99);
        }
    }
}

#[test]
fn a_creature_on_a_beach_stays_out_of_the_sea_for_ten_minutes() {
    let (mut world, id) = world_with(sheep(6.0, 100.0).with(ABOVE, 0.5));
    let track = track(&mut world, id, 600);
    assert!(track.iter().all(|pos| pos.x > 4.9 && pos.x <= 20.0 && pos.z.abs() <= 20.0));
    assert!(length(&track) > 200.0);
}

#[test]
fn a_creature_that_is_put_in_the_sea_walks_out_and_home() {
    let (mut world, id) = world_with(sheep(12.0, 3.0).with(ABOVE, 0.5));
    world.run(90);
    world.admin(Op::move_to(id, [-15.0, -1.5, 0.0])).unwrap();
    assert!(track(&mut world, id, 60).last().unwrap().x > 8.9);
}

#[test]
fn a_creature_gives_up_a_stroll_that_is_blocked() {
    let (mut world, id) = world_with(sheep(0.0, 0.5).with(HOME, [10, 0, 0]));
    let wall = NewEntity::of("thing").with("bbox", [0, -5, -20, 1, 5, 20]).with("mode", "fixed");
    world.create(wall.at([1.0, 0.0, 0.0])).unwrap();
    let mut pushing = 0;
    for _ in 0..1800 {
        world.run(1);
        pushing += u32::from(world.entity(id).unwrap().propel() != Vec3::ZERO);
    }
    assert!((1..600).contains(&pushing), "{pushing}");
}

#[test]
fn setting_the_radius_starts_a_creature_and_removing_it_stops_it() {
    let (mut world, id) = world_with(NewEntity::of("sheep"));
    assert_eq!(timers_in(&mut world, 10), 0);
    world.admin(Op::set(id, RADIUS, 10)).unwrap();
    assert!(length(&track(&mut world, id, 20)) > 2.0);

    while world.entity(id).unwrap().propel() == Vec3::ZERO {
        world.run(1);
    }
    world.admin(Op::set(id, RADIUS, Value::Null)).unwrap();
    assert!(length(&track(&mut world, id, 10)) < 0.01);
    assert_eq!(timers_in(&mut world, 10), 0);
}

#[test]
fn no_meddling_leaves_a_creature_with_two_timers() {
    let (mut world, id) = world_with(sheep(0.0, 0.0));
    for _ in 0..50 {
        for radius in [Value::Null, 0.into(), 0.into()] {
            world.admin(Op::set(id, RADIUS, radius)).unwrap();
        }
        world.admin(Op::tick(id, DECIDE)).unwrap();
        world.admin(Op::move_to(id, Vec3::ZERO)).unwrap();
        world.run(1);
    }
    world.run(300);
    // With nowhere to go it only pauses, for 3.75 s on average.
    assert!((60..100).contains(&timers_in(&mut world, 300)));
}

#[test]
fn a_creature_carries_on_after_a_crash_at_any_moment_and_stays_in_range() {
    let (mut world, id) = world_with(sheep(10.0, 4.0));
    let mut walked = 0.0;
    for round in 0..100 {
        world.run(round % 29);
        world.restart(rules()).unwrap();
        let track = track(&mut world, id, 1);
        assert!(track.iter().all(|pos| Vec2::new(pos.x - 10.0, pos.z).length() < 6.0));
        walked += length(&track);
    }
    assert!(walked > 20.0);
}

#[test]
fn a_creature_rests_while_it_is_carried_and_leaves_nothing_when_it_is_deleted() {
    let (mut world, id) = world_with(sheep(0.0, 5.0));
    let ada = world.join("Ada").unwrap();
    world.admin(Op::move_to(id, ada)).unwrap();
    world.run(300);
    world.admin(Op::move_to(id, world.root().id())).unwrap();
    assert!(length(&track(&mut world, id, 30)) > 3.0);
    world.admin(Op::delete(id)).unwrap();
    assert_eq!(world.records(NAME, "").count(), 0);
}

#[test]
fn its_properties_are_checked() {
    let rules = rules();
    for (name, value) in [
        (RADIUS, Value::from(-1)),
        (RADIUS, "far".into()),
        (ABOVE, true.into()),
        (HOME, [1, 2].into()),
        (HOME, [1e300, 0.0, 0.0].into()),
    ] {
        assert_eq!(rules.check_property(name, &value).unwrap_err().code, Code::Invalid);
    }
}
