use demesne_domains::{EntityId, Harness, NewEntity, Op, Random, Vec3};
use demesne_gameplay::{Actors, Course, Grids, Happenings, Lift, Progress, Way};

use crate::support::*;

const FLOOR: [f32; 6] = [-20.0, 0.0, -20.0, 20.0, 1.0, 20.0];

fn progress(world: &Harness, id: EntityId) -> Progress {
    Course::progress(world.entity(id).unwrap()).unwrap()
}

/// A ledge, a gap over a chasm, a lift up a cliff, and a hill with a player on it.
fn obstacle_course() -> (Harness, EntityId) {
    let ground = terrain(0.5, |x, _| if x < 4.0 { -30.0 } else { 4.0 + (x - 8.0).max(0.0) * 0.4 });
    let boxes = [
        [-19.0, -1.0, -2.0, -12.0, 0.0, 2.0],
        [-10.0, -1.0, -2.0, -2.0, 0.0, 2.0],
        [0.0, -1.0, -2.0, 5.0, 4.0, 2.0],
    ];
    let platform = [-2.0, -0.3, -1.0, 0.0, 0.0, 1.0];
    let grid = grid_of(&boxes, Some(&ground), &[Lift::new(aabb(platform), Vec3::Y * 4.0)]);
    let mut world =
        Harness::new(on_terrain(builder().with_resource(Grids::new(Fixed(grid))), ground));
    boxes.iter().for_each(|&it| _ = world.create(block("thing", it)).unwrap());
    world
        .create(block("lift", platform).with("mechanism", table!("travel" = [0, 4, 0], "wait" = 2)))
        .unwrap();
    let ada = player(&mut world, "Ada", [18.0, 8.0, 6.0]);
    (world, ada)
}

#[test]
fn an_actor_crosses_a_gap_rides_a_lift_and_climbs_a_hill_to_reach_a_player() {
    for way in ["path", "flow"] {
        let (mut world, ada) = obstacle_course();
        let goals = table!(
            "hunt" = table!("prey" = "character", "within" = 60, "way" = way, "damage" = 10)
        );
        let hunter = world
            .create(NewEntity::of("walker").at([-17.0, 0.0, 0.0]).with("goals", goals))
            .unwrap();
        let track = track(&mut world, hunter, 15.0);
        assert!(track.iter().all(|it| it.y > -0.5), "{way}: it fell");
        assert!(
            track.iter().any(|it| (-11.6..-10.4).contains(&it.x) && it.y > 0.5),
            "{way}: no jump"
        );
        assert!(
            track.iter().any(|it| (-2.0..0.0).contains(&it.x) && (it.y - 2.0).abs() < 0.1),
            "{way}: no ride"
        );
        assert!(
            pos(&world, hunter).distance(pos(&world, ada)) < 1.6,
            "{way}: {}",
            pos(&world, hunter)
        );
        assert!(number(&world, ada, "health") < 100.0);
    }
}

#[test]
fn actors_wait_their_turn_at_a_lift_and_a_restart_loses_none_of_them() {
    for way in [Way::Path, Way::Flow] {
        let (mut world, _) = obstacle_course();
        let (first, second) =
            (walker(&mut world, [-4.0, 0.0, 0.0]), walker(&mut world, [-9.0, 0.0, 0.5]));
        for id in [first, second] {
            world.admin(Course::to(Vec3::new(7.0, 4.0, 0.0)).by(way).within(1.5).op(id)).unwrap();
        }
        world.run(60);
        world.restart(world.rules().clone()).unwrap();
        assert!(track(&mut world, second, 16.0).iter().all(|it| it.y > -0.5), "{way:?}");
        assert_eq!(events(&mut world).times(Actors::ARRIVED), 2, "{way:?} {}", pos(&world, second));
    }
}

