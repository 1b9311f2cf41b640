use demesne_render::Model;
use serde_json::json;

use super::*;

/// One triangle, with a clip for each state. Its buffer is a file of its own.
fn puppet() -> (Vec<u8>, Vec<u8>) {
    let numbers = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.5, 1.0];
    let clip = |name| {
        let channel = json!({"sampler": 0, "target": {"node": 1, "path": "translation"}});
        json!({"name": name, "samplers": [{"input": 1, "output": 0}], "channels": [channel]})
    };
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"name": "hand.right"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": (["Idle", "Walk", "Swim", "Wave"].map(clip)),
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [1, 2, 0]},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "type": "SCALAR", "count": 3, "min": [0], "max": [1]},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"byteLength": 48, "uri": "puppet.bin"}],
    });
    (file.to_string().into(), numbers.into_iter().flat_map(f32::to_le_bytes).collect())
}

fn with_puppet(world: &str, types: &str) -> Bench {
    let (gltf, bin) = puppet();
    let files: [(_, &[u8]); 4] = [
        ("types/a.toml", types.as_bytes()),
        ("models/puppet.gltf", &gltf),
        ("models/puppet.bin", &bin),
        ("models/broken.vox", b"VOX nonsense"),
    ];
    Bench::in_field(world, &files)
}

fn model_of(bench: &mut Bench, type_name: &str) -> Model {
    let id = bench.id(type_name);
    bench.until("it has a model", |it| it.play().stage.pose(id).is_some());
    bench.play().stage.pose(id).unwrap().model().clone()
}

#[test]
fn a_model_is_fetched_and_kept_by_its_hash_and_a_bad_one_gets_a_placeholder_and_a_warning() {
    let world = "entities = [{ type = 'a', pos = [1, 1] }, { type = 'b', pos = [2, 2] }, { type = 'c', pos = [3, 3] }]";
    let types = "a.model = 'Models/Puppet.gltf'\nb.model = 'models/broken.vox'\nc.model = 'models/gone.glb'";
    let mut bench = with_puppet(world, types);
    assert_eq!(model_of(&mut bench, "a").bounds().max.to_array(), [1.0, 2.0, 0.0]);
    assert!(
        model_of(&mut bench, "b").is_placeholder() && model_of(&mut bench, "c").is_placeholder()
    );
    assert!(
        bench.has_notice("broken.vox")
            && bench.has_notice("gone.glb\": the server has no such file")
    );

    // A kept file that is sound is not written again, and one that is damaged is.
    let kept = fs::read_dir(bench.shell.seat.home.cache()).unwrap().map(|it| it.unwrap().path());
    let kept = Vec::from_iter(kept);
    let (gltf, bin) = puppet();
    let [sound, damaged] =
        [&gltf, &bin].map(|bytes| kept.iter().find(|it| fs::read(it).unwrap() == *bytes).unwrap());
    let written = || fs::metadata(sound).unwrap().modified().unwrap();
    let first_written = written();
    fs::write(damaged, [0; 48]).unwrap();
    bench.shell.leave().unwrap();
    bench.host_field();
    assert_eq!(model_of(&mut bench, "a").bounds().max.y, 2.0);
    assert_eq!((written(), fs::read(damaged).unwrap()), (first_written, bin));
}

#[test]
fn the_clip_follows_what_the_server_says_of_an_entity() {
    let pool = "{ type = 'water', pos = [0, 0, -9], props.bbox = [-5, 0, -5, 5, 3, 5] }";
    let types = "character = { model = 'models/puppet.gltf', speed-ground = 3 }";
    let mut bench = with_puppet(&format!("entities = [{pool}]"), types);
    let ada = bench.id("character");
    let plays = |bench: &mut Bench, clip: &str| {
        bench.until(clip, |it| it.play().stage.pose(ada).and_then(|it| it.clip()) == Some(clip));
    };
    plays(&mut bench, "Idle");
    bench.set(ada, "action", "wave");
    plays(&mut bench, "Wave");
    bench.set(ada, "action", Value::NULL);
    plays(&mut bench, "Idle");
    bench.play().input.hold(Control::FORWARD, 1.0);
    plays(&mut bench, "Walk");
    plays(&mut bench, "Swim");
}

#[test]
fn a_look_that_cannot_be_read_is_a_warning_and_the_thing_is_still_there() {
    let mut bench = Bench::in_field("entities = [{ type = 'thing', pos = [0, -3] }]", &[]);
    let id = bench.id("thing");
    bench.set(id, "look", "red");
    bench.until("it is named", |it| it.has_notice("the look of \"thing\" is ignored"));
    assert!(bench.play().stage.place(id).is_some());
}
