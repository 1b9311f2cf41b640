//! Small files that claim huge sizes are refused by a `world-server` that has little memory and
//! little processor time.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{command, stderr_of_failure};

const LIMITS: [&str; 2] = ["--data=200000000", "--cpu=10"];
const LEVEL: &str = "brushes = [{ box = [-1, -1, -1, 1, 0, 1] }]";

#[track_caller]
fn check(words: &str, files: &[(&str, &[u8])], cause: &str) {
    let folder = TempDir::new().unwrap();
    for (path, bytes) in files {
        assert!(bytes.len() < 1 << 20);
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut capped = Command::new("prlimit");
    capped.args(LIMITS).arg(command("world-server").get_program()).args(words.split(' '));
    // Each thread's stack counts, however many cores there are.
    capped.envs(["TOKIO_WORKER_THREADS", "RAYON_NUM_THREADS"].map(|it| (it, "2")));
    let refusal = stderr_of_failure(capped.current_dir(folder.path()));
    assert!(refusal.contains(cause), "{refusal}");
}

#[test]
#[ignore = "needs prlimit, from util-linux"]
fn world_folders_and_heightmaps() {
    for (world, cause) in [
        ("terrain.size = 4e9", "65536"),
        ("terrain = { source = 'island', size = 30000, cell-size = 0.01 }", "samples"),
        ("terrain = { samples = 'AAAA', columns = 16000, rows = 16000 }", "samples"),
        ("terrain = { image = 'a.r16', columns = 8000, rows = 8000 }", "8000"),
        ("terrain.image = 'a.png'", "8000"),
        ("scatter = [{ type = 'thing', count = 4000000000 }]", "1000000"),
    ] {
        let mut image = Vec::new();
        let mut writer = png::Encoder::new(&mut image, 8000, 8000).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
        drop(writer);
        let files = [("world.toml", world.as_bytes()), ("a.png", &image), ("a.r16", &[0; 8])];
        check("check .", &files, cause);
    }
}

#[test]
#[ignore = "needs prlimit, from util-linux"]
fn models() {
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3000000000,
                       "min": [0, 0, 0], "max": [1, 1, 1]}]}"#;
    let types = b"hut = { model = 'models/a.gltf', shape = 'mesh' }";
    let files =
        [("world.toml", &b""[..]), ("types/a.toml", types), ("models/a.gltf", model.as_bytes())];
    check("check .", &files, "a.gltf");
}

#[test]
#[ignore = "needs prlimit, from util-linux"]
fn bakes() {
    // A map of one key, whose value is a list that claims 2^32 - 1 items; and then only zeros.
    let claim = b"\x81\xa5light\xdd\xff\xff\xff\xff".to_vec();
    for plain in [claim, vec![0; 250 << 20]] {
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(&plain, 3);
        let bake = [b"DMSNBAKE\x01\0\0\0", &*packed].concat();
        // A bake that cannot be read is only a warning, so the world has a mistake too.
        let world = b"rulesets = ['level']\nmistake = 1";
        let files =
            [("world.toml", &world[..]), ("level.toml", LEVEL.as_bytes()), ("level.bake", &bake)];
        check("check .", &files, "damaged");
    }
}

#[test]
#[ignore = "needs prlimit, from util-linux"]
fn backups_and_recordings() {
    let backup = b"Demesne backup\n\0\x02\0\0\0\xff\xff\xff\xffmore";
    check("--listen 127.0.0.1:0 --restore a", &[("a", backup)], "cut short");
    let length = (1_u64 << 40) - 1;
    let sealed = length | xxhash_rust::xxh3::xxh3_64(&length.to_le_bytes()) << 40;
    let recording =
        [&b"demesne recording\n\x01\0\0\0"[..], &sealed.to_le_bytes(), &[1; 99]].concat();
    check("replay a", &[("a", &recording)], "nothing to play");
}

#[test]
#[ignore = "needs prlimit, from util-linux"]
fn dumps_and_maps() {
    let doubled = |it| format!("<!ENTITY e{} '&e{it};&e{it};'>", it + 1);
    let entities = String::from_iter((0..60).map(doubled));
    let dump = format!(
        "<!DOCTYPE a [<!ENTITY e0 'x'>{entities}]><atlas><map><string name='id'>&e60;</string></map></atlas>"
    );
    let files = [("a.xml", dump.as_bytes()), ("rules/a.xml", b"<atlas/>")];
    check("import atlas a.xml --rules rules --out out", &files, "a.xml");

    let face = "( 1e30 0 0 ) ( 0 1e30 0 ) ( 0 0 1e30 ) wall 0 0 0 1e-30 1e-30\n";
    let map = format!("{{\n\"classname\" \"worldspawn\"\n{{\n{}}}\n}}", face.repeat(10_000));
    check("import map a.map --out out", &[("a.map", map.as_bytes())], "a.map");
}
