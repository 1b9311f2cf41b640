use demesne_domains::Random;
use demesne_level::{Bake, Scenery, Shadow, UnpackError};

use crate::support::{baked, read, still_surfaces};

const WHOLE: &str = r##"
format = 1
brushes = [
    { box = [-4, -1, -4, 4, 0, 4], material = "stone", top = "Moss" },
    { ramp = [0, 0, 0, 2, 1, 1], rises = "-z", shadow = "off" },
    { points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, -1.1]], breakable = true },
    { planes = [[-1, 0, 0, 3], [0, -1, 0, 0], [0, 0, -1, 3], [1, 1, 1, -5]], solid = false },
]
lights = [{ pos = [0, 3, 0], color = "#fc8", falloff = "linear", direction = [0, -1, 0.5] }]
bake = { samples = 8, bounces = 1, texel-size = 0.5 }
sky = { hour = 15.5 }
heightfield = { origin = [-8, -8], cell-size = 8, heights = [[-2, -2, -3], [-2, -1, -2], [-2, -2, -2]] }
materials.stone = { color = "#888", pattern = "bricks" }
materials.moss = { texture = "textures/a \"b\".png", glow = 0.5 }

[[entities]]
kind = "door"
brushes = [{ box = [3, 0, 0, 3.2, 2, 1] }]
props = { mechanism = { travel = [0, 2.0, 0] }, "odd name" = "a\nb" }

[[entities]]
kind = "start"
pos = [0, 0, 3]
yaw = 1.5

[[entities]]
kind = "reflection-probe"
pos = [0, 1, 0]
face-size = 8
"##;

fn faults(text: &str) -> Vec<String> {
    let (level, mut faults) = read(text);
    faults.extend(level.faults(&["door", "start"]));
    faults.iter().map(ToString::to_string).collect()
}

#[test]
fn a_level_is_written_back_as_it_was_read_and_what_was_unset_stays_unset() {
    assert_eq!(faults(WHOLE), [""; 0]);
    let level = read(WHOLE).0;
    let text = level.to_toml();
    assert_eq!(read(&text), (level.clone(), vec![]));
    assert_eq!([level.brushes[0].shadow, level.brushes[1].shadow], [None, Some(Shadow::Off)]);
    assert_eq!(text.matches("shadow").count(), 1);
    assert!(!text.contains("\nfar") && !text.contains("\nnear"), "{text}");
}

#[test]
fn keys_and_words_are_read_in_any_case_and_joining() {
    let odd = WHOLE.replace("texel-size", "Texel_Size").replace("\"off\"", "\" OFF \"");
    let odd = odd.replace("brushes", "BRUSHES").replace("face-size = 8", "faceSize = 8.0");
    assert_eq!(read(&odd), read(WHOLE));
}

#[test]
fn every_fault_is_reported_once_with_its_place() {
    let found = faults(
        r#"
        brushes = [
            { box = [0, 0, 0, 1, 1, 1], shadow = "sometimes" },
            { box = [0, 0, 0, 1, -1, 1], material = "stnoe" },
            { planes = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]] },
            { points = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]] },
            { ramp = [0, 0, 0, 1, 1, 1] },
            { box = [0, 0, 0, 1, 1, 9000], colour = 1 },
        ]
        lights = [{ pos = [0, 0, 0], range = -1 }]
        materials.stone = { roughness = 2 }
        entities = [{ kind = "strat", pos = [0, 0, 0] }, { kind = "door" }, { pos = [0, 0, 0] }]
        "#,
    );
    let expected = [
        "brushes.1.shadow: expected one of on, off, double-sided, shadows-only, not the text \"sometimes\"",
        "brushes.5: this needs `rises`",
        "brushes.6.colour: there is no such key",
        "entities.3: this needs `kind`",
        "materials.stone.roughness: 2 is not from 0 to 1",
        "brushes.2.box: min y is not below max y",
        "brushes.2.material: there is no material \"stnoe\"; did you mean \"stone\"?",
        "brushes.3.planes: its planes leave it open",
        "brushes.4.points: its points all lie in one plane",
        "brushes.6.box: it reaches further than 2048 m",
        "lights.1.range: -1 is not from",
        "entities.2: an entity has either a `pos` or `brushes`",
        "entities.1.kind: the kind \"strat\" is unknown; did you mean \"start\"?",
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    found
        .iter()
        .zip(expected)
        .for_each(|(found, start)| assert!(found.starts_with(start), "{found}"));
    assert_eq!(faults("format = 2\nnew-thing = 1").len(), 1);
}