#[test]
fn actors_get_wherever_the_grid_has_a_way_among_random_blocks() {
    let mut tried = 0;
    for seed in 0..10 {
        let mut random = Random::new(seed);
        let mut boxes = vec![[0.0, 0.0, 0.0, 20.0, 1.0, 20.0]];
        for _ in 0..16 {
            let [x, z, width, depth] = [14.0, 14.0, 3.0, 3.0].map(|it| random.between(1.0, it));
            boxes.push([
                x + 2.0,
                1.0,
                z + 2.0,
                x + 2.0 + width,
                [1.3, 1.9, 2.7, 5.0][random.below(4) as usize],
                z + 2.0 + depth,
            ]);
        }
        let grid = grid_of(&boxes, None, &[]);
        for way in [Way::Path, Way::Flow] {
            let goal = grid
                .floor_at(Vec3::new(random.between(4.0, 19.0), 3.0, random.between(10.0, 19.0)))
                .unwrap_or(Vec3::splat(19.0).with_y(1.0));
            if grid.route(Vec3::ONE, goal, &HUMAN).is_some() {
                let mut world = level(&boxes);
                let id = walker(&mut world, [1.0, 1.0, 1.0]);
                world.admin(Course::to(goal).by(way).op(id)).unwrap();
                world.run(450);
                assert!(
                    events(&mut world).happened(Actors::ARRIVED),
                    "{seed} {way:?}: {} for {goal}",
                    pos(&world, id)
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 12);
}

#[test]
fn an_actor_goes_round_a_ridge_of_the_terrain_and_a_crate_that_the_grid_lacks() {
    let ridge = terrain(1.0, |x, z| if x.abs() < 2.0 && z < 10.0 { 6.0 } else { 0.0 });
    let mut world = Harness::new(on_terrain(builder(), ridge));
    world.create(block("thing", [-1.0, 0.0, 11.0, 1.0, 2.0, 13.0])).unwrap();
    let id = walker(&mut world, [-10.0, 0.0, 0.0]);
    world.admin(Course::to(Vec3::X * 10.0).op(id)).unwrap();
    assert!(track(&mut world, id, 15.0).iter().any(|it| it.z > 10.0));
    assert!(pos(&world, id).distance(Vec3::X * 10.0) <= 0.5, "{}", pos(&world, id));
    assert_eq!(
        (world.entity(id).unwrap().propel(), world.records("actors", "").count()),
        (Vec3::ZERO, 0)
    );
}

#[test]
fn an_actor_opens_a_door_in_its_way_unless_it_lacks_the_key() {
    for is_locked in [false, true] {
        let mut world =
            level(&[FLOOR, [0.0, 1.0, -20.0, 0.5, 5.0, -1.0], [0.0, 1.0, 1.0, 0.5, 5.0, 20.0]]);
        world
            .create(block("door", [0.1, 1.0, -1.0, 0.4, 4.0, 1.0]).with("locked", is_locked))
            .unwrap();
        let id = walker(&mut world, [-5.0, 1.0, 4.0]);
        world.admin(Course::to(Vec3::new(5.0, 1.0, 4.0)).op(id)).unwrap();
        world.run(240);
        assert_eq!(pos(&world, id).x > 4.0, !is_locked);
    }
}

/// The ticks in which each actor searched, in so many ticks.
fn searches(
    world: &mut Harness,
    actors: &[EntityId],
    ticks: u64,
    mut each_tick: impl FnMut(&mut Harness),
) -> Vec<Vec<u64>> {
    let mut all = vec![Vec::new(); actors.len()];
    for _ in 0..ticks {
        each_tick(world);
        world.run(1);
        for (ticks, &id) in all.iter_mut().zip(actors) {
            ticks.extend(progress(world, id).searched_at.filter(|&it| it == world.tick()));
        }
    }
    all
}

fn crawlers(world: &mut Harness, count: usize, target: EntityId) -> Vec<EntityId> {
    let mut crawler = |at: usize| {
        let id = walker(world, [(at % 15) as f32 - 18.0, 1.0, (at / 15) as f32]);
        world.admin(Course::to(target).at_pace(0.05).op(id)).unwrap()
    };
    (0..count).map(&mut crawler).collect()
}

#[test]
fn searches_keep_to_a_budget_that_grows_with_the_crowd_and_each_gets_its_turn() {
    for (count, budget) in [(12, 3), (90, 5)] {
        let mut world = level(&[FLOOR]);
        let target = walker(&mut world, [15.0, 1.0, 0.0]);
        let actors = crawlers(&mut world, count, target);
        let all = searches(&mut world, &actors, 120, |_| {});
        let in_tick = |tick| all.iter().filter(|it| it.contains(&tick)).count();
        assert_eq!((1..=120).map(in_tick).max(), Some(budget));
        assert!(
            all.iter().all(|it| it[0] <= count.div_ceil(budget) as u64 && it.len() >= 5),
            "{all:?}"
        );
    }
}

#[test]
fn a_walker_replans_every_six_tenths_or_sooner_when_its_goal_moves_but_never_within_two() {
    let mut world = level(&[FLOOR]);
    let target = walker(&mut world, [15.0, 1.0, 0.0]);
    let actors = crawlers(&mut world, 3, target);
    world.run(30);
    let gaps = |ticks: &[u64]| Vec::from_iter(ticks.windows(2).map(|it| it[1] - it[0]));
    let still = searches(&mut world, &actors, 72, |_| {});
    assert!(still.iter().all(|it| gaps(it) == [18; 3]) && still[0] != still[1], "{still:?}");
    let jumpy = searches(&mut world, &actors[..1], 30, |world| {
        world.admin(Op::move_to(target, [15.0, 1.0, (world.tick() % 7) as f32 * 2.0])).unwrap();
    });
    assert_eq!(gaps(&jumpy[0]), [6; 4]);
}

#[test]
fn an_unreachable_goal_causes_no_storm_and_blocked_does_not_carry_over() {
    let mut world = level(&[FLOOR, [10.0, 1.0, -2.0, 14.0, 5.0, 2.0]]);
    let target = walker(&mut world, [12.0, 5.0, 0.0]);
    let id = crawlers(&mut world, 1, target)[0];
    assert_eq!(searches(&mut world, &[id], 300, |_| {})[0].len(), 4);
    assert!(progress(&world, id).is_blocked);
    world.admin(Course::to(Vec3::new(-10.0, 1.0, 0.0)).op(id)).unwrap();
    assert!(!progress(&world, id).is_blocked);
    world.run(90);
    assert!(events(&mut world).happened(Actors::ARRIVED));
}

#[test]
fn a_crowd_on_one_field_gives_the_same_digest_with_a_warm_cache_and_a_cold_one() {
    let rules = on_terrain(
        builder(),
        terrain(1.0, |x, z| if x.abs() < 2.0 && z < 10.0 { 6.0 } else { 0.0 }),
    );
    let run = || {
        let mut world = Harness::new(rules.clone());
        let target = walker(&mut world, [10.0, 0.0, 0.0]);
        for at in 0..20 {
            let id = walker(&mut world, [-10.0, 0.0, at as f32 - 10.0]);
            world.admin(Course::to(target).by(Way::Flow).within(4.0).op(id)).unwrap();
        }
        world.run(450);
        let strays = world
            .root()
            .children()
            .filter(|it| pos(&world, it.id()).distance(Vec3::X * 10.0) > 7.0);
        assert_eq!(strays.count(), 0);
        assert_eq!(world.records("actors", "route/").count(), 0);
        world.digest()
    };
    assert_eq!(run(), run());
}
