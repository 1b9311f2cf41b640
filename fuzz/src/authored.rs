//! Files that people write or export: world folders, levels, heightmaps and Atlas dumps.

use std::fs;
use std::path::{Component, Path};

use demesne_domains::{Aabb, Input, Op, World};
use demesne_import::{atlas, map};
use demesne_level::{Bake, Cut, Levels, Scenery};
use demesne_server::folder::{self, LoadedWorld, Source};
use tempfile::TempDir;

use crate::scenes::{carry_on, kits};
use crate::{join, pick, picking, split};

const LEVEL_WORLD: &[u8] = b"rulesets = ['level', 'mechanisms', 'actors', 'health']";
const LEVEL: &str = include_str!("../seeds/level.toml");
const PACKED_MARKS: [&[u8]; 2] = [b"DMSNLEVL\x01\0\0\0", b"DMSNBAKE\x01\0\0\0"];
const IMAGES: [&str; 4] = ["a.png", "a.r16", "a.r8", "a.raw"];

/// Each part is a path, a line break, and that file.
pub(crate) fn folder(bytes: &[u8]) -> bool {
    let files = split(bytes).into_iter().filter_map(|part| {
        let (path, contents) = part.split_at(part.iter().position(|&it| it == b'\n')?);
        Some((str::from_utf8(path).ok()?, &contents[1..]))
    });
    load(files).map(|it| seed(&it)).is_some()
}

pub(crate) fn folder_seeds() -> Vec<Vec<u8>> {
    let worlds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../world-server/worlds");
    let bundled = |world: &str, path: &str| {
        format!("{path}\n{}", fs::read_to_string(worlds.join(world).join(path)).unwrap())
    };
    let own = |text: &str| text.replace("\r\n", "\n").into_bytes();
    let types = fs::read_dir(worlds.join("shooter/types")).unwrap();
    let types = types.map(|it| format!("types/{}", it.unwrap().file_name().display()));
    let shooter = ["world.toml", "shooter.toml"].map(str::to_owned).into_iter().chain(types);
    let shooter = shooter.map(|it| bundled("shooter", &it));
    let house = "world.toml\n[terrain]\nsize = 16\n[[entities]]\ntype = 'hut'";
    let hut = "types/a.toml\nhut = { model = 'models/house.gltf', shape = 'compound' }";
    vec![
        own(include_str!("../seeds/village.txt")),
        own(include_str!("../seeds/zones.txt")),
        join([house, hut, &bundled("demo", "models/house.gltf")]),
        join(["world.toml", "voxel.toml"].map(|it| bundled("voxel", it))),
        join(shooter.chain([format!("level.toml\n{LEVEL}")])),
    ]
}

/// A `level.toml`, a Quake map, or the inflated contents of a packed level or of a bake.
pub(crate) fn level(bytes: &[u8]) -> bool {
    let packed =
        |mark: &[u8], plain| [mark, &miniz_oxide::deflate::compress_to_vec_zlib(plain, 0)].concat();
    match pick(bytes, 4) {
        (0, text) => load([("world.toml", LEVEL_WORLD), ("level.toml", text)])
            .inspect(seed)
            .is_some_and(|it| Levels::scenery(&it.rules).map(|it| draw(it)).is_some()),
        (1, text) => {
            let folder = write([("a.map", text)]);
            map::import(&folder.path().join("a.map"), map::UNITS_PER_METRE).is_ok()
        }
        (2, plain) => {
            Scenery::from_bytes(&packed(PACKED_MARKS[0], plain)).map(|it| draw(&it)).is_ok()
        }
        (_, plain) => Bake::from_bytes(&packed(PACKED_MARKS[1], plain))
            .map(|bake| draw(&small_scenery().with_bake(bake)))
            .is_ok(),
    }
}

pub(crate) fn level_seeds() -> Vec<Vec<u8>> {
    let bake = small_scenery().bake(|_| {});
    let inflated = |packed: Vec<u8>| {
        miniz_oxide::inflate::decompress_to_vec_zlib(&packed[PACKED_MARKS[0].len()..]).unwrap()
    };
    vec![
        picking(0, LEVEL),
        picking(1, include_str!("../seeds/rooms.map")),
        picking(3, inflated(bake.to_bytes())),
        picking(2, inflated(small_scenery().with_bake(bake).to_bytes())),
    ]
}

