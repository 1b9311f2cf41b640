//! The order of the step, by what it does when two things fall in one tick.

use demesne_domains::{Code, Input, Op, Value, Vec3};
use demesne_gameplay::Happenings;
use demesne_shooter::wire::{self, event::Kind, intent};

use crate::support::*;

/// A game in which a sniper will kill Ada in the next tick, unless something comes first.
fn on_the_brink() -> Game {
    let new = || {
        let mut game = Game::new();
        game.put("sniper", [10.0, 0.0, 0.0]);
        game
    };
    let (mut rehearsal, mut game) = (new(), new());
    while rehearsal.health(rehearsal.ada) > 0.0 {
        rehearsal.run(1);
    }
    game.run(rehearsal.world.tick() - 1);
    game
}

/// A step of 6.7 cm along z.
fn stride(game: &Game) -> Input {
    Input::Steer { entity: game.ada, propel: Vec3::Z, yaw: None }
}

fn press_use(game: &Game, direction: Vec3) -> Input {
    ask(game.ada, intent::Kind::Use(wire::Use { direction: Some(direction.into()) }))
}

#[test]
fn weapons_come_before_monsters() {
    let mut game = on_the_brink();
    game.step([game.shot_at([10.0, 1.0, 0.0])]);
    assert_eq!(game.health(game.ada), 100.0);
}

#[test]
fn players_move_before_overlaps_and_a_power_up_comes_before_damage() {
    for (steps, health) in [(true, 100.0), (false, 0.0)] {
        let mut game = on_the_brink();
        game.put("orb", [0.0, 0.0, 0.79]);
        game.step(steps.then(|| stride(&game)));
        assert_eq!(game.health(game.ada), health);
    }
}

#[test]
fn an_exit_comes_before_weapons_and_monsters() {
    let mut game = on_the_brink();
    game.block("exit", [-1.0, 0.0, 0.34, 1.0, 2.0, 1.0]);
    let output = game.step([stride(&game), game.shot_at([10.0, 1.0, 0.0])]);
    assert!(output.events.happened("round-over") && !output.events.happened("fired"));
    assert_eq!(game.health(game.ada), 100.0);
}

#[test]
fn a_key_that_is_picked_up_opens_its_door_in_the_same_tick_and_events_keep_the_order() {
    let mut game = on_the_brink();
    let door = game.block("door", [-1.0, 0.0, -1.4, 1.0, 3.0, -1.0]);
    _ = [("lock", Value::from("red")), ("locked", true.into())]
        .map(|(name, value)| game.set(door, name, value));
    game.put("red-key", [0.0, 0.0, 0.79]);
    game.news([]);
    game.step([game.shot_at([0.0, 1.0, 9.0]), press_use(&game, Vec3::NEG_Z), stride(&game)]);
    let [news] = game.news([game.ada]);
    assert_eq!(
        kinds(&news),
        ["PickedUp", "Used", "Shot", "Shot", "Hit", "DamageTaken", "Hurt", "Died", "Notice"]
    );
    assert!(
        news.contains(&Kind::Used(wire::Used { mechanism: door.0, outcome: "activated".into() }))
    );
}

#[test]
fn doors_move_before_players_and_before_shots() {
    let mut game = Game::new();
    let door = game.block("door", [0.31, 0.0, -1.0, 0.5, 3.0, 1.0]);
    game.set(door, "mechanism", Value::map([("speed", 600.into())]));
    let dummy = game.put("dummy", [5.0, 0.0, 0.0]);
    game.step([press_use(&game, Vec3::X)]);
    game.step([
        Input::Steer { entity: game.ada, propel: Vec3::X, yaw: None },
        game.shot_at([5.0, 1.0, 0.0]),
    ]);
    assert!(game.pos(game.ada).x > 0.06 && game.health(dummy) == 990.0);
}

#[test]
fn a_player_shoves_a_crate_that_moves_in_the_next_tick() {
    let mut game = Game::new();
    let chest = demesne_domains::NewEntity::of("thing")
        .with("mass", 10)
        .with("bbox", [-0.5, 0.0, 0.0, 0.5, 1.0, 1.0]);
    let chest = game.world.create(chest.at([0.0, 0.0, 0.32])).unwrap();
    game.run(60);
    let rest = game.pos(chest);
    game.step([stride(&game)]);
    assert_eq!(game.pos(chest), rest);
    game.run(1);
    assert!(game.pos(chest).z > rest.z);
}

#[test]
fn the_dead_neither_move_nor_fire_nor_use() {
    let mut game = on_the_brink();
    let door = game.block("door", [-1.0, 0.0, -1.4, 1.0, 3.0, -1.0]);
    game.run(1);
    let place = game.pos(game.ada);
    game.step([stride(&game), game.shot_at([10.0, 1.0, 0.0]), press_use(&game, Vec3::NEG_Z)]);
    game.run(30);
    assert_eq!(
        (game.pos(game.ada), game.arsenal().ammo("bullets"), game.pos(door)),
        (place, 20, Vec3::ZERO)
    );
    assert_eq!(
        game.world.act(game.ada, Op::use_as(door, "use")).unwrap_err().code,
        Code::Forbidden
    );
}
