//! Quake maps, from text to a world that is walked.

use std::fmt::Write;

use demesne_domains::{EntityId, Harness, Op, Rules, TypeDeclaration, Value, Vec3};
use demesne_import::map::{self, Dialect, Error, Imported};
use demesne_level::{Falloff, Form, Level, LevelEntity, Levels, Pattern, Scenery};

const STANDARD: &str = "0 0 0 1 1";
const VALVE: &str = "[ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1";
const QUAKE_2: &str = "0 0 0 1 1 0 0 0";

/// As TrenchBroom writes one. `rest` is all that follows a face's points.
fn cuboid([x, y, z]: [i32; 3], [a, b, c]: [i32; 3], rest: &str) -> String {
    let faces = [
        [[x, y, z], [x, y + 1, z], [x, y, z + 1]],
        [[x, y, z], [x, y, z + 1], [x + 1, y, z]],
        [[x, y, z], [x + 1, y, z], [x, y + 1, z]],
        [[a, b, c], [a, b + 1, c], [a + 1, b, c]],
        [[a, b, c], [a + 1, b, c], [a, b, c + 1]],
        [[a, b, c], [a, b, c + 1], [a, b + 1, c]],
    ];
    let face =
        |it: [[i32; 3]; 3]| it.map(|[x, y, z]| format!("( {x} {y} {z} ) ")).concat() + rest + "\n";
    format!("{{\n{}}}\n", faces.map(face).concat())
}

fn block(min: [i32; 3], max: [i32; 3], texture: &str) -> String {
    cuboid(min, max, &format!("{texture} {STANDARD}"))
}

/// `keys` is as `angle=90;wait=2`.
fn entity(class: &str, keys: &str, brushes: &str) -> String {
    let pairs = keys.split(';').filter_map(|pair| pair.split_once('='));
    let pairs =
        pairs.fold(String::new(), |all, (key, value)| all + &format!("\"{key}\" \"{value}\"\n"));
    format!("{{\n\"classname\" \"{class}\"\n{pairs}{brushes}}}\n")
}

fn floor() -> String {
    block([-512, -512, -16], [512, 512, 0], "floor1")
}

fn try_import(bytes: impl AsRef<[u8]>, units: f64) -> Result<Imported, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    map::import(file.path(), units)
}

/// These entities, in a world of `brushes` on a floor.
fn import(brushes: &str, entities: &[String]) -> Imported {
    let text = entity("worldspawn", "", &(floor() + brushes)) + &entities.concat();
    let imported = try_import(text, 32.0).unwrap();
    let kinds = ["start", "door", "lift", "button", "trigger", "exit", "water", "gold-key"];
    assert_eq!(imported.level.faults(&kinds), []);
    imported
}

fn noted(imported: &Imported, kind: &str) -> Vec<String> {
    let notes = imported.notes.iter().filter(|note| note.kind == kind);
    notes.flat_map(|note| note.subjects.clone()).collect()
}

fn first<'a>(level: &'a Level, kind: &str) -> &'a LevelEntity {
    level.entities.iter().find(|it| it.kind == kind).unwrap()
}

/// The imported world, with a player at its start.
fn play(imported: &Imported) -> (Harness, EntityId) {
    let rules = demesne_gameplay::with_rulesets(Rules::builder());
    let rules = demesne_gameplay::mechanism_types().fold(rules, |all, it| all.with_base_type(it));
    let (mut rules, seeds) = Levels::install(rules, Scenery::new(imported.level.clone()).unwrap());
    for (name, props) in imported.files["types/quake.toml"].parse::<toml::Table>().unwrap() {
        let props = props.as_table().unwrap().iter().filter(|it| it.0 != "look");
        rules = rules.with_type(
            props.fold(TypeDeclaration::new(name), |all, it| all.with(it.0, value(it.1))),
        );
    }
    let world = TypeDeclaration::new("world").with("rulesets", ["level", "mechanisms"]);
    let mut world = Harness::new(rules.with_type(world).build().unwrap());
    seeds.into_iter().for_each(|seed| _ = world.create(seed).unwrap());
    let ada = world.join("Ada").unwrap();
    world.run(5);
    (world, ada)
}

fn value(written: &toml::Value) -> Value {
    match written {
        toml::Value::Array(items) => Value::List(items.iter().map(value).collect()),
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        number => number.as_float().or(number.as_integer().map(|it| it as f64)).unwrap().into(),
    }
}

/// Where a player is who has pushed towards +x, at a quarter of its speed, for so many steps.
fn walk((world, ada): &mut (Harness, EntityId), ticks: u64) -> Vec3 {
    world.admin(Op::set(*ada, "propel", Vec3::X / 4.0)).unwrap();
    world.run(ticks);
    world.entity(*ada).unwrap().pos().unwrap()
}

fn start() -> String {
    entity("info_player_start", "origin=0 0 24", "")
}

