use super::*;

#[test]
fn only_models_and_sounds_are_handed_out_each_under_its_sha_256() {
    let world = sound(load_folder(&[
        ("world.toml", b""),
        ("secret.png", b""),
        ("Models/props/Cup.VOX", b"abc"),
        ("Models/notes.txt", b""),
        ("Models/.hidden.png", b""),
        ("sounds/bell.ogg", b""),
    ]));
    assert_eq!(Vec::from_iter(world.assets.0.keys()), ["Models/props/Cup.VOX", "sounds/bell.ogg"]);
    // The first example of FIPS 180.
    assert_eq!(world.assets.0["Models/props/Cup.VOX"].hash[..4], [0xba, 0x78, 0x16, 0xbf]);
}

#[test]
fn a_look_that_clients_cannot_read_is_a_warning_at_its_line() {
    let types = "[tree.Look]\nshapes = [\n{ box = 1 },\n{ ball = 2, color = 'green' },\n]";
    let world = load_text("[[entities]]\ntype = 'tree'\nprops.sky.hour = 99", types);
    assert!(world.is_ok());
    check(
        world,
        &[("a.toml:4:", "shapes.2.color: expected a colour"), ("world.toml:3:", "0 to 24")],
    );
}

#[test]
fn a_model_or_sound_that_is_missing_or_broken_stops_only_a_world_that_collides_with_it() {
    let types = "[cup]\nmodel = 'models/cop.glb'\n[world]\nsounds.bell = 'sounds/bell.ogg'";
    let load = |world: &str| {
        let (world, types) = (world.as_bytes(), types.as_bytes());
        load_folder(&[("world.toml", world), ("types/a.toml", types), ("models/cup.glb", b"?")])
    };
    assert!(load("").is_ok());
    let missing = [("a.toml:2:", "did you mean \"models/cup.glb\""), ("a.toml:4:", "bell.ogg")];
    check(load(""), &[("cup.glb", "a placeholder"), missing[0], missing[1]]);
    let solid =
        "entities = [{ type = 'cup', props = { model = 'models/cup.glb', shape = 'mesh' } }]";
    assert!(load(solid).is_err());
}
