//! `--record` and `replay`, through the real binaries.

use std::fs;
use std::path::Path;

use demesne_client_lib::Vec3;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{TestServer, command, eventually, stderr_of_failure, stdout_of, until};

fn replay(file: &Path, args: &[&str]) -> Value {
    let mut replay = command("world-server");
    serde_json::from_str(&stdout_of(replay.arg("replay").arg(file).arg("--json").args(args)))
        .unwrap()
}

fn refusal(file: &Path, args: &[&str]) -> String {
    stderr_of_failure(command("world-server").arg("replay").arg(file).args(args))
}

#[tokio::test]
async fn a_run_with_players_and_admins_replays_to_its_digest() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("run.rec");
    let mut server = TestServer::start(&["--record", file.to_str().unwrap(), "--threads", "2"]);
    let mut ada = server.join("Ada").await;
    let start = ada.replica().character().unwrap().pos().unwrap();
    ada.steer(Vec3::X, None).unwrap();
    until(&mut ada, |it| it.character().unwrap().pos().unwrap().distance(start) > 1.0).await;
    ada.say("for the record").await.unwrap();
    server.run(format!("create crate --pos {},{},{}", start.x, start.y + 3.0, start.z));
    ada.leave().await.unwrap();
    server.run("pause");
    let halfway = server.run("step 20");
    let end = server.run("step 20");
    assert!(server.signal("TERM").success());

    let found = replay(&file, &[]);
    let keys = ["ticks", "digest", "diverged_at", "cut", "admin_inputs"];
    assert_eq!(
        json!(keys.map(|key| &found[key])),
        json!([end["tick"], end["digest"], null, false, 1])
    );
    let part = replay(&file, &["--until", &halfway["tick"].to_string(), "--rewind", "10"]);
    assert_eq!(part["digest"], halfway["digest"]);
    assert_eq!(part["rewinds"], halfway["tick"].as_u64().unwrap() / 10);
    assert!(refusal(&file, &["--until", "999999"]).contains("has no tick 999999"));
    fs::write(&file, [fs::read(&file).unwrap(), b"more".to_vec()].concat()).unwrap();
    assert!(refusal(&file, &[]).contains("goes on after its end"));
}

#[tokio::test]
async fn a_recording_outlives_a_crash_and_the_restart_after_it() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("run.rec");
    let args = ["--world", "blank", "--paused", "--record", file.to_str().unwrap()];
    let mut server = TestServer::start(&args);
    server.run(r#"create character --props {"propel": [1, 0, 0]}"#);
    let before = server.run("step 25");
    eventually(async || replay(&file, &[])["ticks"] == 25).await;
    server.restart(&args);
    let after = server.run("step 5");
    assert!(server.signal("TERM").success());

    let first = replay(&folder.path().join("run.rec.1"), &[]);
    assert_eq!((&first["digest"], &first["cut"]), (&before["digest"], &json!(true)));
    let second = replay(&file, &[]);
    assert_eq!(json!([second["start_tick"], second["ticks"]]), json!([25, 5]));
    assert_eq!(second["digest"], after["digest"]);
}

#[test]
fn what_cannot_be_played_or_recorded_is_refused_with_its_cause() {
    let folder = TempDir::new().unwrap();
    let [file, world, moved, notes] =
        ["run.rec", "world", "moved", "notes.txt"].map(|name| folder.path().join(name));
    stdout_of(command("world-server").arg("new").arg(&world));
    let args = ["--world", world.to_str().unwrap(), "--record", file.to_str().unwrap()];
    assert!(TestServer::start(&args).signal("TERM").success());

    fs::rename(&world, &moved).unwrap();
    assert!(refusal(&file, &[]).contains("say where it is with --world"));
    let elsewhere = ["--world", moved.to_str().unwrap()];
    assert_eq!(replay(&file, &elsewhere)["diverged_at"], Value::Null);
    fs::write(moved.join("types/more.toml"), "[anvil]\nmass = 90").unwrap();
    assert!(refusal(&file, &elsewhere).contains("other rules: the type \"anvil\" was added"));

    fs::write(&notes, "mine").unwrap();
    assert!(refusal(&notes, &[]).contains("it is not a recording"));
    let mut server = command("world-server");
    server.args(["--world", "blank", "--listen", "127.0.0.1:0", "--data"]);
    server.arg(folder.path().join("data")).arg("--record").arg(&notes);
    assert!(stderr_of_failure(&mut server).contains("it exists, and is not a recording"));
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
}
