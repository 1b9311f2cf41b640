use demesne_domains::{EntityId, Op, Value};
use demesne_gameplay::Happenings;
use demesne_voxel::names;
use demesne_voxel::wire::intent::Kind::Attack;

use crate::support::Game;

fn gap(game: &Game, mob: EntityId) -> f32 {
    game.pos(mob).distance(game.pos(game.ada))
}

#[test]
fn a_hunter_goes_round_a_wall_and_lava_and_up_a_step_to_strike_at_its_own_pace() {
    let mut game = Game::new("blocks.lava.flow = 0");
    game.fill([6, 8, -3], [6, 9, 2], "stone");
    game.set([6, 7, 3], "lava");
    game.fill([-2, 8, -2], [2, 8, 2], "stone");
    game.put([0.5, 9.0, 0.5]);
    let zombie = game.spawn("zombie", [9.5, 8.0, 0.5]);
    for _ in 0..100 {
        if game.health(game.ada) == 20.0 {
            game.wait(0.1);
        }
    }
    assert_eq!(
        (game.health(game.ada), game.health(zombie)),
        (17.0, 20.0),
        "it is at {}",
        game.pos(zombie)
    );
    game.wait(2.3);
    assert_eq!(game.health(game.ada), 11.0);
}

#[test]
fn nobody_strikes_through_a_wall_and_what_cannot_be_reached_is_seldom_searched_for() {
    let mut game = Game::new("");
    game.fill([-1, 8, -1], [1, 10, 1], "glass");
    game.fill([0, 8, 0], [0, 9, 0], "air");
    let zombie = game.spawn("zombie", [5.5, 8.0, 0.5]);
    let mut memories = Vec::from_iter((0..600).map(|_| {
        game.step([]);
        game.record(names::RULESET, &format!("mob/{zombie}")).cloned()
    }));
    memories.dedup();
    assert!(gap(&game, zombie) < 2.5 && memories.len() <= 5, "{} searches", memories.len());
    assert_eq!(game.health(game.ada), 20.0);
    assert!(game.refusal(Attack(zombie.0)).contains("nothing in reach"));
}

#[test]
fn a_blow_does_its_weapons_damage_no_faster_than_an_arm_swings_and_a_kill_leaves_loot() {
    let mut game = Game::new("mobs.sheep.speed = 0");
    game.give("stone-sword", 1);
    let sheep = game.spawn("sheep", [3.5, 8.0, 0.5]);
    game.wait(0.1);
    game.send(Attack(sheep.0)).unwrap();
    assert_eq!(game.health(sheep), 3.0);
    assert!(game.refusal(Attack(sheep.0)).contains("too soon"));
    game.wait(0.4);
    game.take_outputs();
    game.send(Attack(sheep.0)).unwrap();
    let output = game.take_outputs().remove(0);
    assert_eq!(
        Vec::from_iter(output.events.named(names::MOB_KILLED).map(|it| (it.subject, it.by))),
        [(sheep, Some(game.ada))]
    );
    game.wait(1.0);
    assert_eq!((game.all("sheep").len(), game.lying("wool"), game.lying("meat")), (0, 1, 1));
    assert_eq!(game.records(names::RULESET, "mob/").count(), 0);
}

#[test]
fn a_pig_follows_its_lure_and_runs_when_it_is_hit() {
    let mut game = Game::new("");
    game.give("apple", 1);
    let pig = game.spawn("pig", [10.5, 8.0, 0.5]);
    game.wait(5.0);
    assert!(gap(&game, pig) < 3.0);
    game.send(Attack(pig.0)).unwrap();
    game.wait(3.0);
    assert!(gap(&game, pig) > 8.0);
}

#[test]
fn an_archer_hits_from_where_it_stands_and_leaves_no_arrow() {
    let mut game = Game::new("");
    let skeleton = game.spawn("skeleton", [10.5, 8.0, 0.5]);
    game.wait(1.0);
    assert_eq!((game.health(game.ada), game.all(names::PROJECTILE).len()), (18.0, 0));
    assert!(gap(&game, skeleton) > 9.5);
}

#[test]
fn a_hopper_blows_up_beside_a_player_and_a_flier_comes_over_a_wall() {
    let mut game =
        Game::new("mobs.bat = { gait = 'fly', size = [0.5, 0.5], goals = 'hunt', speed = 4 }");
    game.spawn("puffball", [6.5, 8.0, 0.5]);
    game.wait(4.5);
    assert!(
        game.all("puffball").is_empty()
            && game.health(game.ada) < 20.0
            && game.name([2, 7, 0]) == "air"
    );

    game.put([-10.5, 8.0, 0.5]);
    game.fill([-14, 8, -8], [-14, 11, 8], "stone");
    let bat = game.spawn("bat", [-17.5, 8.0, 0.5]);
    game.wait(6.0);
    assert!(gap(&game, bat) < 2.5, "{}", game.pos(bat));
}

#[test]
fn wild_mobs_come_only_in_their_light_up_to_their_most_and_go_when_left_behind_but_not_at_a_restart()
 {
    let mut game = Game::new(
        "mobs.zombie = { goals = [], spawn = { light = [0, 5], most = 3, every = 0.1 } }",
    );
    game.wait(3.0);
    assert_eq!(game.all("zombie").len(), 0);
    let root = game.root().id();
    game.admin(Op::set(root, "sky", Value::map([("hour", 23.into())]))).unwrap();
    game.wait(3.0);
    let zombies = game.all("zombie");
    assert!(zombies.len() == 3 && zombies.iter().all(|&it| gap(&game, it) > 8.0));
    game.restart();
    game.wait(1.0);
    assert_eq!(game.all("zombie"), zombies);
    let tame = game.spawn("zombie", [0.5, 8.0, 3.5]);
    game.put([60.0, 8.0, 0.5]);
    game.wait(0.2);
    assert_eq!(game.all("zombie"), [tame]);
}