fn small_scenery() -> Scenery {
    static LOADED: std::sync::LazyLock<demesne_level::Level> = std::sync::LazyLock::new(|| {
        let loaded = load([("world.toml", LEVEL_WORLD), ("level.toml", LEVEL.as_bytes())]);
        Levels::scenery(&loaded.expect("the seed is sound").rules).unwrap().level().clone()
    });
    Scenery::new(LOADED.clone()).unwrap()
}

/// As a client would.
fn draw(scenery: &Scenery) {
    scenery.regions();
    scenery.floors();
    let cut = Cut::from_numbers(&[0.0, 1.0, 0.0, 1.0]);
    (0..4).for_each(|key| drop(scenery.fixture_surfaces(key, cut.as_slice())));
    if let Some(light) = scenery.light() {
        light.grid.points().for_each(drop);
        light.probes.iter().flat_map(|it| it.levels()).for_each(drop);
    }
    if let Some(visibility) = scenery.visibility() {
        let [here, all] =
            [Aabb::default(), scenery.bounds()].map(|it| visibility.cells_touching(it));
        visibility.seen_from(&here, &[1]).holds(&all);
    }
}

/// The first part is more of the table `[terrain]`, and the second its image.
pub(crate) fn heightmap(bytes: &[u8]) -> bool {
    let (way, rest) = pick(bytes, 4);
    let (name, parts) = (IMAGES[usize::from(way)], split(rest));
    let world = [format!("[terrain]\nimage = '{name}'\n").as_bytes(), parts[0]].concat();
    load([("world.toml", &*world), (name, parts[parts.len() - 1])]).map(|it| seed(&it)).is_some()
}

pub(crate) fn heightmap_seeds() -> Vec<Vec<u8>> {
    use png::{BitDepth, ColorType};
    let slope = |bytes: usize| Vec::from_iter((0..bytes).map(|at| (at / 4) as u8));
    let image = |(color, depth): (ColorType, BitDepth)| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 8, 4);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.set_compression(png::Compression::NoCompression);
        if color == ColorType::Indexed {
            encoder.set_palette(slope(48));
        }
        let pixels = slope(4 * color.samples() * depth as usize);
        encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
        picking(0, join([b"height-range = [-2, 9]", &*file]))
    };
    let kinds = [
        (ColorType::Grayscale, BitDepth::One),
        (ColorType::Grayscale, BitDepth::Sixteen),
        (ColorType::Indexed, BitDepth::Four),
        (ColorType::Rgba, BitDepth::Eight),
    ];
    let raw = |way, keys: &str, bytes| picking(way, join([keys.as_bytes(), &slope(bytes)]));
    let raws = [raw(1, "cell-size = 2", 32), raw(2, "columns = 5\nrows = 3", 15), raw(3, "", 25)];
    kinds.map(image).into_iter().chain(raws).collect()
}

/// A dump, and then a rule file.
pub(crate) fn atlas(bytes: &[u8]) -> bool {
    let parts = split(bytes);
    let folder = write([("dump.xml", parts[0]), ("rules/a.xml", parts[parts.len() - 1])]);
    let [dump, rules] = ["dump.xml", "rules"].map(|it| folder.path().join(it));
    let Ok(imported) = atlas::import(&dump, &rules, None, kits) else { return false };
    load(imported.files.iter().map(|(path, text)| (path.as_str(), text.as_bytes()))).is_some()
}

pub(crate) fn atlas_seeds() -> Vec<Vec<u8>> {
    vec![join([
        include_str!("../../tests/fixtures/atlas/shore.xml"),
        include_str!("../../tests/fixtures/atlas/rules/shore.xml"),
    ])]
}

fn write<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, contents) in files {
        if Path::new(path).components().all(|it| matches!(it, Component::Normal(_))) {
            let path = folder.path().join(path);
            // Not every text names a file.
            _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, contents));
        }
    }
    folder
}

fn load<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Option<LoadedWorld> {
    let folder = write(files);
    let loaded = folder::load(&Source::parse(folder.path()).ok()?, kits());
    // Showing a mistake cuts its line out of the file.
    loaded.inspect_err(|problems| drop((problems.to_string(), problems.to_json()))).ok()
}

fn seed(loaded: &LoadedWorld) {
    let Ok(mut world) = World::new(loaded.rules.clone(), 1..100_000) else { return };
    let (root, entities) = (world.root().id(), loaded.entities.iter().take(100).cloned());
    world.apply(entities.map(|it| Input::Admin(Op::create(root, it))));
    world.apply(loaded.links.ops(&world).into_iter().map(Input::Admin));
    world.apply([Input::TakeCharacter { account: "ada".into(), name: "Ada".into() }]);
    carry_on(world);
}
