use demesne_domains::{Code, EntityId, NewEntity, Op, Random};
use demesne_voxel::wire::intent::Kind as Intent;
use demesne_voxel::wire::{Craft, Eat, Shift, Toss};
use demesne_voxel::{Voxel, names};

use crate::support::{Game, cell};

/// One letter for each place: planks, a stick, a log, cobble.
fn craft(pattern: &str, times: u32) -> Intent {
    let item = |letter| match letter {
        'p' => "planks",
        's' => "stick",
        'l' => "log",
        'c' => "cobble",
        _ => "",
    };
    Intent::Craft(Craft {
        grid: pattern.chars().filter(|it| *it != '/').map(|it| item(it).to_owned()).collect(),
        times,
    })
}

fn shift(item: u64, to: EntityId, slot: Option<u32>, amount: Option<u32>) -> Intent {
    Intent::Shift(Shift { item, to: to.0, slot, amount })
}

fn open_chest(game: &mut Game) -> EntityId {
    game.set([2, 8, 0], "chest");
    game.send(Intent::Operate(cell([2, 8, 0]))).unwrap();
    game.all(names::CHEST)[0]
}

#[test]
fn a_shape_matches_anywhere_and_mirrored_and_a_list_in_any_place() {
    let mut game = Game::new("");
    game.give("log", 2);
    game.send(craft(".../..l/...", 2)).unwrap();
    game.send(craft(".../..p/..p", 1)).unwrap();
    game.send(craft("pp./sp./s..", 1)).unwrap();
    assert_eq!(["log", "planks", "stick", "wood-axe"].map(|it| game.carried(it)), [0, 3, 2, 1]);
    for (intent, cause) in [
        (craft("pp./pp./...", 1), "1 more planks"),
        (craft("p.p/.../...", 1), "makes nothing"),
        (craft("p", 1), "nine places"),
        (craft("p../p../...", 65), "at most 64"),
    ] {
        assert!(game.refusal(intent).contains(cause), "{cause}");
    }
}

#[test]
fn some_recipes_need_a_bench_in_reach() {
    let mut game = Game::new("");
    game.give("cobble", 3);
    game.give("stick", 2);
    game.set([9, 8, 0], "workbench");
    assert!(game.refusal(craft("ccc/.s./.s.", 1)).contains("workbench"));
    game.set([3, 8, 0], "workbench");
    game.send(craft("ccc/.s./.s.", 1)).unwrap();
    assert_eq!(game.carried("stone-pick"), 1);
}

#[test]
fn stacks_fill_to_their_limit_and_what_has_no_room_is_dropped_and_stays_there() {
    let mut game = Game::new("player.slots = 9");
    game.give("dirt", 9 * 64 + 5);
    game.wait(1.0);
    assert_eq!((game.carried("dirt"), game.lying("dirt")), (9 * 64, 5));
    game.send(Intent::Place(cell([2, 8, 0]))).unwrap();
    game.wait(0.2);
    assert_eq!((game.carried("dirt"), game.lying("dirt")), (9 * 64, 4));
}

#[test]
fn the_selected_stack_is_in_hand_and_unlike_stacks_change_places() {
    let mut game = Game::new("");
    let ada = game.ada;
    game.give("dirt", 5);
    game.give("apple", 2);
    game.send(shift(game.slot(ada, 1).unwrap().0, ada, Some(0), None)).unwrap();
    let [first, second] = [0, 1].map(|it| game.slot(ada, it).unwrap());
    assert_eq!([(first.1, first.2), (second.1, second.2)], [("apple", 2), ("dirt", 5)]);
    assert_eq!(game.get(ada).equipped("hand"), Some(EntityId(first.0)));
    let dirt = EntityId(second.0);
    assert_eq!(
        game.act(ada, Op::wield(ada, "hand", Some(dirt))).unwrap_err().code,
        Code::Forbidden
    );
}

#[test]
fn a_chest_keeps_its_stacks_over_a_crash_shows_them_only_while_open_and_spills_them_when_broken() {
    let mut game = Game::new("");
    let (ada, chest) = (game.ada, open_chest(&mut game));
    game.give("coal", 10);
    game.send(shift(game.slot(ada, 0).unwrap().0, chest, Some(4), Some(7))).unwrap();
    game.restart();
    let (stack, item, amount) = game.slot(chest, 4).unwrap();
    assert_eq!((item, amount, game.carried("coal")), ("coal", 7, 3));
    assert!(!game.get(ada).sees(game.get(EntityId(stack))));
    assert!(game.refusal(shift(stack, ada, None, None)).contains("open chest"));

    game.fill([1, 8, -2], [1, 11, 2], "stone");
    assert_eq!(game.act(ada, Op::use_as(chest, "open")).unwrap_err().code, Code::OutOfReach);
    game.set([2, 8, 0], "air");
    assert_eq!((game.all(names::CHEST).len(), game.lying("coal")), (0, 7));
}

#[test]
fn no_run_of_shifts_and_tosses_changes_how_much_there_is() {
    let (mut game, mut random) =
        (Game::new("player.slots = 9\nblocks.chest.slots = 4"), Random::new(1));
    let (holders, stock) =
        ([game.ada, open_chest(&mut game)], [("dirt", 150), ("apple", 70), ("wood-axe", 2)]);
    stock.iter().for_each(|&(item, amount)| game.give(item, amount));
    let mut done = 0;
    for _ in 0..1500 {
        let [from, to, slot, target, amount, kind] =
            [2, 2, 9, 11, 90, 40].map(|it| random.below(it) as u32);
        let Some((item, ..)) = game.slot(holders[from as usize], slot.into()) else { continue };
        let (target, amount) =
            (Some(target).filter(|&it| it < 10), Some(amount).filter(|&it| it < 70));
        let intent = if kind == 0 {
            Intent::Toss(Toss { item, amount })
        } else {
            shift(item, holders[to as usize], target, amount)
        };
        done += u32::from(game.send(intent).is_ok());
        for (item, amount) in stock {
            assert_eq!(
                game.carried(item) + game.lying(item) + Voxel::count(game.get(holders[1]), item),
                amount as u64
            );
        }
    }
    assert!(done > 100, "{done}");
}

#[test]
fn a_stack_that_an_admin_makes_gets_a_slot_and_food_heals_only_the_hurt() {
    let mut game = Game::new("");
    let ada = game.ada;
    game.admin(Op::create(ada, NewEntity::of("item").with("item", "apple").with("amount", 2)))
        .unwrap();
    assert!(game.refusal(Intent::Eat(Eat {})).contains("not hungry"));
    game.admin(Op::set(ada, "health", 10)).unwrap();
    game.send(Intent::Eat(Eat {})).unwrap();
    assert_eq!((game.health(ada), game.carried("apple")), (14.0, 1));
}

#[test]
fn a_drop_falls_to_the_ground_and_goes_in_time() {
    let mut game = Game::new("world.drop-seconds = 3");
    game.give("dirt", 3);
    game.send(Intent::Toss(Toss { item: game.slot(game.ada, 0).unwrap().0, amount: Some(2) }))
        .unwrap();
    game.wait(2.9);
    let pos = game.pos(game.all(names::ITEM)[0]);
    assert!((pos.y - 8.0).abs() < 0.02 && pos.z < -1.0, "{pos}");
    game.wait(0.2);
    assert_eq!((game.lying("dirt"), game.carried("dirt")), (0, 1));
}
