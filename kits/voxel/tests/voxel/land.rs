use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use demesne_domains::{Input, NewEntity, Random, Settings, Vec3};
use demesne_voxel::{Block, Catalogue, Chunk, Declaration, Generator};

use crate::support::{Game, builder};

#[test]
fn a_chunk_holds_whatever_is_written_to_it_and_its_palette_does_not_grow_with_age() {
    let (mut random, mut plain) = (Random::new(1), [Block::AIR; Chunk::CELLS]);
    let mut chunk = Chunk::pack(&plain);
    for kinds in [2, 5, 40, 700] {
        for _ in 0..3000 {
            let (cell, block) = (random.below(4096) as usize, Block(random.below(kinds) as u16));
            plain[cell] = block;
            chunk.set(cell, block);
        }
        assert_eq!(chunk.unpack(), plain);
    }
    let mut chunk = Chunk::pack(&[Block::AIR; Chunk::CELLS]);
    (1..2000).for_each(|block| chunk.set(7, Block(block)));
    assert!(chunk.palette().len() <= 4);
}

/// Saves hold only edits, so a change to these bits needs a new version of the generator.
#[test]
fn the_classic_land_has_all_its_features_and_the_bits_that_version_1_gave() {
    let catalogue = Arc::new(Catalogue::new(Declaration::classic()));
    let (generator, mut names, mut hash, mut hollows) =
        (Generator::new(catalogue.clone(), 3), BTreeSet::new(), 0, 0);
    for at in (0..144).map(|it| [it % 12 * 7 - 40, it / 12 * 7 - 40]) {
        for (level, chunk) in generator.column(at).chunks().iter().enumerate() {
            let blocks = chunk.unpack().map(|it| catalogue.name(it));
            hollows += blocks.iter().filter(|it| level < 2 && **it == "air").count();
            hash = xxhash_rust::xxh3::xxh3_64_with_seed(blocks.concat().as_bytes(), hash);
            names.extend(chunk.palette().iter().map(|&it| catalogue.name(it)));
        }
    }
    for name in [
        "grass",
        "sand",
        "snow",
        "water",
        "log",
        "leaves",
        "poppy",
        "coal-ore",
        "diamond-ore",
        "bedrock",
    ] {
        assert!(names.contains(name), "{name}");
    }
    assert!(hollows > 1000, "{hollows}");
    assert_eq!((Generator::VERSION, hash), (1, 5_524_762_843_607_928_375));
}

#[test]
fn edits_are_kept_by_name_through_added_and_removed_types() {
    let mut game = Game::new("");
    let edits = [([-17, 9, -19], "wool"), ([3, 31, 2], "bricks"), ([3, 7, 2], "air")];
    edits.iter().for_each(|&(cell, block)| game.set(cell, block));
    let whole = game.declaration.clone();
    game.declaration = whole
        .clone()
        .extend("blocks.amber = {}\nblocks.bricks = false\nrecipes.bricks = false")
        .unwrap();
    game.restart();
    assert_eq!(edits.map(|it| game.name(it.0)), ["wool", "unknown", "air"]);
    game.declaration = whole;
    game.restart();
    assert_eq!(edits.map(|it| game.name(it.0)), edits.map(|it| it.1));
}

#[test]
fn a_save_keeps_its_seed() {
    let mut game = Game::new("generation.hills = 6");
    let heights = |game: &Game| {
        Vec::from_iter((-20..20).map(|x| game.root().ground(x as f32, 9.0).unwrap().height))
    };
    let (before, rules) =
        (heights(&game), builder(&game.declaration).with_settings(Settings::default()));
    assert_ne!(heights(&Game::under(rules.clone(), game.declaration.clone())), before);
    demesne_domains::Harness::restart(&mut game, rules.build().unwrap()).unwrap();
    game.join("Ada").unwrap();
    game.load_blocks();
    assert_eq!(heights(&game), before);
}

#[test]
fn walkers_and_bodies_wait_at_a_column_that_is_late_and_go_on_when_it_comes() {
    let mut game = Game::new("");
    let (ada, bbox) = (game.ada, [-0.4, 0.0, -0.4, 0.4, 0.8, 0.4]);
    let crate_ = game
        .create(NewEntity::of("thing").at([70.0, 12.0, 8.0]).with("bbox", bbox).with("mass", 10))
        .unwrap();
    game.input(Input::Steer { entity: ada, propel: Vec3::X, yaw: None }).unwrap();
    game.wait(20.0);
    assert!(game.pos(ada).abs_diff_eq(Vec3::new(63.6, 8.0, 0.5), 0.15), "{}", game.pos(ada));
    assert_eq!(game.pos(crate_).y, 12.0);
    game.load_blocks();
    game.wait(2.0);
    assert!(
        game.pos(ada).x > 70.0 && (game.pos(crate_).y - 8.0).abs() < 0.05,
        "{}",
        game.pos(crate_)
    );
    game.fill([69, 7, 7], [70, 7, 8], "air");
    game.wait(2.0);
    assert!((game.pos(crate_).y - 7.0).abs() < 0.05, "{}", game.pos(crate_));
}

#[test]
fn one_who_is_put_where_rock_then_arrives_comes_out_on_top_and_the_columns_behind_go() {
    let mut game = Game::new("");
    let loaded = game.grid().column_count();
    game.put([900.5, 3.0, 0.5]);
    game.wait(1.0);
    game.load_blocks();
    game.wait(1.0);
    assert!((game.pos(game.ada).y - 8.0).abs() < 0.02, "{}", game.pos(game.ada));
    assert_eq!((game.grid().column_count(), game.health(game.ada)), (loaded, 20.0));
}

#[test]
fn a_busy_world_has_the_same_digests_on_one_thread_and_on_two() {
    let digests = [1, 2].map(|threads| {
        let mut game = Game::new("generation.hills = 5");
        game.set_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
        game.set([5, 20, 5], "water");
        for at in 0..80 {
            game.spawn(
                ["zombie", "pig", "skeleton", "puffball"][at % 4],
                [(at % 10) as f32 * 2.0 - 9.0, 20.0, (at / 10) as f32 * 2.0 + 4.0],
            );
        }
        game.wait(5.0);
        game.digest()
    });
    assert_eq!(digests[0], digests[1]);
}
