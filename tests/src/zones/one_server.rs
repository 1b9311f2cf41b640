//! All zones in one process, on SQLite.

use std::cell::Cell;
use std::fs;

use demesne_client_lib::admin::{Filter, NewEntity};
use demesne_client_lib::{Replica, Vec3};
use serde_json::Value;
use tempfile::TempDir;

use super::{ZONES, cross, folder_of, next_message, ring, zone_of};
use crate::support::{TestServer, command, stderr_of_failure, stdout_of, until};

#[tokio::test]
async fn a_player_carries_a_relic_through_the_three_bundled_realms_and_each_replays_alone() {
    let records = TempDir::new().unwrap();
    let mut server = TestServer::start(&[
        "--world",
        "realms",
        "--record",
        records.path().join("run.rec").to_str().unwrap(),
    ]);
    let mut ada = server.join("Ada").await;
    let relic = ada.replica().entities().find(|it| it.is_a("relic")).unwrap().id();
    server.run(format!("move {} --pos -90,0,102", ada.id()));
    ada.pick_up(relic).await.unwrap();
    for zone in ["dungeon", "blocks", "island"] {
        let towards_gate = |replica: &Replica| {
            let gate = replica
                .entities()
                .find(|it| it.is_a(&format!("gate-to-{zone}")))
                .and_then(|it| it.pos());
            let way =
                gate.zip(replica.character().and_then(|it| it.pos())).map(|(gate, own)| gate - own);
            way.unwrap_or_default()
                .with_y(0.0)
                .normalize_or_zero()
                .with_y(f32::from(zone == "island"))
        };
        cross(&mut ada, towards_gate).await;
        let id = ada.id();
        until(&mut ada, |it| it.entity(relic).is_some_and(|it| it.parent() == Some(id))).await;
        assert_eq!(zone_of(ada.replica()), zone);
    }
    ada.put_down(relic, None).await.unwrap();
    ada.leave().await.unwrap();
    assert_eq!(server.run("find --type relic").as_array().unwrap().len(), 1);

    let ends = ["island", "dungeon", "blocks"]
        .map(|zone| (zone, server.run(format!("pause --zone {zone}"))));
    assert!(server.signal("TERM").success());
    for (zone, end) in ends {
        let record = records.path().join(format!("run.{zone}.rec"));
        let replay: Value = serde_json::from_str(&stdout_of(
            command("world-server").args(["replay", "--json"]).arg(record),
        ))
        .unwrap();
        assert_eq!(
            (&replay["digest"], &replay["diverged_at"]),
            (&end["digest"], &Value::Null),
            "{zone}"
        );
    }
}

#[tokio::test]
async fn a_player_walks_over_an_edge_and_back_and_is_there_after_a_kill() {
    let world = folder_of(&[
        ("world.toml", "[zones.west]\nworld = 'west'\n[zones.east]\nworld = 'east'"),
        ("west/world.toml", "players.kit = ['pebble']"),
        ("west/types/world.toml", "world = { bbox = [-3, 0, -9, 3, 9, 9], edges.'+x' = 'east' }"),
        ("east/world.toml", ""),
        ("east/types/world.toml", "world = { bbox = [20, 0, -4, 90, 9, 14], edges.-x = 'west' }"),
        ("types/all.toml", "pebble = { portable = true }"),
    ]);
    let mut server = TestServer::start(&["--world", world.path().to_str().unwrap()]);
    let mut ada = server.join("Ada").await;
    server.run(format!("move {} --pos 0,0,2", ada.id()));
    let place = |server: &TestServer, id| {
        let pos = &server.run(format!("get {id}"))["pos"];
        [0, 2].map(|axis| pos[axis].as_f64().unwrap())
    };
    // She is 11 m along the edge from its corner, on both sides of it.
    for (heading, zone, x, z) in [
        (Vec3::X, "east", 20.0..90.0, 7.0),
        (Vec3::NEG_X, "west", -3.0..3.0, 2.0),
        (Vec3::X, "east", 20.0..90.0, 7.0),
    ] {
        cross(&mut ada, |_| heading).await;
        ada.steer(Vec3::ZERO, None).unwrap();
        let pos = place(&server, ada.id());
        assert!(zone_of(ada.replica()) == zone && x.contains(&pos[0]) && pos[1] == z, "{pos:?}");
    }
    server.restart(&[]);
    let pebbles = server.run("find --type pebble");
    assert_eq!(pebbles, server.run("find --type pebble --zone east"));
    assert_eq!(pebbles.as_array().unwrap().len(), 1);
    assert_eq!(pebbles[0]["parent"], ada.id().to_string());
}

