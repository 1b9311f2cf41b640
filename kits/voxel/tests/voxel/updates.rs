use demesne_domains::Vec3;
use demesne_voxel::names;
use demesne_voxel::wire::intent::Kind::Operate;

use crate::support::{Game, cell};

fn is_on(game: &Game, at: [i32; 3]) -> bool {
    game.grid().traits(at.into()).unwrap().is_on
}

fn count(game: &Game, name: &str) -> usize {
    (0..40 * 40 * 16)
        .filter(|it| game.name([it % 40 - 20, it / 1600, it / 40 % 40 - 20]) == name)
        .count()
}

#[test]
fn water_spreads_seven_cells_from_where_it_lands_and_leaves_no_trace_when_its_source_goes() {
    let mut game = Game::new("");
    let records = |game: &Game| game.records(names::RULESET, "").count();
    let before = records(&game);
    game.set([10, 8, 0], "water");
    game.wait(3.0);
    // A diamond with 7 cells from its middle to each tip.
    assert_eq!(count(&game, "water"), 2 * 7 * 8 + 1);
    assert_eq!([11, 17].map(|x| game.block([x, 8, 0]).state()), [1, 7]);
    game.set([12, 7, 0], "air");
    game.wait(1.0);
    assert_eq!(game.name([12, 7, 0]), "water");
    game.set([10, 8, 0], "air");
    game.wait(8.0);
    game.set([12, 7, 0], "stone");
    game.wait(1.0);
    assert_eq!((count(&game, "water"), records(&game)), (0, before));
}

#[test]
fn a_flood_does_no_more_in_a_tick_than_its_budget_and_ends_the_same_after_a_crash() {
    let mut game = Game::new("world.updates-per-tick = 2");
    game.set([10, 8, 0], "water");
    let most = (0..60).map(|_| game.step([]).changed_blocks.len()).max();
    assert_eq!((most, count(&game, "water") < 113), (Some(2), true));
    game.restart();
    game.wait(4.0);
    assert_eq!(count(&game, "water"), 113);
}

#[test]
fn a_flood_that_is_left_behind_waits_and_goes_on_when_someone_returns() {
    let mut game = Game::new("");
    game.set([10, 8, 0], "water");
    game.wait(0.3);
    for x in [500.0, 0.5] {
        game.put([x, 8.0, 0.5]);
        game.load_blocks();
        game.wait(3.0);
    }
    assert_eq!(count(&game, "water"), 113);
}

#[test]
fn a_switch_lights_a_lamp_through_fifteen_cells_of_wire_and_over_a_step() {
    for (wires, is_lit) in [(15, true), (16, false)] {
        let mut game = Game::new("");
        game.set([1, 8, 0], "switch");
        game.fill([2, 8, 0], [1 + wires, 8, 0], "wire");
        game.set([5, 8, 0], "stone");
        game.set([5, 9, 0], "wire");
        let lamp = [2 + wires, 8, 0];
        game.set(lamp, "lamp");
        for is_lit in [is_lit, false] {
            game.send(Operate(cell([1, 8, 0]))).unwrap();
            game.wait(0.5);
            assert_eq!(is_on(&game, lamp), is_lit, "{wires} wires");
            assert_eq!(game.grid().light_at([2 + wires, 9, 0].into()).block() == 14, is_lit);
        }
    }
}

#[test]
fn an_inverter_that_feeds_itself_is_a_clock() {
    let mut game = Game::new("");
    for (at, block) in
        [([3, 8, 0], "wire"), ([4, 8, 0], "stone"), ([4, 9, 0], "wire"), ([3, 9, 0], "inverter")]
    {
        game.set(at, block);
    }
    let states = Vec::from_iter((0..240).map(|_| {
        game.step([]);
        is_on(&game, [3, 9, 0])
    }));
    assert!(states.windows(2).filter(|it| it[0] != it[1]).count() >= 10);
}

#[test]
fn both_halves_of_a_door_open_by_hand_and_by_power() {
    let mut game = Game::new("");
    game.fill([2, 8, 0], [2, 9, 0], "door");
    let halves = |game: &mut Game| {
        game.wait(0.2);
        [8, 9].map(|y| game.grid().traits([2, y, 0].into()).unwrap().is_solid())
    };
    for is_shut in [false, true] {
        game.send(Operate(cell([2, 9, 0]))).unwrap();
        assert_eq!(halves(&mut game), [is_shut; 2]);
    }
    for (block, is_shut) in [("battery", false), ("air", true)] {
        game.set([2, 8, 1], block);
        assert_eq!(halves(&mut game), [is_shut; 2]);
    }
}

#[test]
fn a_torch_falls_when_its_support_goes() {
    let mut game = Game::new("");
    game.set([6, 8, 0], "torch");
    game.set([6, 7, 0], "air");
    game.wait(0.1);
    assert_eq!((game.name([6, 8, 0]), game.lying("torch")), ("air", 1));
}

#[test]
fn a_charge_goes_off_after_its_fuse_lights_its_neighbour_and_spares_bedrock() {
    let mut game = Game::new("");
    game.set([3, 8, 0], "charge");
    game.set([5, 8, 0], "charge");
    game.set([3, 7, 0], "bedrock");
    game.send(Operate(cell([3, 8, 0]))).unwrap();
    game.put([-10.5, 8.0, 0.5]);
    game.wait(1.9);
    assert_eq!(game.name([3, 8, 0]), "charge");
    game.wait(1.0);
    let names =
        [[3, 8, 0], [5, 8, 0], [7, 7, 0], [3, 5, 0], [3, 7, 0], [3, 4, 0]].map(|it| game.name(it));
    assert_eq!(
        (names, game.health(game.ada)),
        (["air", "air", "air", "air", "bedrock", "stone"], 20.0)
    );
}

#[test]
fn a_blast_hurts_less_with_distance_and_not_behind_a_wall() {
    for (has_wall, health) in [(false, 14.0), (true, 20.0)] {
        let mut game = Game::new("");
        if has_wall {
            game.fill([1, 8, -1], [1, 10, 1], "bedrock");
        }
        // Halfway to where it ends, of 6 for each metre of the radius.
        game.command(
            names::EXPLODE,
            [("pos", Vec3::new(2.5, 8.9, 0.5).into()), ("radius", 2.into())],
        );
        assert!((game.health(game.ada) - health).abs() < 0.01);
    }
}
