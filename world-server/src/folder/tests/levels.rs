use demesne_level::Levels;

use super::*;

const WORLD: &str = "rulesets = ['level', 'mechanisms']";
const LEVEL: &str = "\
brushes = [{ box = [-2, -1, -2, 2, 0, 2], material = 'stone' }]
bake = { samples = 1, bounces = 0 }
[materials.stone]
texture = 'Textures/Stone.png'
[[entities]]
kind = 'barrel'
pos = [0, 0, 0]
props = { mass = 12 }
";

fn load_level(level: &[u8], bake: Option<&[u8]>) -> Result<LoadedWorld, Problems> {
    let files = [
        ("world.toml", WORLD.as_bytes()),
        ("types/a.toml", b"[barrel]"),
        ("textures/stone.png", b"a picture"),
        ("Level.toml", level),
    ];
    load_folder(&[&files[..], bake.map(|it| ("level.bake", it)).as_slice()].concat())
}

fn bake() -> Vec<u8> {
    let world = load_level(LEVEL.as_bytes(), None).unwrap();
    Levels::scenery(&world.rules).unwrap().bake(|_| {}).to_bytes()
}

#[test]
fn a_level_seeds_its_entities_and_is_served_with_its_textures() {
    let windows = format!("\u{feff}{}", LEVEL.replace('\n', "\r\n"));
    let world = sound(load_level(windows.as_bytes(), Some(&bake())));
    let kinds = Vec::from_iter(world.entities.iter().map(|it| it.type_name.as_str()));
    assert_eq!(kinds, ["level-solid", "barrel"]);
    let path = seeded(&world).root().prop("level").unwrap().as_str().unwrap().to_owned();
    assert_eq!(Vec::from_iter(world.assets.0.keys()), ["Textures/Stone.png", &path]);
}

#[test]
fn a_missing_stale_or_damaged_bake_is_a_warning() {
    let moved = LEVEL.replace("[-2, -1", "[-3, -1");
    check(load_level(LEVEL.as_bytes(), None), &[("level.bake", "not baked")]);
    check(load_level(moved.as_bytes(), Some(&bake())), &[("level.bake", "stale")]);
    check(load_level(LEVEL.as_bytes(), Some(&bake()[..40])), &[("level.bake", "damaged")]);
}

#[test]
fn each_fault_of_a_level_is_told_once_at_its_line() {
    let faulty = |from, to| load_level(LEVEL.replace(from, to).as_bytes(), Some(&bake()));
    check(faulty("'barrel'", "'barel'"), &[("Level.toml:6:8", "did you mean \"barrel\"")]);
    check(faulty("'stone' }", "'stone', shadow = 1 }"), &[("Level.toml:1:", "double-sided")]);
    check(faulty("mass = 12", "mass = -1"), &[("Level.toml:5:", "mass")]);
    check(faulty("pos = [0, 0, 0]", "pos = [0, 0"), &[("Level.toml:", "TOML")]);
    check(faulty("Textures/Stone.png", "world.toml"), &[("Level.toml:4:", ".png")]);
}
