use demesne_client_lib::{Replica, Value};
use serde_json::json;

use super::{Folder, MANIFEST};
use crate::support::{command, eventually, stdout_of, until};

const BARREL: &str =
    "[barrel]\nmode = 'planted'\nbbox = [-1, 0, -1, 1, 2, 1]\nwine = 1\nvis-dist = 20\n";

fn counter(step: u32) -> String {
    format!(
        "local function count(self) self:set('n', (self:get('n') or 0) + {step} * math.random(1, 1)) self:after(0.1, 'count') end
         return {{ hooks = {{ created = count }}, timers = {{ count = count }} }}"
    )
}

#[tokio::test]
async fn new_defaults_reach_the_instances_that_do_not_override_them_and_their_observers() {
    let folder = Folder::with(&[("types/a.toml", BARREL)]);
    let mut server = folder.serve(&[]);
    let plain = server.make("barrel --pos 3,0,0", json!({}));
    let own = server.make("barrel --pos -3,0,0", json!({ "wine": 7 }));
    let far = server.make("barrel --pos 40,0,0", json!({}));
    let mut ada = server.join("Ada").await;
    let wine = |replica: &Replica, id| replica.entity(id).and_then(|it| it.prop("wine").cloned());
    until(&mut ada, |it| wine(it, plain) == Some(1.into())).await;

    folder.write("types/a.toml", &BARREL.replace("wine = 1", "wine = 2"));
    let defaults = json!([{ "name": "wine", "old": 1, "new": 2, "reaches": 2 }]);
    let types =
        json!([{ "name": "barrel", "change": "changed", "instances": 3, "defaults": defaults }]);
    for (line, applied, now) in [("reload --dry-run", false, 1), ("reload", true, 2)] {
        let done = server.run(line);
        assert_eq!((&done["types"], &done["applied"]), (&types, &json!(applied)));
        assert_eq!(server.run(format!("get {plain}"))["props"]["wine"], now);
    }
    until(&mut ada, |it| wine(it, plain) == Some(2.into())).await;
    assert_eq!(
        (wine(ada.replica(), own), ada.replica().contains(far)),
        (Some(Value::from(7)), false)
    );
    assert_eq!(server.run("reload")["applied"], false);

    // These change who sees what, and where things stand.
    folder.write("types/a.toml", &BARREL.replace("vis-dist = 20", "vis-dist = 50"));
    folder.write("world.toml", &format!("{MANIFEST}height = 5"));
    server.run("reload");
    until(&mut ada, |it| {
        let is_raised = |id| it.entity(id).and_then(|it| it.pos()).is_some_and(|pos| pos.y == 5.0);
        is_raised(far) && is_raised(plain) && it.ground(0.0, 0.0).is_some_and(|it| it.height == 5.0)
    })
    .await;
    ada.say("I am still here").await.unwrap();
    let digest = server.run("pause")["digest"].clone();
    ada.leave().await.unwrap();
    let left = server.run("pause")["digest"].clone();
    server.restart(&["--paused"]);
    assert!(digest != left && server.run("status")["digest"] == left);
}

#[tokio::test]
async fn a_broken_edit_leaves_the_old_rules_running() {
    let folder = Folder::with(&[("types/a.toml", BARREL), ("scripts/count.luau", &counter(1))]);
    let server = folder.serve(&["--paused"]);
    let barrel = server.make("barrel", json!({ "script": "count" }));
    let _ada = server.join("Ada").await;
    folder.write("types/a.toml", &BARREL.replace("wine = 1", "wine = 2"));
    for (path, broken, cause) in [
        ("scripts/count.luau", "\nreturn {{", "count.luau:2:"),
        ("types/b.toml", "[cask]\nmass = 'x'", "b.toml:2:"),
        ("world.toml", "tick-rate = 60", "restart the server for that"),
    ] {
        let before = std::fs::read_to_string(folder.path(path)).unwrap_or_default();
        folder.write(path, broken);
        let refusal = server.refusal(&["reload"]);
        assert!(refusal.contains(cause), "{refusal}");
        folder.write(path, &before);
    }
    server.run("step 3");
    let props = server.run(format!("get {barrel}"))["props"].clone();
    assert_eq!([&props["wine"], &props["n"]], [1, 2]);
}