#[test]
fn thousands_of_brushes_give_the_same_level_in_each_dialect() {
    let levels =
        [(STANDARD, Dialect::Standard), (VALVE, Dialect::Valve220), (QUAKE_2, Dialect::Quake2)];
    let levels = levels.map(|(alignment, dialect)| {
        let mut brushes = String::new();
        for (x, y) in (0..3000).map(|at| (at % 60 * 64, at / 60 * 64)) {
            let rest = format!("e1u1/brick{} {alignment}", x % 5);
            brushes += cuboid([x, y, 0], [x + 32, y + 16, 96], &rest).strip_suffix("}\n").unwrap();
            // Every other one has a corner cut off.
            if x % 128 == 0 {
                writeln!(
                    brushes,
                    "( {x} {y} 80 ) ( {x} {} 80 ) ( {} {y} 96 ) {rest}",
                    y + 1,
                    x + 16
                )
                .unwrap();
            }
            brushes += "}\n";
        }
        let imported = try_import(entity("worldspawn", "", &brushes), 32.0).unwrap();
        assert_eq!((imported.dialect, imported.level.brushes.len()), (dialect, 3000));
        imported.level
    });
    assert!(levels[0] == levels[1] && levels[1] == levels[2]);
    assert_eq!(levels[0].brushes[61].form, Form::Box([2.0, 0.0, -2.5, 3.0, 3.0, -2.0]));
    assert_eq!(levels[0].brushes[0].form.corners().unwrap().len(), 10);
    assert_eq!(levels[0].materials["e1u1/brick0"].pattern, Some(Pattern::Bricks));
}

#[test]
fn a_file_with_the_quirks_of_real_editors_reads_like_a_clean_one() {
    let clean = entity("worldspawn", "", &floor()) + &entity("light", "origin=0 0 64", "");
    let odd = entity(
        "WorldSpawn",
        r#"wad=C:\quake\;_tb_name=the \"big\" café"#,
        &floor().replace("( ", "(").replace(" )", ")"),
    )
    .replace("floor1", "+0FLOOR1")
        + "// entity 1\n; more\n"
        + &entity("light", "Origin=  0 0.0 6.4e1 ;light=", "")
        + "\u{1a}";
    let latin = Vec::from_iter(odd.replace('\n', "\r").chars().map(|it| it as u8));
    let wide = Vec::from_iter(format!("\u{feff}{odd}").encode_utf16().flat_map(u16::to_le_bytes));
    let expected = try_import(clean, 32.0).unwrap().files;
    for bytes in [format!("\u{feff}{}", odd.replace('\n', "\r\n")).into_bytes(), latin, wide] {
        assert_eq!(try_import(bytes, 32.0).unwrap().files, expected);
    }
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_no_cut_or_change_panics() {
    let door = entity("func_door", "angle=90;speed=100;lip=8", &block([0; 3], [32; 3], "door"));
    let text = entity("worldspawn", "", &floor())
        + &door
        + &entity("light", "origin=1 2 3;light=300;wait=1;delay=2", "");
    let refusal = |text: &str, units| try_import(text, units).unwrap_err().to_string();
    assert!(
        refusal(&text.replacen("-511", "x", 1), 32.0)
            .ends_with(":4: expected a number, and found \"x\"")
    );
    assert!(refusal(&text[..40], 32.0).contains("the end of the file"));
    assert!(refusal("", 32.0).contains("no solid brush"));
    assert!(refusal(&text, f64::NAN).contains("from 4 to 256"));
    let mut sound = 0;
    for (at, _) in text.match_indices([' ', '"']).step_by(3) {
        _ = try_import(&text[..at], 32.0);
        for odd in ["9e9", "e-30", "-", " nan "] {
            let Ok(imported) = try_import([&text[..at], odd, &text[at..]].concat(), 32.0) else {
                continue;
            };
            assert_eq!(imported.level.faults(&["start", "door"]), [], "{odd} at {at}");
            sound += 1;
        }
    }
    assert!(sound > 50, "{sound}");
}

#[test]
fn what_is_not_understood_is_listed() {
    let flat = block([0; 3], [32, 32, 0], "rock");
    let patch = "{\npatchDef2\n{\nx\n( 3 3 0 0 0 )\n}\n}\n";
    let others = [
        entity("monster_ogre", "origin=0 0 24", ""),
        entity("light", "style=5;light=lots;spawnflags=1", ""),
        entity("func_train", "", &block([0; 3], [8; 3], "metal")),
    ];
    let imported = import(&(flat + patch), &others);
    let skipped = noted(&imported, "skipped-brush");
    assert!(skipped[0].starts_with("line 11: it encloses nothing"), "{skipped:?}");
    assert_eq!(skipped[1], "line 19: it is a patchDef2");
    assert_eq!(noted(&imported, "unknown-class"), ["func_train", "monster_ogre"]);
    assert_eq!(noted(&imported, "unknown-key"), ["light.spawnflags=1", "light.style"]);
    assert!(noted(&imported, "dropped")[0].ends_with("its light \"lots\" is not a number"));
    assert_eq!(imported.level.brushes.len(), 2);
}

#[test]
fn special_textures_and_quake_2s_flags_decide_what_a_brush_is() {
    // How many brushes there are, whether that is hidden, and whether there are water and a sky.
    for (texture, flags, expected) in [
        ("CLIP", "", (1, true, false, false)),
        ("sky4", "", (1, true, false, true)),
        ("e1u1/blue", "0 4 0", (1, true, false, true)),
        ("hint", "", (0, false, false, false)),
        ("e1u1/origin", "", (0, false, false, false)),
        ("*04water1", "", (0, false, true, false)),
        ("e1u1/blue", "32 8 0", (0, false, true, false)),
        ("{fence", "", (1, false, false, false)),
    ] {
        let level =
            import(&cuboid([0; 3], [64; 3], &format!("{texture} {STANDARD} {flags}")), &[]).level;
        let is_hidden =
            level.brushes.iter().any(|it| level.material(it.material.as_deref()).hidden);
        let has_water = level.entities.iter().any(|it| it.kind == "water");
        assert_eq!(
            (level.brushes.len() - 1, is_hidden, has_water, level.sky.is_some()),
            expected,
            "{texture}"
        );
    }
}

#[test]
fn lights_starts_and_the_sun_point_where_they_did() {
    let text = entity("worldspawn", "_sunlight=200;_sun_mangle=180 -45 0", &floor())
        + &entity("light", "origin=64 32 96;wait=2;_color=1 0.5 0;target=t", "")
        + &entity("info_null", "origin=64 96 96;targetname=T", "")
        + &entity("info_player_deathmatch", "origin=32 64 24;angle=180", "");
    let level = try_import(text, 16.0).unwrap().level;
    let (light, start) = (level.lights[0], first(&level, "start"));
    assert_eq!((light.pos, light.color), (Vec3::new(4.0, 6.0, -2.0), 0xff8000));
    assert_eq!((light.falloff, light.range), (Falloff::Linear, 150.0 / 16.0));
    assert_eq!(light.spot.unwrap().direction, Vec3::NEG_Z);
    assert!(start.pos.unwrap().abs_diff_eq(Vec3::new(2.0, 0.0, -4.0), 0.1));
    assert_eq!(start.yaw, Some(1.571));
    assert!(
        level.sky.unwrap().towards_sun().abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-3)
    );
}

