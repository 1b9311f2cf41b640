use demesne_domains::{Input, Op, Vec3};
use demesne_shooter::Mode;
use demesne_shooter::wire::{Scoreboard, event::Kind};

use crate::support::*;

fn last_board(game: &mut Game) -> Scoreboard {
    let [news] = game.news([game.ada]);
    news.into_iter()
        .rev()
        .find_map(|it| if let Kind::Scoreboard(it) = it { Some(it) } else { None })
        .unwrap()
}

fn rows(board: &Scoreboard) -> Vec<(&str, i64, i64)> {
    board.standings.iter().map(|it| (it.name.as_str(), it.kills, it.deaths)).collect()
}

#[test]
fn players_hurt_each_other_only_in_a_deathmatch_or_with_friendly_fire() {
    for (mode, friendly_fire, health) in
        [(Mode::Coop, false, 100.0), (Mode::Coop, true, 90.0), (Mode::Deathmatch, false, 90.0)]
    {
        let mut game =
            Game::with(|it| (it.game.mode, it.game.friendly_fire) = (mode, friendly_fire));
        let bob = game.join("Bob", [5.0, 0.0, 0.0]);
        game.shoot([5.0, 1.0, 0.0]);
        assert_eq!(game.health(bob), health);
    }
}

#[test]
fn the_dead_return_far_from_their_killer_with_the_loadout_even_across_a_restart() {
    let mut game = Game::with(|it| it.game.mode = Mode::Deathmatch);
    let (ada, bob) = (game.ada, game.join("Bob", [5.0, 0.0, 0.0]));
    _ = [[6.0, 0.0, 0.0], [-30.0, 0.0, 0.0]].map(|it| game.put("spawn-point", it));
    game.shoot([0.0, 9.0, 0.0]);
    game.hurt(ada, bob, 100.0);
    game.restart();
    game.world.join("Bob").unwrap();
    game.run(179);
    assert_eq!((game.health(ada), game.arsenal().ammo("bullets")), (0.0, 19));
    game.run(1);
    assert_eq!(
        (game.health(ada), game.arsenal().ammo("bullets"), game.pos(ada).x),
        (100.0, 20, -30.0)
    );
    game.step([Input::Steer { entity: ada, propel: Vec3::X, yaw: None }]);
    game.run(30);
    assert!(game.pos(ada).x > -28.1);
    assert_eq!(rows(&last_board(&mut game)), [("Bob", 1, 0), ("Ada", 0, 1)]);
}

#[test]
fn the_kill_limit_ends_a_deathmatch_and_a_suicide_costs_a_kill() {
    let mut game = Game::with(|it| {
        (it.game.mode, it.game.kill_limit, it.game.respawn) = (Mode::Deathmatch, 1, 0.1)
    });
    let (ada, bob) = (game.ada, game.join("Bob", [5.0, 0.0, 0.0]));
    for (victim, result) in [(ada, ""), (bob, ""), (bob, "Ada wins")] {
        game.hurt(victim, ada, 100.0);
        game.run(30);
        assert_eq!(last_board(&mut game).result, result);
    }
}

#[test]
fn the_exit_ends_a_round_with_its_score_and_statistics_and_the_next_begins_afresh() {
    let mut game = Game::with(|it| it.game.intermission = 2.0);
    let (ada, vest) = (game.ada, game.put("vest", [0.0; 3]));
    let runners = [10.0, 12.0].map(|x| game.put("runner", [x, 0.0, 0.0]));
    game.put("spawn-point", [-50.0, 0.0, 0.0]);
    game.block("exit", [-1.0, 0.0, 9.0, 1.0, 2.0, 11.0]);
    game.step([game.shot_at([10.0, 1.0, 0.0])]);
    game.run(50);
    runners.into_iter().for_each(|it| game.hurt(it, ada, 45.0));
    game.shoot([0.0, 9.0, 0.0]);
    game.world.admin(Op::move_to(ada, [0.0, 0.0, 10.0])).unwrap();
    let board = last_board(&mut game);
    assert_eq!(
        (board.result.as_str(), board.standings[0].score, rows(&board)),
        ("Ada found the exit", 250, vec![("Ada", 2, 0)])
    );
    assert_eq!(
        ["kills", "shots", "hits", "pickups", "deaths"].map(|it| board.statistics[it]),
        [2, 2, 1, 1, 0]
    );

    game.run(125);
    let board = last_board(&mut game);
    assert_eq!(
        (board.result.as_str(), board.statistics["kills"], rows(&board)),
        ("", 0, vec![("Ada", 0, 0)])
    );
    assert_eq!(
        (game.state(runners[1]), game.health(runners[1]), game.pos(runners[1]).x),
        ("idle".to_owned(), 45.0, 12.0)
    );
    assert!(game.sees(ada, vest) && game.pos(ada).x == -50.0);
    assert_eq!(game.world.root().children().filter(|it| it.entity_type().is_a("clip")).count(), 0);
}

#[test]
fn bots_fight_a_deathmatch_and_it_goes_the_same_way_every_time() {
    let play = || {
        let mut game = Game::with(|it| (it.game.mode, it.game.bots) = (Mode::Deathmatch, 3));
        _ = [[20.0, 0.0, 0.0], [-20.0, 0.0, 0.0], [0.0, 0.0, 25.0], [0.0, 0.0, -60.0]]
            .map(|it| game.put("spawn-point", it));
        game.run(1200);
        let board = last_board(&mut game);
        assert_eq!(board.standings.iter().filter(|it| it.bot).count(), 3);
        assert!(
            board.standings[0].bot && board.standings.iter().map(|it| it.kills).sum::<i64>() >= 3,
            "{board:?}"
        );
        game.world.digest()
    };
    assert_eq!(play(), play());
}

#[test]
fn a_co_operating_bot_kills_monsters_and_keeps_up_with_its_player() {
    let mut game = Game::with(|it| it.game.bots = 1);
    let runner = game.put("runner", [30.0, 0.0, 0.0]);
    game.run(420);
    assert_eq!((game.state(runner), game.health(game.ada)), ("dead".to_owned(), 100.0));
    game.world.admin(Op::move_to(game.ada, [-5.0, 0.0, 9.0])).unwrap();
    game.run(480);
    let bot = game.world.having("bot").next().unwrap().id();
    assert!(game.pos(bot).distance(game.pos(game.ada)) < 4.0);
}