#[test]
fn a_probes_near_and_far_are_judged_with_their_defaults_filled_in() {
    let probe = |options| {
        faults(&format!("entities = [{{ kind = 'reflection-probe', pos = [0, 0, 0], {options} }}]"))
    };
    assert_eq!(probe("near = 199"), [""; 0]);
    assert_eq!(probe("near = 250, far = 300"), [""; 0]);
    assert_eq!(probe("near = 250"), ["entities.1.near: near, 250, is not below far, 200"]);
    assert_eq!(probe("far = 0.05"), ["entities.1.far: near, 0.1, is not below far, 0.05"]);
    assert_eq!(probe("face-size = 8, levels = 5"), ["entities.1.levels: 5 is not from 1 to 4"]);
}

#[test]
fn surfaces_are_batched_by_material_and_shadow_mode() {
    let brush = |x: i32, shadow| format!("{{ box = [{x}, 0, 0, {}, 1, 1] {shadow} }}", x + 1);
    let modes = [
        "",
        ", shadow = 'on'",
        ", shadow = 'off'",
        ", shadow = 'off'",
        ", shadow = 'shadows-only'",
    ];
    let brushes = Vec::from_iter((0..).step_by(2).zip(modes).map(|(x, it)| brush(x, it)));
    let scenery = Scenery::new(read(&format!("brushes = [{}]", brushes.join(","))).0).unwrap();
    let batches =
        Vec::from_iter(still_surfaces(&scenery).iter().map(|it| (it.shadow, it.indices.len() / 3)));
    assert_eq!(batches, [(Shadow::On, 24), (Shadow::Off, 24), (Shadow::ShadowsOnly, 12)]);
}

#[test]
fn a_client_gets_the_same_surfaces_and_bake_but_no_other_entities() {
    let scenery = baked(&read(WHOLE).0);
    let copy = Scenery::from_bytes(&scenery.to_bytes()).unwrap();
    assert_eq!((copy.light(), copy.visibility()), (scenery.light(), scenery.visibility()));
    assert!(copy.light().is_some() && copy.visibility().is_some());
    assert_eq!(format!("{:?}", copy.regions()), format!("{:?}", scenery.regions()));
    assert!(!copy.level().to_toml().contains("start") && !copy.level().to_toml().contains("odd"));
}

#[test]
fn a_damaged_bake_is_refused_or_else_is_safe_to_use() {
    let level = read(WHOLE).0;
    let file = Scenery::new(level.clone()).unwrap().bake(|_| {}).to_bytes();
    assert_eq!(Bake::from_bytes(b"PNG"), Err(UnpackError::Foreign));
    assert_eq!(Bake::from_bytes(&[&file[..8], &[2, 0, 0, 0]].concat()), Err(UnpackError::Newer(2)));
    assert!(matches!(Bake::from_bytes(&file[..file.len() - 9]), Err(UnpackError::Damaged(_))));

    // Damage under the checksum, in the visibility at the end, as a hostile server could send it.
    let plain = miniz_oxide::inflate::decompress_to_vec_zlib(&file[12..]).unwrap();
    let (mut random, mut accepted) = (Random::new(1), 0);
    for _ in 0..300 {
        let mut plain = plain.clone();
        let at = plain.len() - 1 - random.below(1500) as usize;
        plain[at] = random.below(128) as u8;
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(&plain, 0);
        if let Ok(bake) = Bake::from_bytes(&[&file[..12], &packed].concat()) {
            let scenery = Scenery::new(level.clone()).unwrap().with_bake(bake);
            let Some(cells) = scenery.visibility() else { continue };
            cells.seen_from(&cells.cells_touching(scenery.bounds()), &[]);
            accepted += 1;
        }
    }
    assert!((1..300).contains(&accepted), "{accepted}");
}
