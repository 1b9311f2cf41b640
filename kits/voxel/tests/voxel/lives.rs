use demesne_domains::{Input, Vec3};
use demesne_voxel::wire::intent::Kind::Select;

use crate::support::Game;

fn steer(game: &mut Game, propel: Vec3) {
    let entity = game.ada;
    game.input(Input::Steer { entity, propel, yaw: None }).unwrap();
}

#[test]
fn each_metre_of_a_fall_beyond_three_takes_one_of_health_unless_it_ends_in_water() {
    for (metres, is_wet, health) in
        [(3.0, false, 20.0), (4.0, false, 19.0), (15.0, false, 8.0), (15.0, true, 20.0)]
    {
        let mut game = Game::new("");
        if is_wet {
            game.fill([0, 5, 0], [0, 7, 0], "water");
        }
        game.put([0.5, 8.0 + metres, 0.5]);
        game.wait(2.0);
        assert_eq!(game.health(game.ada), health, "{metres} m");
    }
}

#[test]
fn a_player_jumps_onto_one_block_and_not_onto_two_and_climbs_out_of_water() {
    let mut game = Game::new("");
    game.fill([0, 5, 0], [1, 7, 0], "water");
    game.fill([4, 8, -1], [8, 8, 1], "stone");
    game.fill([7, 9, -1], [7, 10, 1], "stone");
    game.wait(2.0);
    assert!(game.pos(game.ada).y < 7.2);
    steer(&mut game, Vec3::new(1.0, 1.0, 0.0));
    game.wait(5.0);
    steer(&mut game, Vec3::ZERO);
    game.wait(1.0);
    assert!(
        game.pos(game.ada).abs_diff_eq(Vec3::new(6.7, 9.0, 0.5), 0.03),
        "{}",
        game.pos(game.ada)
    );
}

#[test]
fn a_player_under_water_loses_breath_and_then_health() {
    let mut game = Game::new("player.breath = 2");
    game.fill([0, 3, 0], [0, 5, 0], "water");
    game.put([0.5, 3.0, 0.5]);
    game.wait(2.0);
    assert_eq!(game.health(game.ada), 20.0);
    game.wait(3.0);
    assert_eq!(game.health(game.ada), 14.0);
}

#[test]
fn one_who_dies_drops_all_can_do_nothing_and_returns_whole_at_the_start_even_after_a_crash() {
    let mut game = Game::new("");
    game.give("coal", 5);
    game.put([10.5, 60.0, 0.5]);
    game.wait(2.5);
    assert_eq!((game.health(game.ada), game.carried("coal"), game.lying("coal")), (0.0, 0, 5));
    assert!(game.refusal(Select(1)).contains("the dead"));
    game.restart();
    game.wait(3.0);
    assert_eq!((game.health(game.ada), game.carried("coal"), game.lying("coal")), (20.0, 0, 5));
    assert!(game.pos(game.ada).abs_diff_eq(Vec3::new(0.5, 8.0, 0.5), 0.03));
    steer(&mut game, Vec3::Z);
    game.wait(1.0);
    assert!(game.pos(game.ada).z > 4.0);
}

#[test]
fn lava_burns_and_wounds_heal() {
    let mut game = Game::new("player.regeneration = 1\nblocks.lava.flow = 0");
    game.set([0, 8, 0], "lava");
    game.wait(1.0);
    assert_eq!(game.health(game.ada), 14.0);
    game.set([0, 8, 0], "air");
    game.wait(2.0);
    assert_eq!(game.health(game.ada), 16.0);
}

#[test]
fn the_kit_is_given_once() {
    let mut game = Game::new("player.kit = { item = 'torch', amount = 8 }");
    game.restart();
    assert_eq!(game.carried("torch"), 8);
}
