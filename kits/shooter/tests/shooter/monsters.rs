use demesne_domains::{EntityId, Op};
use demesne_gameplay::{Happenings, Health};

use crate::support::*;

/// The states that it goes through in so many ticks, each with the ticks spent in it.
fn states(game: &mut Game, id: EntityId, ticks: u64) -> Vec<(String, u64)> {
    let mut all: Vec<(String, u64)> = Vec::new();
    for _ in 0..ticks {
        game.run(1);
        match all.last_mut().filter(|it| it.0 == game.state(id)) {
            Some(last) => last.1 += 1,
            None => all.push((game.state(id), 1)),
        }
    }
    all
}

fn names(states: &[(String, u64)]) -> Vec<&str> {
    states.iter().map(|it| it.0.as_str()).collect()
}

#[test]
fn a_runner_sees_waits_chases_claws_and_goes_idle_when_the_player_is_lost() {
    let mut game = Game::new();
    let (ada, runner) = (game.ada, game.put("runner", [24.5, 0.0, 0.0]));
    assert_eq!(names(&states(&mut game, runner, 60)), ["idle"]);
    game.world.admin(Op::move_to(ada, [1.0, 0.0, 0.0])).unwrap();
    let mut first = states(&mut game, runner, 282);
    first.retain(|it| it.0 != "idle");
    assert_eq!(names(&first), ["alert", "chase", "attack"]);
    // 21.6 m at 5.4 m/s, and it thinks every 6 ticks.
    assert!(first[0].1 == 30 && (240..=246).contains(&first[1].1), "{first:?}");
    let before = game.health(ada);
    game.run(300);
    assert_eq!(before - game.health(ada), 8.0 * 9.0);

    game.world.admin(Op::move_to(ada, [-8.0, 0.0, 0.0])).unwrap();
    assert!(names(&states(&mut game, runner, 120)).ends_with(&["chase", "attack"]));
    game.world.admin(Op::move_to(ada, [-100.0, 0.0, 0.0])).unwrap();
    let last = states(&mut game, runner, 200);
    assert!(
        names(&last).ends_with(&["chase", "idle"]) && last[last.len() - 2].1 == 120,
        "{last:?}"
    );
}

#[test]
fn a_wall_hides_a_player_until_a_wound_gives_her_away() {
    let mut game = Game::with(|it| it.monsters.get_mut("runner").unwrap().pain_chance = 0.0);
    game.block("thing", [4.0, 0.0, -1.0, 5.0, 3.0, 1.0]);
    let runner = game.put("runner", [8.0, 0.0, 0.0]);
    assert_eq!(names(&states(&mut game, runner, 60)), ["idle"]);
    game.hurt(runner, game.ada, 1.0);
    assert_eq!(names(&states(&mut game, runner, 240)), ["alert", "chase", "attack"]);
}

#[test]
fn difficulty_changes_a_monsters_reaction_and_its_damage() {
    for (difficulty, ticks, damage) in [("easy", 48, 4.5), ("nightmare", 12, 18.0)] {
        let mut game = Game::new();
        game.set(game.world.root().id(), "difficulty", difficulty);
        let runner = game.put("runner", [1.5, 0.0, 0.0]);
        let all = states(&mut game, runner, ticks + 12);
        assert_eq!(
            (all[all.len() - 2].clone(), game.health(game.ada)),
            (("alert".to_owned(), ticks), 100.0 - damage)
        );
    }
}

#[test]
fn a_spitter_attacks_from_its_range_stops_in_pain_and_goes_on() {
    let mut game = Game::new();
    let spitter = game.put("spitter", [18.0, 0.0, 0.0]);
    game.run(150);
    assert!(
        (game.pos(spitter).x - 14.9).abs() < 0.3 && game.health(game.ada) == 88.0,
        "{}",
        game.pos(spitter)
    );
    game.hurt(spitter, game.ada, 1.0);
    let all = states(&mut game, spitter, 60);
    assert!(names(&all) == ["hurt", "attack"] && (29..36).contains(&all[0].1), "{all:?}");
}

#[test]
fn a_tank_feels_about_one_wound_in_seven_and_none_within_its_pain_cooldown() {
    let pains = |every: u64, wounds: u32| {
        let mut game = Game::new();
        let (tank, mut ticks) = (game.put("tank", [50.0, 0.0, 0.0]), Vec::new());
        for _ in 0..wounds {
            let was_hurt = game.state(tank) == "hurt";
            game.hurt(tank, game.ada, 1.0);
            ticks.extend((!was_hurt && game.state(tank) == "hurt").then(|| game.world.tick()));
            game.run(every);
            game.world.take_outputs();
        }
        ticks
    };
    // 15 are expected, with a deviation of 3.6.
    assert!((6..=25).contains(&pains(84, 100).len()));
    let flurry = pains(1, 600);
    assert!(flurry.len() >= 5 && flurry.windows(2).all(|it| it[1] - it[0] >= 84), "{flurry:?}");
}

#[test]
fn a_monster_dies_from_any_state_drops_its_pickup_and_stays_dead_after_a_restart() {
    for (ticks, state) in [(0, "idle"), (10, "alert"), (60, "chase"), (150, "attack")] {
        let mut game = Game::new();
        let runner = game.put("runner", [10.0, 0.0, 0.0]);
        game.run(ticks);
        assert_eq!(game.state(runner), state);
        game.hurt(runner, game.ada, 45.0);
        let (place, health) = (game.pos(runner), game.health(game.ada));
        game.restart();
        assert_eq!(names(&states(&mut game, runner, 60)), ["dead"]);
        assert_eq!(
            (game.pos(runner).distance(place) < 0.01, game.health(game.ada)),
            (true, health)
        );
        assert_eq!(
            game.world.root().children().filter(|it| it.entity_type().is_a("clip")).count(),
            1
        );
    }
}

#[test]
fn monsters_shoot_past_each_other() {
    let mut game = Game::new();
    let shield = game.put("dummy", [5.0, 0.0, 0.0]);
    game.put("sniper", [10.0, 0.0, 0.0]);
    game.run(45);
    let events = Vec::from_iter(game.world.take_outputs().into_iter().flat_map(|it| it.events));
    assert_eq!((events.times_to(Health::DIED, game.ada), game.health(shield)), (1, 1000.0));
}
