use demesne_domains::{OnLeave, Value, Vec3};

use super::*;

/// A ramp 10 m square that rises from 0 at x = 0 to 10 at x = 10: the floats 0, 10, 0, 10.
const RAMP: &str = "[terrain]\nsamples = 'AAAAAAAAIEEAAAAAAAAgQQ=='\ncell-size = 10\n";

#[test]
fn an_empty_world_toml_is_endless_flat_ground_named_after_its_folder() {
    let world = sound(load_folder(&[("world.toml", b"")]));
    assert_eq!((world.name.as_str(), world.rules.settings().tick_rate), ("w", 30));
    assert_eq!(seeded(&world).root().ground(9000.0, 0.0).unwrap().height, 0.0);
}

#[test]
fn settings_and_the_kit_reach_the_rules() {
    let world = "name = 'Vale'\ntick-rate = 20\nseed = 5\nops-per-tick = 9\n[players]\n\
        type = 'elf'\non-leave = 'stay'\nkit = ['thing', { type = 'thing', slot = 'hand' }]";
    let world = sound(load_text(world, "[elf]\nextends = 'character'"));
    let settings = world.rules.settings();
    assert_eq!((settings.tick_rate, settings.seed, settings.ops_per_tick), (20, 5, 9));
    assert_eq!((world.name.as_str(), settings.players.on_leave), ("Vale", OnLeave::Stay));

    let mut world = seeded(&world);
    let ada = world.join("Ada").unwrap();
    let ada = world.entity(ada).unwrap();
    assert_eq!((ada.entity_type().name(), ada.children().len()), ("elf", 2));
    assert!(ada.equipped("hand").is_some());
}

#[test]
fn types_extend_each_other_across_files_and_add_to_built_in_ones() {
    let world = sound(load_folder(&[
        ("world.toml", format!("rulesets = ['actors']\n{RAMP}").as_bytes()),
        ("types/a.toml", b"[keg]\nextends = 'barrel'\n[keg.Label]\nText = 'Ale'"),
        ("types/b.toml", b"[barrel]\nmass = 12\n[character]\nreach = 3\n[world]\nweather = 'fog'"),
    ]));
    let prop = |type_name, name| world.rules.entity_type(type_name).unwrap().prop(name).cloned();
    assert_eq!(prop("keg", "mass"), Some(12.into()));
    assert_eq!(prop("keg", "Label"), Some(Value::Map([("Text".into(), "Ale".into())].into())));
    assert_eq!(prop("character", "reach"), Some(3.into()));
    assert_eq!(prop("character", "perceptive"), Some(true.into()));
    assert_eq!(prop("world", "weather"), Some("fog".into()));
    assert_eq!(prop("world", "rulesets"), Some(["actors"].into()));
    assert_eq!(prop("world", "terrain"), Some("ground".into()));
}

#[test]
fn an_edit_to_the_terrain_takes_effect_at_the_next_start() {
    let at = |height| sound(load_text(&format!("[terrain]\nheight = {height}"), ""));
    let mut world = seeded(&at(1));
    world.restart(at(7).rules).unwrap();
    assert_eq!(world.root().ground(0.0, 0.0).unwrap().height, 7.0);
}

#[test]
fn two_numbers_put_an_entity_on_the_ground_of_its_parent() {
    let entities = "[[entities]]\ntype = 'house'\npos = [4, 2]\nyaw = 1.5707964\n\
        contents = [{ type = 'thing', pos = [1, 1] }]\n[[entities]]\ntype = 'thing'\npos = [1, 9, 2]";
    let house = "[house]\ndomain = 'physical'\nbbox = [-2, -1, -2, 2, 3, 2]";
    let world = sound(load_text(&format!("{RAMP}{entities}"), house));
    let house = &world.entities[0];
    assert_eq!(house.pos, Some(Vec3::new(4.0, 4.0, 2.0)));
    assert!((house.orientation.unwrap() * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-6));
    assert_eq!(house.contents[0].pos, Some(Vec3::new(1.0, -1.0, 1.0)));
    assert_eq!(world.entities[1].pos, Some(Vec3::new(1.0, 9.0, 2.0)));
}

#[test]
fn flat_ground_may_be_oblong_and_anywhere() {
    let world = sound(load_text("[terrain]\nsize = [100, 30]\norigin = [5, 6]\nheight = -2", ""));
    let bounds = world.rules.terrain(GROUND).unwrap().bounds();
    assert_eq!((bounds.min, bounds.max), (Vec3::new(5.0, -2.0, 6.0), Vec3::new(105.0, -2.0, 36.0)));
}

#[test]
fn an_island_spans_its_height_range_and_has_sea_all_round() {
    let island = |seed| {
        let table = "source = 'island'\nsize = [96, 64]\ncell-size = 2\nheight-range = [-5, 20]";
        let world = sound(load_text(&format!("[terrain]\n{table}\nseed = {seed}"), ""));
        world.rules.terrain(GROUND).unwrap().clone()
    };
    for seed in [0, 1, -1, i64::MAX] {
        let terrain = island(seed);
        assert_eq!((terrain.bounds().min.y, terrain.bounds().max.y), (-5.0, 20.0));
        assert_eq!((terrain.columns(), terrain.rows()), (49, 33));
        for (column, row) in (0..49).flat_map(|column| (0..33).map(move |row| (column, row))) {
            let is_edge = [0, 48].contains(&column) || [0, 32].contains(&row);
            assert!(!is_edge || terrain.sample(column, row) == -5.0);
        }
        assert_eq!(terrain, island(seed));
    }
    assert_ne!(island(0), island(1));
}

#[test]
fn a_scatter_keeps_to_all_its_conditions_and_to_its_seed() {
    let places = |seed| -> Vec<Vec3> {
        let world = format!(
            "{RAMP}[[entities]]\ntype = 'thing'\npos = [4, 2]\n\
            [[scatter]]\ntype = 'thing'\ncount = 25\nseed = {seed}\narea = [0, 1, 50, 9]\n\
            height-range = [2, 8]\nspacing = 0.8\nclear = {{ centre = [5, 5], radius = 1.5 }}"
        );
        sound(load_text(&world, "")).entities.iter().filter_map(|entity| entity.pos).collect()
    };
    let all = places(1);
    assert_eq!(all.len(), 26);
    for (index, pos) in all.iter().enumerate().skip(1) {
        assert!((2.0..=8.0).contains(&pos.x) && (1.0..=9.0).contains(&pos.z));
        assert!((pos.y - pos.x).abs() < 1e-5);
        assert!((pos.x - 5.0).hypot(pos.z - 5.0) > 1.5);
        assert!(all[..index].iter().all(|other| (pos.x - other.x).hypot(pos.z - other.z) >= 0.8));
    }
    assert_eq!(all, places(1));
    assert_ne!(all, places(2));
}

#[test]
fn a_scatter_that_cannot_be_placed_is_told_which_condition_to_relax() {
    for (condition, words) in [
        ("max-slope = 0.7", "`max-slope`"),
        ("height-range = [11, 12]", "`height-range`"),
        ("clear = [0, 0, 10, 10]", "`clear`"),
        ("spacing = 1.2", "`spacing`"),
        ("spacing = 50", "cannot fit"),
        ("area = [20, 20, 30, 30]", "outside the world"),
    ] {
        let world = format!("{RAMP}[[scatter]]\ntype = 'thing'\ncount = 90\n{condition}");
        check(load_text(&world, ""), &[("error", words)]);
    }
    check(load_text("[[scatter]]\ntype = 'thing'\ncount = 1", ""), &[(":1:1", "[terrain]")]);
}