#[test]
fn a_player_climbs_a_step_of_18_units_and_not_one_of_24() {
    let steps =
        block([64, -64, 0], [256, 64, 18], "rock") + &block([128, -64, 0], [256, 64, 42], "rock");
    let end = walk(&mut play(&import(&steps, &[start()])), 90);
    assert!(end.abs_diff_eq(Vec3::new(113.0, 18.0, 0.0) / 32.0, 0.05), "{end}");
}

#[test]
fn doors_that_touch_open_together_unless_they_need_a_key_or_a_button() {
    let leaves = |keys: &str| {
        entity("func_door", &format!("angle=90;{keys}"), &block([96, 0, 0], [104, 200, 96], "door"))
            + &entity("func_door", "angles=0 270 0", &block([96, -200, 0], [104, 0, 96], "door"))
    };
    let trigger =
        entity("trigger_once", "target=relay", &block([32, -32, 0], [48, 32, 64], "trigger"))
            + &entity("trigger_relay", "targetname=relay;target=gate", "");
    for (keys, more, passes) in [
        ("", "", true),
        ("spawnflags=8", "", false),
        ("targetname=gate", "", false),
        ("targetname=gate", &trigger, true),
    ] {
        let end = walk(&mut play(&import("", &[start(), leaves(keys), more.into()])), 90);
        assert_eq!(end.x > 4.0, passes, "{keys}: {end}");
    }
    let door = first(&import("", &[leaves("")]).level, "door").props["mechanism"].clone();
    assert_eq!(
        door.as_map().unwrap()["travel"].as_vec3(),
        Some(Vec3::NEG_Z * (200.0 - 8.0) / 32.0)
    );
}

#[test]
fn a_plat_rests_at_the_bottom_and_lifts_its_rider_to_where_it_was_drawn() {
    let plat = entity("func_plat", "", &block([32, -64, 0], [160, 64, 128], "plat"));
    let end = walk(
        &mut play(&import(&block([160, -64, 0], [192, 64, 256], "rock"), &[start(), plat])),
        70,
    );
    assert!((end.y - 4.0).abs() < 0.05, "{end}");
}

#[test]
fn a_teleporter_sends_a_player_to_its_destination() {
    let gate =
        entity("trigger_teleport", "target=far", &block([32, -32, 0], [48, 32, 64], "trigger"));
    let far = entity("info_teleport_destination", "targetname=far;origin=0 320 0", "");
    let end = walk(&mut play(&import("", &[start(), gate, far])), 30);
    assert!((end.z + 10.0).abs() < 0.05, "{end}");
}