#[tokio::test]
async fn chat_reaches_every_zone_in_order_and_mail_waits_for_one_who_is_away() {
    let world = ring();
    let mut server = TestServer::start(&["--world", world.path().to_str().unwrap()]);
    let (mut ada, mut bo) = (server.join("Ada").await, server.join("Bo").await);
    cross(&mut bo, |_| Vec3::NEG_Z).await;
    for number in 0..5 {
        ada.say(&format!("/all {number}")).await.unwrap();
    }
    for number in 0..5 {
        assert_eq!(next_message(&mut bo).await, format!("Ada, to all: {number}"));
    }
    bo.leave().await.unwrap();
    ada.say("/mail bo: Come back").await.unwrap();
    server.restart(&[]);
    let mut bo = server.join("Bo").await;
    assert_eq!(
        (next_message(&mut bo).await.as_str(), zone_of(bo.replica())),
        ("Mail from Ada: Come back", "east")
    );
}

#[tokio::test]
async fn an_admin_finds_an_entity_in_any_zone_and_a_backup_holds_them_all() {
    let world = ring();
    let (path, backup) = (world.path().to_str().unwrap(), TempDir::new().unwrap());
    let server = TestServer::start(&["--world", path]);
    let mut ada = server.join("Ada").await;
    let rock = server.create(&["thing", "--zone", "East"]);
    server.run(format!("travel {} south --pos 4,0,4", ada.id()));
    until(&mut ada, |it| zone_of(it) == "south").await;
    server.run(format!(r#"set {rock} {{"name": "rock"}}"#));
    assert_eq!(server.run("players")[0]["zone"], "south");
    assert_eq!(server.run("announce Hello")["players"], 1);
    assert_eq!(
        Vec::from_iter(server.run("zones").as_array().unwrap().iter().map(|it| it["zone"].clone())),
        ZONES
    );
    assert_eq!(server.run("zones")[0]["server"], server.url);
    assert_eq!(server.run("servers")[0]["zones"], serde_json::json!(ZONES));
    assert!(server.refusal(&["status", "--zone", "suoth"]).contains("south"));
    assert!(server.refusal(&["get", &rock, "--zone", "north"]).contains("no entity"));
    assert!(server.refusal(&["drain"]).contains("no other server"));

    for name in ["all.backup", "all.jsonl"] {
        let file = backup.path().join(name);
        server.json(&["backup", file.to_str().unwrap()]);
        let restored = TestServer::start(&["--world", path, "--restore", file.to_str().unwrap()]);
        assert_eq!(restored.run(format!("get {rock}"))["props"]["name"], "rock");
        let again = restored.join("Ada").await;
        assert_eq!((again.id(), zone_of(again.replica())), (ada.id(), "south"));
    }
}

#[tokio::test]
async fn a_traveller_and_its_load_are_in_exactly_one_zone_at_every_moment() {
    let world = ring();
    let server = TestServer::start(&["--world", world.path().to_str().unwrap()]);
    let admin = server.admin().await;
    let chest = admin.create(NewEntity::of("container")).await.unwrap().id;
    let pebble = admin.create(NewEntity::of("pebble").inside(chest)).await.unwrap().id;
    // Against the order in which zones are searched, and then with it.
    for hop in [0, 2, 1, 0, 1, 2, 0].windows(2).cycle().take(18) {
        let [from, to] = [hop[0], hop[1]].map(|at| admin.in_zone(ZONES[at]));
        let is_over = Cell::new(false);
        let travel = async {
            from.travel(chest, ZONES[hop[1]], None).await.unwrap();
            let found = [from.get(pebble).await.is_ok(), to.get(pebble).await.is_ok()];
            assert_eq!(found, [false, true]);
            is_over.set(true);
        };
        let search = async {
            while !is_over.get() {
                let pebbles = Filter::default().of_type("pebble");
                assert_eq!(admin.find_everywhere(pebbles, None).await.unwrap().len(), 1);
                assert!(admin.zone_of(pebble).await.unwrap().is_some());
            }
        };
        tokio::join!(travel, search);
    }
}

#[test]
fn a_mistake_in_the_zones_is_named_with_its_line() {
    for (text, cause) in [
        ("[zones.a]\nworld = 'dmeo'", "world.toml:2"),
        ("[zones.'a b']\nworld = 'blank'", "cannot name this zone"),
        ("[zones.a]\nworld = 'blank'\nentities = [{ type = 'gaet' }]", "world.toml:3"),
        ("[zones.a]\nworld = 'realms'", "zones"),
    ] {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("world.toml"), text).unwrap();
        let refusal = stderr_of_failure(command("world-server").arg("check").arg(folder.path()));
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }
}