#[tokio::test]
async fn watch_reloads_by_itself_and_a_recording_replays_across_reloads() {
    let folder = Folder::with(&[("types/a.toml", BARREL), ("scripts/count.luau", &counter(1))]);
    let recording = folder.path("run.rec");
    let mut server = folder.serve(&["--paused", "--watch", "--record", &recording]);
    let barrel = server.make("barrel --pos 3,0,0", json!({ "script": "count" }));
    let ada = server.join("Ada").await;
    server.run("step 6");
    folder.write("scripts/count.luau", &counter(100));
    eventually(async || server.run("audit --who=--watch").as_array().unwrap().len() == 1).await;
    server.run("step 6");
    assert_eq!(server.run(format!("get {barrel}"))["props"]["n"], 203);

    folder.write("types/a.toml", &BARREL.replace("[barrel]", "[cask]"));
    server.run("rename type barrel cask");
    server.run("step 10");
    drop(ada);
    assert!(server.signal("TERM").success());
    drop(std::fs::remove_dir_all(folder.path("scripts")));
    let replayed =
        stdout_of(command("world-server").args(["replay", &recording, "--json", "--rewind", "5"]));
    let replayed: serde_json::Value = serde_json::from_str(&replayed).unwrap();
    assert_eq!((&replayed["ticks"], &replayed["diverged_at"]), (&json!(22), &json!(null)));
}

#[tokio::test]
async fn types_and_properties_are_renamed_with_their_instances() {
    let folder = Folder::with(&[("types/a.toml", BARREL)]);
    let mut server = folder.serve(&["--paused"]);
    let barrel = server.make("barrel --pos 3,0,0", json!({ "wine": 7 }));
    let other = server.make("thing", json!({ "wine": 3, "ale": 4 }));
    let mut ada = server.join("Ada").await;
    until(&mut ada, |it| it.contains(barrel)).await;
    assert!(server.refusal(&["rename", "type", "barrel", "cask"]).contains("first rename it"));

    folder.write("types/a.toml", &BARREL.replace("[barrel]", "[cask]"));
    assert_eq!(server.run("reload --dry-run")["made_inert"], 1);
    assert!(
        server.refusal(&["rename", "type", "barel", "cask"]).contains("did you mean \"barrel\"")
    );
    for (line, now) in
        [("rename type Barrel cask --dry-run", "barrel"), ("rename type barrel cask", "cask")]
    {
        assert_eq!(server.run(line)["migrated"], 1);
        assert_eq!(server.run(format!("get {barrel}"))["type"], now);
    }
    until(&mut ada, |it| it.entity(barrel).is_some_and(|it| it.type_name() == "cask")).await;

    let refusal = server.refusal(&["rename", "property", "wine", "ale"]);
    assert!(refusal.contains(&format!("entity {other}: it has both")), "{refusal}");
    assert!(
        server
            .refusal(&["rename", "property", "wine", "solid", "--type", "cask"])
            .contains("true or false")
    );
    folder.write("types/a.toml", &BARREL.replace("[barrel]", "[cask]").replace("wine", "ale"));
    assert_eq!(server.run("rename property wine ale --type cask")["migrated"], 1);
    until(&mut ada, |it| it.entity(barrel).is_some_and(|it| it.prop("ale") == Some(&7.into())))
        .await;
    assert_eq!(ada.replica().entity(barrel).unwrap().prop("wine"), None);

    server.restart(&["--paused"]);
    let [cask, other] = [barrel, other].map(|id| server.run(format!("get {id}")));
    assert_eq!(
        (&cask["type"], &cask["props"]["ale"], &other["props"]["wine"]),
        (&json!("cask"), &json!(7), &json!(3))
    );
}
