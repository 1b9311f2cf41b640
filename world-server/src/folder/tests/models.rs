use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use demesne_domains::{Aabb, Vec3};
use serde_json::{Value as Json, json};

use super::*;

const TYPES: &str = "[wall]\nmodel = 'Models\\wall.GLTF'\nshape = 'mesh'\n\
    [lump]\nextends = 'wall'\nshape = 'compound'";
const WORLD: &str = "entities = ['wall', 'lump']";

/// One flat triangle: the origin, 2 m along x, and 1 m up.
fn triangle() -> Vec<u8> {
    let corners = [0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    corners.into_iter().flat_map(f32::to_le_bytes).chain([0, 1, 2, 0]).collect()
}

/// The triangle, scaled by 3 in a node whose parent turns it a quarter about y and lifts it by 1.
fn document(uri: Option<&str>) -> Json {
    let turn = [0.0, 0.5_f64.sqrt(), 0.0, 0.5_f64.sqrt()];
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"children": [1], "rotation": turn, "translation": [0, 1, 0]},
            {"mesh": 0, "scale": [3, 3, 3]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "buffers": [{"byteLength": 40, "uri": uri}],
    })
}

fn embedded() -> Json {
    document(Some(&format!("data:application/octet-stream;base64,{}", STANDARD.encode(triangle()))))
}

fn glb() -> Vec<u8> {
    let mut json = document(None).to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let chunk =
        |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", &json), chunk(b"BIN\0", &triangle())].concat();
    [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat()
}

fn load_model(model: &[u8]) -> Result<LoadedWorld, Problems> {
    load_folder(&[
        ("world.toml", WORLD.as_bytes()),
        ("types/a.toml", TYPES.as_bytes()),
        ("models/wall.gltf", model),
        ("models/parts/my wall.bin", &triangle()),
    ])
}

/// The bounds of the mesh, and of the compound.
fn bounds(world: &LoadedWorld) -> Vec<Aabb> {
    seeded(world).root().children().map(|entity| entity.bbox().unwrap()).collect()
}

#[test]
fn a_model_is_placed_by_its_nodes_wherever_its_buffer_is() {
    let beside = document(Some("parts/my%20wall.bin")).to_string();
    for model in [embedded().to_string().into_bytes(), format!("\u{feff}{beside}").into(), glb()] {
        for Aabb { min, max } in bounds(&sound(load_model(&model))) {
            assert!(min.abs_diff_eq(Vec3::new(0.0, 1.0, -6.0), 0.02), "{min}");
            assert!(max.abs_diff_eq(Vec3::new(0.0, 4.0, 0.0), 0.02), "{max}");
        }
    }
}

#[test]
fn a_mesh_of_many_points_gets_a_hull_that_reaches_as_far_on_every_axis() {
    let on_spiral = |at: u16| {
        let (angle, y) = (f32::from(at) * 2.4, f32::from(at) / 100.0);
        [angle.cos(), y, angle.sin()]
    };
    let bytes: Vec<u8> = (0..3000).flat_map(on_spiral).flat_map(f32::to_le_bytes).collect();
    let mut model = document(Some(&format!("data:;base64,{}", STANDARD.encode(&bytes))));
    model["nodes"] = json!([{"mesh": 0}]);
    model["meshes"][0]["primitives"][0]["indices"] = Json::Null;
    model["accessors"][0]["count"] = 3000.into();
    model["bufferViews"][0]["byteLength"] = bytes.len().into();
    for Aabb { min, max } in bounds(&sound(load_model(model.to_string().as_bytes()))) {
        assert!(min.abs_diff_eq(Vec3::new(-1.0, 0.0, -1.0), 0.01), "{min}");
        assert!(max.abs_diff_eq(Vec3::new(1.0, 29.99, 1.0), 0.01), "{max}");
    }
}

#[test]
fn a_broken_model_is_one_problem_that_names_its_file_and_its_fault() {
    for (pointer, value, words) in [
        ("/buffers/0/uri", json!("parts/my wal.bin"), "did you mean \"my wall.bin\"?"),
        ("/buffers/0/uri", json!("../../outside.bin"), "outside the world's folder"),
        ("/buffers/0/uri", json!("file:///outside.bin"), "outside the world's folder"),
        ("/accessors/0/count", json!(4), "past the end"),
        ("/accessors/0/count", json!(2), "vertex is missing"),
        ("/accessors/0/count", json!(u64::MAX), "over 1000000 triangles"),
        ("/accessors/1/byteOffset", json!(u64::MAX), "past the end"),
        ("/accessors/1/count", json!(0), "no triangles"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor is missing"),
        ("/nodes/0/children", json!([0]), "inside itself"),
        ("/nodes/1/scale", json!([1e30, 1, 1]), "check its scale"),
        ("/asset", json!(3), "not glTF 2.0"),
    ] {
        let mut model = embedded();
        *model.pointer_mut(pointer).unwrap() = value;
        check(load_model(model.to_string().as_bytes()), &[("models/wall.gltf", words)]);
    }
    let mut packed = embedded();
    packed["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    check(load_model(packed.to_string().as_bytes()), &[("wall.gltf", "no compression")]);
}

#[test]
fn no_damage_to_a_glb_panics() {
    let whole = glb();
    for at in 0..whole.len() {
        assert!(load_model(&whole[..at]).is_err());
        for byte in [0, b'9'] {
            let mut damaged = whole.clone();
            damaged[at] = byte;
            drop(load_model(&damaged));
        }
    }
}

#[test]
fn a_copy_of_a_world_has_its_models_with_their_buffers_and_textures() {
    let scratch = tempfile::tempdir().unwrap();
    let (from, to) = (scratch.path().join("from"), scratch.path().join("to"));
    let mut model = document(Some("wall.bin"));
    model["images"] = json!([{"uri": "brick.png"}, {"uri": "lost.png"}]);
    std::fs::create_dir_all(from.join("models")).unwrap();
    for (path, bytes) in [
        ("world.toml", Vec::new()),
        ("models/wall.gltf", model.to_string().into()),
        ("models/wall.bin", triangle()),
        ("models/brick.png", Vec::new()),
    ] {
        std::fs::write(from.join(path), bytes).unwrap();
    }
    let made = create(&to, &Source::parse(from).unwrap(), None, &builder).unwrap();
    assert_eq!(
        made.files,
        ["models/brick.png", "models/wall.bin", "models/wall.gltf", "world.toml"]
    );
}

#[test]
#[ignore = "needs the sample files in DEMESNE_SAMPLES"]
fn models_from_real_exporters_have_the_size_that_they_declare() {
    let samples = std::path::PathBuf::from(std::env::var_os("DEMESNE_SAMPLES").unwrap());
    // From the `min` and `max` of their accessors, and the translations of their nodes.
    let sizes = [
        ("box.glb", [2.0, 2.0, 2.0]),
        ("blaster.glb", [0.88, 0.9, 1.6]),
        ("enemy-flying.glb", [1.2, 0.875, 0.759]),
    ];
    for (name, size) in sizes {
        let model = std::fs::read(samples.join("models").join(name)).unwrap();
        for bounds in bounds(&sound(load_model(&model))) {
            assert!(bounds.size().abs_diff_eq(size.into(), 0.01), "{name}: {}", bounds.size());
        }
    }
}
