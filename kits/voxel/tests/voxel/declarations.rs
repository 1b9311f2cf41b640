use demesne_voxel::{Declaration, Goal};

use crate::support::{Game, builder};

#[test]
fn a_derived_declaration_changes_only_what_it_names_however_it_was_saved() {
    let text = "\u{feff}[Blocks.Stone]\r\nHardness = 9\r\n[mobs]\r\nzombie = false\r\npig.goals = ' Wander '\r\n";
    let mut expected = Declaration::classic();
    expected.blocks.get_mut("stone").unwrap().hardness = 9.0;
    expected.mobs.remove("zombie");
    expected.mobs.get_mut("pig").unwrap().goals = vec![Goal::Wander];
    assert_eq!(Declaration::classic().extend(text).unwrap(), expected);
}

#[test]
fn one_block_is_enough_for_a_world() {
    let declaration =
        Declaration::default().extend("blocks.stone = {}\ngraphics.view-radius = 1").unwrap();
    let game = Game::under(builder(&declaration), declaration);
    assert_eq!(game.name(demesne_voxel::cell_at(game.pos(game.ada) - 0.4).into()), "stone");
}

#[test]
fn each_mistake_is_named_with_its_place() {
    for (text, place, cause) in [
        ("blocks.stone.hardness = -1", "blocks.stone.hardness", "from 0 to 3600"),
        ("blocks.stone.hardnes = 1", "blocks.stone.hardnes", "hardness"),
        ("blocks.stone.drops = 'coble'", "blocks.stone.drops.1", "cobble"),
        ("blocks.sand = false", "generation.shore", "no block \"sand\""),
        ("blocks.air = {}", "blocks.air", "built in"),
        ("generation.height = 100", "generation.height", "multiple of 16"),
        ("recipes.stick.shape = ['pq']", "recipes.stick.shape", "'q'"),
        ("recipes.wool = { from = 'log' }", "recipes.wool", "same pattern"),
        ("mobs.pig.gait = 'swim'", "mobs.pig.gait", "fly"),
        ("mobs.zombie.goals = 'follow'", "mobs.zombie.goals", "lure"),
        ("mobs.item = {}", "mobs.item", "built-in type"),
        ("graphics.view-radius = 99", "graphics.view-radius", "to 32"),
    ] {
        let faults = Declaration::classic().extend(text).unwrap_err();
        let found = faults
            .iter()
            .find(|it| it.at.keys.join(".") == place)
            .map(|it| format!("{} {:?}", it.message, it.help));
        assert!(found.is_some_and(|it| it.contains(cause)), "{text}: {faults:?}");
    }
}
