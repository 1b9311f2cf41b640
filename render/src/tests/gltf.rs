use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{UVec2, Vec2, Vec3};
use serde_json::{Value, json};
use tracing::span;

use super::files::{self, Gltf};
use super::{assert_near, load};
use crate::{Bounds, MeshError, Model, ModelCache, ModelError, TextureError, limits};

const UNIT_SQUARE: Bounds = Bounds { min: Vec3::ZERO, max: Vec3::new(1.0, 1.0, 0.0) };

/// The error of a file with the value at a JSON pointer changed.
fn refusal(mut file: Gltf, pointer: &str, value: Value) -> ModelError {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    file.json.pointer_mut(parent).unwrap()[key] = value;
    Model::load(&file.glb(), |_| None).unwrap_err()
}

#[test]
fn a_buffer_may_be_a_chunk_a_data_uri_or_another_file() {
    let file = Gltf::square();
    let uri =
        format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&file.binary));
    let beside = |path: &str| (path == "parts/a b.bin").then(|| file.binary.clone());
    assert_eq!(load(&file.glb()).bounds(), UNIT_SQUARE);
    assert_eq!(load(&file.text(&uri)).bounds(), UNIT_SQUARE);
    assert_eq!(Model::load(&file.text("./parts/a%20b.bin"), beside).unwrap().bounds(), UNIT_SQUARE);
}

#[test]
fn an_image_may_be_in_a_buffer_or_in_another_file() {
    let size = |model: Model| model.0.pieces[0].material.color_texture.as_ref().unwrap().size();
    let outside = Gltf::square().textured(json!({ "uri": "skin.png" })).glb();
    assert_eq!(size(load(&Gltf::square().with_own_texture().glb())), UVec2::splat(2));
    assert_eq!(
        size(Model::load(&outside, |_| Some(files::png(3, &[9; 12]))).unwrap()),
        UVec2::new(3, 1)
    );
    assert_eq!(Model::load(&outside, |_| None), Err(ModelError::Missing("skin.png".into())));
}

#[test]
fn the_resolver_is_never_asked_for_a_path_that_leaves_the_folder() {
    for uri in ["../a.bin", "/a.bin", "a/%2e%2e/%2E%2E/b", "..\\a", "file:a.bin", "C:\\a", ""] {
        let outcome = Model::load(&Gltf::square().text(uri), |path| panic!("asked for {path}"));
        assert!(matches!(outcome, Err(ModelError::Broken(_))), "{uri}");
    }
}

#[test]
fn nodes_are_placed_by_their_parents() {
    let mut file = Gltf::square();
    let half = 0.5_f32.sqrt();
    file.json["nodes"] = json!([
        { "translation": [10, 0, 0], "rotation": [0, half, 0, half], "children": [1] },
        { "matrix": [2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1], "mesh": 0 },
    ]);
    // The child spans x from 1 to 3, which a left turn lays along -z.
    let bounds = load(&file.glb()).bounds();
    assert_near(bounds.min, Vec3::new(10.0, 0.0, -3.0));
    assert_near(bounds.max, Vec3::new(10.0, 3.0, -1.0));
}

#[test]
fn strided_normalised_and_sparse_accessors_are_read() {
    let mut file = Gltf::square();
    let corners: [i16; 16] = [-32767, 0, 0, 9, 32767, 0, 0, 9, 32767, 32767, 0, 9, 0, 0, 0, 9];
    let positions = file.accessor("VEC3", 5122, 4, bytemuck::cast_slice(&corners));
    let (index, value) = (file.view(&[3]), file.view(bytemuck::cast_slice(&[0_i16, 0, -16384])));
    file.json["bufferViews"][index - 1]["byteStride"] = 8.into();
    file.json["accessors"][positions]["normalized"] = true.into();
    file.json["accessors"][positions]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": index, "componentType": 5121 }, "values": { "bufferView": value },
    });
    file.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = positions.into();
    let bounds = load(&file.glb()).bounds();
    assert_near(bounds.min, Vec3::new(-1.0, 0.0, -0.5));
    assert_near(bounds.max, Vec3::new(1.0, 1.0, 0.0));
}

#[test]
fn every_triangle_of_a_strip_without_normals_faces_the_same_way() {
    let model = load(&Gltf::arm().glb());
    let mesh = &model.0.pieces[0].mesh;
    assert_eq!(mesh.triangles(), 6);
    assert!(mesh.0.vertices.iter().all(|vertex| vertex.normal_and_glow == [0, 0, i16::MAX, 0]));
}

#[test]
fn a_texture_transform_moves_the_coordinates() {
    let mut file = Gltf::square().with_own_texture();
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "offset": [0.5, 0], "scale": [2, 3] } });
    assert_eq!(load(&file.glb()).0.pieces[0].mesh.0.vertices[1].uv, Vec2::new(2.5, 3.0));
}

