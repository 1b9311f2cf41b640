//! `world-admin` against a real server: the commands and the JSON that outside programs rely on.

use demesne_client_lib::admin::{Filter, NewEntity};
use serde_json::{Value, json};

use crate::support::{TestServer, command, eventually, stdout_of};

const ROOT: &str = "1";
const SMALL_BOX: &str = r#"{"bbox": [-0.2, 0, -0.2, 0.2, 0.4, 0.2]}"#;

#[test]
fn an_entity_is_created_read_changed_moved_and_deleted() {
    let server = TestServer::paused_blank();
    let props =
        r#"{"name": "chest", "lock": {"kind": "iron", "turns": 2}, "__note": [1, 2.5, null]}"#;
    let created = server.json(&["create", "container", "--pos", "-3,1.5,-4", "--props", props]);
    let id = created["id"].as_str().unwrap();
    assert_eq!(created, server.json(&["get", id]));
    assert_eq!([&created["type"], &created["parent"]], ["container", ROOT]);
    assert_eq!(numbers(&created["pos"]), [-3.0, 1.5, -4.0]);
    assert_eq!(numbers(&created["orientation"]), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(created["props"]["__note"], json!([1, 2.5, null]));

    let patched =
        server.json(&["set", id, r#"{"name": null, "lock": {"turns": null, "open": true}}"#]);
    assert_eq!(patched["props"].get("name"), None);
    assert_eq!(patched["props"]["lock"], json!({ "kind": "iron", "open": true }));

    let moved = server.json(&["move", id, "--pos", "7,-2,8", "--orientation", "0,0.6,0,0.8"]);
    assert_eq!(numbers(&moved["pos"]), [7.0, 0.0, 8.0], "a free thing is never below the ground");
    assert_eq!(numbers(&moved["orientation"]), [0.0, 0.6, 0.0, 0.8]);

    let coin = server.create(&["thing", "--in", id]);
    assert_eq!(server.json(&["get", &coin])["pos"], Value::Null);
    assert_eq!(server.json(&["delete", id]), json!({ "deleted": id }));
    let dropped = server.json(&["get", &coin]);
    assert_eq!((&dropped["parent"], &dropped["pos"]), (&json!(ROOT), &moved["pos"]));
}

#[test]
fn a_removed_property_falls_back_to_the_default_of_the_type() {
    let server = TestServer::paused_blank();
    let id = server.create(&["character", "--props", r#"{"reach": 5}"#]);
    let props = server.json(&["set", &id, r#"{"reach": null}"#])["props"].clone();
    assert_eq!((props["reach"].as_f64(), props["speed-ground"].as_f64()), (Some(2.0), Some(4.0)));
    assert_eq!(numbers(&props["bbox"]), [-0.3, 0.0, -0.3, 0.3, 1.8, 0.3]);
}

#[test]
fn sees_seen_by_and_why_agree_and_give_the_numbers() {
    let server = TestServer::paused_blank();
    let far = server.create(&["thing", "--pos", "30,0,30", "--props", SMALL_BOX]);
    let near = server.create(&["thing", "--pos", "-31,0,-31", "--props", SMALL_BOX]);
    let observer = server.create(&["character", "--pos", "-30,0,-30"]);
    assert_eq!(server.json(&["sees", &observer]), json!([ROOT, near, observer]));
    assert_eq!(server.json(&["seen-by", &near]), json!([observer]));
    assert_eq!(server.json(&["seen-by", &far]), json!([]));

    let why = server.json(&["why", &observer, &far]);
    let step = &why["steps"][0];
    assert_eq!(
        [&why["visible"], &step["holder"], &step["domain"]],
        [&json!(false), &json!(ROOT), &json!("physical")]
    );
    let (distance, radius) = (60.0 * 2_f64.sqrt(), 57.29 * 0.2 * 3_f64.sqrt());
    assert!((step["distance"].as_f64().unwrap() - distance).abs() < 1e-3, "{step}");
    assert!((step["radius"].as_f64().unwrap() - radius).abs() < 1e-3, "{step}");

    server.json(&["move", &observer, "--pos", "29,0,29"]);
    assert_eq!(server.json(&["sees", &observer]), json!([ROOT, far, observer]));
}

#[test]
fn an_equipped_item_is_seen_by_bystanders_until_its_slot_is_emptied() {
    let server = TestServer::paused_blank();
    let (holder, bystander) =
        (server.create(&["character"]), server.create(&["character", "--pos", "3,0,0"]));
    let hat = server.create(&["thing", "--in", &holder]);
    assert_eq!(server.json(&["seen-by", &hat]), json!([holder]));
    assert_eq!(
        server.json(&["equip", &holder, "head", &hat])["props"]["outfit"],
        json!({ "head": { "$entity": hat } })
    );
    assert_eq!(server.json(&["seen-by", &hat]), json!([holder, bystander]));
    server.json(&["equip", &holder, "head"]);
    assert_eq!(server.json(&["seen-by", &hat]), json!([holder]));
}

#[test]
fn find_combines_type_parent_and_distance() {
    let server = TestServer::paused_blank();
    let chest = server.create(&["container", "--pos", "3,0,4"]);
    let stone = server.create(&["thing", "--pos", "-6,0,0"]);
    let coin = server.create(&["thing", "--in", &chest]);
    let ids = |filters: &[&str]| {
        let found = server.json(&[&["find"], filters].concat());
        Value::from_iter(found.as_array().unwrap().iter().map(|entity| entity["id"].clone()))
    };
    assert_eq!(ids(&[]), json!([ROOT, chest, stone, coin]));
    assert_eq!(ids(&["--type", "container"]), json!([chest]));
    assert_eq!(ids(&["--in", &chest]), json!([coin]));
    assert_eq!(ids(&["--near", "0,0,0", "--within", "5"]), json!([chest]));
    assert_eq!(
        ids(&["--near", "-1,0,0", "--within", "6", "--type", "thing"]),
        json!([chest, stone])
    );
}

#[tokio::test]
async fn find_returns_every_match_across_its_pages() {
    let server = TestServer::paused_blank();
    let admin = std::sync::Arc::new(server.admin().await);
    let mut creations = tokio::task::JoinSet::new();
    for _ in 0..2500 {
        let admin = admin.clone();
        creations.spawn(async move { admin.create(NewEntity::of("water")).await.unwrap().id });
    }
    let mut created = creations.join_all().await;
    created.sort_unstable();
    let found = admin.find(Filter::default().of_type("water")).await.unwrap();
    assert_eq!(found.iter().map(|entity| entity.id).collect::<Vec<_>>(), created);
}

#[tokio::test]
async fn time_passes_only_while_running_or_by_steps() {
    let server = TestServer::blank();
    assert_eq!(server.json(&["status"])["digest"], Value::Null);
    assert!(server.refusal(&["step"]).contains("pause"));
    let paused = server.json(&["pause"]);
    let tick = paused["tick"].as_u64().unwrap();
    assert_eq!(paused["paused"], true);

    let walker = server.create(&["character", "--props", r#"{"propel": [0, 0, 0.5]}"#]);
    let status = server.json(&["status"]);
    assert_eq!((status["tick"].as_u64(), status["entities"].as_u64()), (Some(tick), Some(2)));
    assert_ne!(status["digest"], paused["digest"]);

    assert_eq!(server.json(&["step"])["tick"], tick + 1);
    let stepped = server.json(&["step", "29"]);
    assert_eq!(stepped["tick"], tick + 30);
    assert!(
        stepped["tick_ms"]["p99"].as_f64()
            >= stepped["tick_ms"]["p50"].as_f64().filter(|&ms| ms > 0.0)
    );
    let z = numbers(&server.json(&["get", &walker])["pos"])[2];
    assert!((z - 2.0).abs() < 0.05, "half of 4 m/s for a second is not {z} m");

    assert_eq!(server.json(&["resume"])["paused"], false);
    eventually(async || server.json(&["status"])["tick"].as_u64() > Some(tick + 35)).await;
}

#[test]
fn the_blank_world_is_flat_to_its_edges() {
    let server = TestServer::paused_blank();
    let ground = server.json(&["ground", "-1024", "1024"]);
    assert_eq!((ground["height"].as_f64(), ground["slope"].as_f64()), (Some(0.0), Some(0.0)));
    assert_eq!(numbers(&ground["normal"]), [0.0, 1.0, 0.0]);
}

#[test]
fn a_change_that_was_answered_survives_a_kill() {
    let mut server = TestServer::blank();
    let created =
        server.json(&["create", "thing", "--pos", "1,2,3", "--props", r#"{"name": "kept"}"#]);
    server.restart(&[]);
    assert_eq!(server.json(&["get", created["id"].as_str().unwrap()]), created);
    assert_ne!(json!(server.create(&["thing"])), created["id"]);
}

#[test]
fn a_server_is_also_reached_by_its_url_and_tables_keep_text_as_text() {
    let server = TestServer::paused_blank();
    let id = server.create(&["thing", "--props", r#"{"name": "red\u001b[31m"}"#]);
    let mut admin = command("world-admin");
    admin.args(["--server", &server.url, "--token-file"]).arg(server.data().join("admin.token"));
    let table = stdout_of(admin.args(["get", &id]));
    assert!(table.contains("red") && !table.contains('\u{1b}'), "{table:?}");
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}
