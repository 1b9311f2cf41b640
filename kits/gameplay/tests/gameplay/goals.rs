use demesne_domains::kit::Field;
use demesne_domains::{Context, EntityId, Error, Harness, NewEntity, Op, Value, Vec2, Vec3};
use demesne_gameplay::{Actors, Course, Goal, Happenings, Health};

use crate::support::*;

/// On a beach whose height is a tenth of x.
fn sheep(x: f32, goals: Value) -> (Harness, EntityId) {
    let mut world = Harness::new(on_terrain(builder(), terrain(40.0, |x, _| x / 10.0)));
    let sheep = NewEntity::of("walker").at([x, x / 10.0, 0.0]).with("speed-ground", 2);
    let id = world.create(sheep.with("goals", goals)).unwrap();
    (world, id)
}

fn wander(radius: f32, above: f32) -> Value {
    table!("wander" = table!("radius" = radius, "above" = above))
}

fn length(track: &[Vec3]) -> f32 {
    track.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

#[test]
fn a_wanderer_strolls_and_pauses_within_its_radius_of_home_and_faces_where_it_walks() {
    let (mut world, id) = sheep(10.0, wander(5.0, -9.0));
    let track = track(&mut world, id, 120.0);
    assert!(track.iter().all(|it| Vec2::new(it.x - 10.0, it.z).length() < 5.1));
    assert!(length(&track) > 40.0);
    assert!(track.windows(2).filter(|pair| pair[0] == pair[1]).count() > 900);
    for _ in 0..600 {
        world.run(1);
        let sheep = world.entity(id).unwrap();
        let heading = sheep.velocity().with_y(0.0).try_normalize();
        assert!(heading.is_none_or(|it| (sheep.orientation() * Vec3::NEG_Z).dot(it) > 0.99));
    }
}

#[test]
fn a_wanderer_stays_out_of_the_sea_and_walks_out_if_it_is_put_there() {
    let (mut world, id) = sheep(6.0, wander(100.0, 0.5));
    let dry = track(&mut world, id, 400.0);
    assert!(dry.iter().all(|it| it.x > 4.8) && length(&dry) > 150.0);
    set(&mut world, id, "goals", wander(1.0, 0.5));
    world.admin(Op::move_to(id, [-15.0, -1.5, 0.0])).unwrap();
    assert!(track(&mut world, id, 60.0).last().unwrap().x > 4.8);
}

#[test]
fn a_wanderer_gives_up_a_stroll_that_is_blocked() {
    let (mut world, id) = sheep(0.0, wander(0.5, -9.0));
    set(&mut world, id, "__home", [10, 0, 0]);
    world.create(block("thing", [1.0, -5.0, -20.0, 2.0, 5.0, 20.0])).unwrap();
    let is_pushing = |_: &u32| {
        world.run(1);
        world.entity(id).unwrap().propel() != Vec3::ZERO
    };
    assert!((1..600).contains(&(0..1800).filter(is_pushing).count()));
}

#[test]
fn a_wanderer_carries_on_after_a_crash_at_any_moment_and_stops_when_its_goals_go() {
    let (mut world, id) = sheep(10.0, wander(4.0, -9.0));
    let mut walked = 0.0;
    for round in 0..60 {
        world.run(round % 29);
        world.restart(world.rules().clone()).unwrap();
        let track = track(&mut world, id, 1.0);
        assert!(track.iter().all(|it| Vec2::new(it.x - 10.0, it.z).length() < 4.5));
        walked += length(&track);
    }
    assert!(walked > 12.0);
    while world.entity(id).unwrap().propel() == Vec3::ZERO {
        world.run(1);
    }
    set(&mut world, id, "goals", Value::Null);
    world.run(16);
    assert_eq!(length(&track(&mut world, id, 20.0)), 0.0);
}

#[test]
fn fleeing_comes_before_following_unless_a_priority_says_otherwise() {
    for (priority, flees) in [(10, true), (40, false)] {
        let follow = table!("leader" = "character", "priority" = priority, "near" = 1);
        let (mut world, id) =
            sheep(4.0, table!("flee" = table!("from" = "character"), "follow" = follow));
        let ada = player(&mut world, "Ada", [0.0; 3]);
        world.run(90);
        let distance = pos(&world, id).distance(pos(&world, ada));
        assert!(if flees { distance > 8.0 } else { (1.4..1.7).contains(&distance) }, "{distance}");
    }
}

#[test]
fn a_hunter_kills_its_prey_and_then_turns_to_its_next_goal() {
    let hunt = table!("prey" = ["character"], "damage" = 40, "every" = 1);
    let (mut world, id) = sheep(6.0, table!("hunt" = hunt, "wander" = table!()));
    let ada = player(&mut world, "Ada", [0.0; 3]);
    world.run(240);
    let events = events(&mut world);
    assert_eq!(events.times_to(Health::HURT, ada), 3);
    assert_eq!(
        Vec::from_iter(events.named(Health::DIED).map(|it| (it.subject, it.by))),
        [(ada, Some(id))]
    );
    assert_eq!(world.entity(id).unwrap().prop("__goal"), Some(&"wander".into()));
}

struct Roost;

impl Goal for Roost {
    fn name(&self) -> &str {
        "roost"
    }

    fn priority(&self) -> f32 {
        5.0
    }

    fn check(&self, settings: &Field<'_>) {
        settings.need("at").and_then(|it| it.point());
    }

    fn pursue(
        &self,
        context: &mut Context<'_>,
        id: EntityId,
        settings: &Field<'_>,
        _: bool,
    ) -> Result<bool, Error> {
        let perch = settings.get("at").and_then(|it| it.point()).unwrap_or_default();
        Course::to(perch).set(context, id).map(|()| true)
    }
}

#[test]
fn a_game_adds_a_goal_of_its_own() {
    let mut world = Harness::new(
        builder_with(Actors::default().with_goal(Roost), |_, _| Ok(())).build().unwrap(),
    );
    let hen = walker(&mut world, [0.0; 3]);
    set(&mut world, hen, "goals", table!("roost" = table!("at" = [6, 0, 0]), "wander" = table!()));
    world.run(90);
    assert!(pos(&world, hen).distance(Vec3::X * 6.0) <= 0.5);
}

#[test]
fn mistakes_in_settings_are_refused_with_their_place() {
    let rules = builder().build().unwrap();
    for (name, value, cause) in [
        ("goals", table!("wandr" = table!()), "did you mean \"wander\""),
        ("goals", wander(-1.0, 0.0), "wander.radius: expected a number from 0 to 10000"),
        ("goals", table!("flee" = table!()), "flee: this needs `from`"),
        ("goals", table!("wander" = true), "expected a table"),
        ("navigation", table!("cell" = 0), "cell: expected a number from 0.1"),
        ("mechanism", table!("kind" = "gate"), "one of door, lift, button, trigger, exit"),
        ("mechanism", table!("kind" = "door", "speed" = 0), "speed"),
        ("difficulty", "harsh".into(), "one of easy, normal, hard, nightmare"),
        ("scoring", table!("combo" = table!("most" = 0)), "combo.most"),
        ("statistics", table!("kills" = 3), "kills: expected text"),
        ("__course", table!("to" = [1e9, 0.0, 0.0]), "`to`"),
        ("armour-share", 2.into(), "0 to 1"),
    ] {
        let error = rules.check_property(name, &value).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