#[test]
fn a_broken_file_is_refused_with_the_reason() {
    for (pointer, value, reason) in [
        ("/nodes/3/children", json!([1]), "not a tree"),
        ("/nodes/0/mesh", json!(7), "no mesh 7"),
        ("/accessors/0/count", json!(9), "outside its buffer view"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "outside its buffer"),
        ("/bufferViews/0/byteStride", json!(0), "stride"),
        ("/skins/0/joints", json!([1]), "joint that its skin lacks"),
        ("/accessors/5/count", json!(1), "keys do not match"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "needs KHR_draco"),
        ("/meshes/0/primitives", json!([]), "no triangles"),
    ] {
        let error = refusal(Gltf::arm(), pointer, value).to_string();
        assert!(error.contains(reason), "{pointer}: {error}");
    }
    let mut file = Gltf::square();
    let indices = file.accessor("SCALAR", 5121, 3, &[0, 1, 4]);
    let error = refusal(file, "/meshes/0/primitives/0/indices", indices.into());
    assert_eq!(error, MeshError::Index(4).into());
}

#[test]
fn a_small_file_that_asks_for_too_much_is_refused_before_the_memory_is_taken() {
    let endless = json!([{ "type": "VEC3", "componentType": 5126, "count": 4_000_000_000_u64 }]);
    let wide = Gltf::square().textured(json!({ "uri": "wide.png" })).glb();
    let image = files::png(4097, &[0; 4097 * 4]);
    let memory = allocation_counter::measure(|| {
        let error = refusal(Gltf::square(), "/accessors", endless);
        assert!(matches!(error, ModelError::TooLarge { limit: limits::ELEMENTS, .. }), "{error}");
        let error = Model::load(&wide, |_| Some(image.clone())).unwrap_err();
        assert_eq!(error, TextureError::Size(UVec2::new(4097, 1)).into());
    });
    assert!(memory.bytes_max < 1 << 20, "{memory:?}");
}

#[test]
fn files_that_are_each_within_the_limit_count_together() {
    let mut file = Gltf::square();
    file.json["buffers"] = json!(vec![json!({ "byteLength": 1, "uri": "big.bin" }); 100]);
    let mut fetched = 0;
    let outcome = Model::load(&file.glb(), |_| {
        fetched += 1;
        Some(vec![0; 50 << 20])
    });
    assert!(matches!(outcome, Err(ModelError::TooLarge { limit: limits::DECODED_BYTES, .. })));
    assert_eq!(fetched, 384 / 50 + 1);
}

#[test]
fn a_hash_is_loaded_once_and_forgotten_only_when_nothing_holds_its_model() {
    let mut cache = ModelCache::default();
    let model = cache.get_or_load(b"1", "square", || Model::load(&Gltf::square().glb(), |_| None));
    assert!(!model.is_placeholder());
    cache.forget_unused();
    assert_eq!(cache.get_or_load(b"1", "square", || panic!("loaded again")), model);
    drop(model);
    cache.forget_unused();
    assert_eq!(cache.get(b"1"), None);
}

#[test]
fn models_with_equal_textures_share_one_and_it_is_counted_once() {
    let (file, mut cache) =
        (Gltf::square().textured(json!({ "uri": "a.png" })), ModelCache::default());
    let bytes = [(b"1", 9), (b"2", 9), (b"3", 8)].map(|(hash, shade)| {
        let png = files::png(2, &[shade; 16]);
        cache.insert(hash, "square", Model::load(&file.glb(), |_| Some(png.clone())));
        cache.bytes()
    });
    // Four pixels and a mipmap of one.
    let (whole, texture) = (bytes[0], 5 * 4);
    assert_eq!(bytes, [whole, 2 * whole - texture, 3 * whole - texture]);
    cache.forget_unused();
    assert_eq!(cache.bytes(), 0);
}

#[test]
fn a_missing_or_broken_model_is_a_placeholder_with_one_warning_each() {
    let (warnings, mut cache) = (Arc::new(Warnings::default()), ModelCache::default());
    tracing::subscriber::with_default(warnings.clone(), || {
        for _ in 0..3 {
            let missing = cache.get_or_load(b"1", "a", || Err(ModelError::Missing("a".into())));
            let broken = cache.get_or_load(b"2", "b", || Model::load(b"no model", |_| None));
            assert!(missing.is_placeholder() && broken.is_placeholder());
        }
    });
    assert_eq!(warnings.0.load(Ordering::Relaxed), 2);
}

#[derive(Default)]
struct Warnings(AtomicUsize);

impl tracing::Subscriber for Warnings {
    fn enabled(&self, metadata: &tracing::Metadata<'_>) -> bool {
        *metadata.level() == tracing::Level::WARN
    }
    fn event(&self, _: &tracing::Event<'_>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
