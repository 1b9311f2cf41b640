//! `world-client --headless`.

use std::fs::{self, File};
use std::io::BufReader;

use serde_json::Value;

use super::{FRUGAL, Home, turn_to_draw};
use crate::support::{TestServer, sample, stderr_of_failure, stdout_of};

const SIZE: [usize; 2] = [160, 90];

/// The frame report, and the last frame's pixels.
fn run(home: &Home, words: &str) -> (Value, Vec<[u8; 4]>) {
    let words = format!("{words} --headless --size 160x90 --screenshot shot.png --json");
    let report = serde_json::from_str(&stdout_of(&mut home.client(&words))).unwrap();
    let file = BufReader::new(File::open(home.0.path().join("shot.png")).unwrap());
    let mut bytes = vec![0; SIZE[0] * SIZE[1] * 4];
    let info = png::Decoder::new(file).read_info().unwrap().next_frame(&mut bytes).unwrap();
    assert_eq!([info.width as usize, info.height as usize], SIZE);
    (report, bytes.as_chunks().0.to_vec())
}

/// A level field in the folder `field`, seen from its origin along -z.
fn field(home: &Home, world: &str, types: &str) {
    let folder = home.0.path().join("field");
    fs::create_dir_all(folder.join("types")).unwrap();
    let terrain = "[terrain]\nsource = 'flat'\nsize = 256";
    fs::write(folder.join("world.toml"), format!("{world}\n{terrain}")).unwrap();
    fs::write(folder.join("types/all.toml"), types).unwrap();
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_walk_in_the_demo_at_120_hz_has_no_judder_and_shows_grass_under_a_sky() {
    let (_turn, home) = (turn_to_draw(), Home::new(FRUGAL));
    let (report, pixels) = run(&home, "--host demo --frames 60 --hold back --turn 0.2");
    assert!(report["judder"].as_f64().unwrap() < 0.05, "{report}");
    assert_eq!([&report["frames"], &report["still_frames"]], [60, 0]);
    for figure in ["frame_ms", "step_ms", "encode_ms", "gpu_ms", "draws"] {
        assert!(report[figure]["p99"].as_f64().unwrap() > 0.0, "{report}");
    }
    let most = |row: usize, channel: usize| {
        let leads = |it: &&[u8; 4]| it[..3].iter().all(|&other| other <= it[channel]);
        pixels[row * SIZE[0]..][..SIZE[0]].iter().filter(leads).count() > SIZE[0] / 4
    };
    assert!(most(12, 2) && most(88, 1));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_thousand_sheep_take_as_many_draws_as_one() {
    let _turn = turn_to_draw();
    let [one, thousand] = [1, 1000].map(|count| {
        let home = Home::new(FRUGAL);
        let flock =
            format!("type = 'sheep', count = {count}, area = {{ centre = [0, -35], radius = 20 }}");
        let sheep =
            "speed-ground = 1, vis-dist = 99, solid = false, bbox = [-0.2, 0, -0.2, 0.2, 0.8, 0.2]";
        field(
            &home,
            &format!("scatter = [{{ {flock} }}]"),
            &format!("sheep = {{ {sheep}, look.quadruped.coat = '#f00' }}"),
        );
        let (report, pixels) = run(&home, "--host field --frames 1");
        let red = pixels.iter().filter(|it| it[0] / 2 > it[1]).count();
        (report["draws"]["max"].as_f64().unwrap(), red)
    });
    assert!(one.0 == thousand.0 && thousand.1 > 10 * one.1.max(5), "{one:?} {thousand:?}");
}

#[test]
#[ignore = "needs a Vulkan adapter, and the sample files in DEMESNE_SAMPLES"]
fn other_peoples_models_are_fetched_with_their_textures_and_need_no_placeholder() {
    let (_turn, home) = (turn_to_draw(), Home::new(FRUGAL));
    let names = ["blaster.glb", "enemy-flying.glb", "box.glb", "axes.vox", "Textures/colormap.png"];
    let types = "
        gun.model = 'models/blaster.glb'
        drone.model = 'models/enemy-flying.glb'
        cube.model = 'models/box.glb'
        axes.model = 'models/axes.vox'";
    let things = "entities = [
        { type = 'drone', pos = [-2, 2, -4] }, { type = 'cube', pos = [2, 2, -6] }, { type = 'axes', pos = [0, 0, -20] },
    ]";
    field(&home, &format!("{things}\nplayers.kit = [{{ type = 'gun', slot = 'hand' }}]"), types);
    fs::create_dir_all(home.0.path().join("field/models/Textures")).unwrap();
    for path in names.map(|name| format!("models/{name}")) {
        fs::copy(sample(&path), home.0.path().join("field").join(path)).unwrap();
    }
    let words = "--host field --headless --frames 1 --size 160x90 --json";
    let output = home.client(words).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !stderr.contains("placeholder"), "{stderr}");
    assert_eq!(fs::read_dir(home.0.path().join("cache")).unwrap().count(), names.len());
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_refused_login_ends_the_command_with_the_servers_reason() {
    let (_turn, server) = (turn_to_draw(), TestServer::blank());
    let words = format!("--connect {} --name {} --headless --frames 1", server.url, "x".repeat(40));
    let stderr = stderr_of_failure(&mut Home::new(FRUGAL).client(&words));
    assert!(
        stderr.contains(&format!("cannot join {}", server.url)) && stderr.contains("32"),
        "{stderr}"
    );
}
