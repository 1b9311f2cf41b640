//! An entity outlives its type.

use std::fs;

use demesne_client_lib::Vec3;
use serde_json::json;
use tempfile::TempDir;

use super::{Engine, Storage, on_both};
use crate::support::{PATIENCE, command, promptly, stdout_of, until};

on_both!(an_entity_whose_type_was_removed_survives_load_play_save_and_the_types_return);

async fn an_entity_whose_type_was_removed_survives_load_play_save_and_the_types_return(
    engine: Engine,
) {
    let (scratch, storage) = (TempDir::new().unwrap(), Storage::new(engine));
    let folder = scratch.path().join("cellar");
    stdout_of(command("world-server").arg("new").arg(&folder));
    let types = folder.join("types/barrels.toml");
    let declaration = "[barrel]\nextends = 'container'\nage = 12\n";
    fs::write(&types, declaration).unwrap();
    let mut server = storage.start(&["--world", folder.to_str().unwrap()]);
    let barrel = server.make("barrel --pos 1.5,0,0", json!({ "label": "ale" }));
    let coins = server.make(format!("thing --in {barrel}"), json!({ "amount": 7 }));
    let before = [barrel, coins].map(|id| server.run(format!("get {id}")));

    fs::remove_file(&types).unwrap();
    server.restart(&storage.args(&[]));
    assert!(server.log().contains("inert"), "{}", server.log());
    let mut ada = server.join("Ada").await;
    promptly(ada.open(barrel)).await.unwrap_err();
    let stone = server.make("thing --pos 0,0,-1", json!({}));
    promptly(ada.pick_up(stone)).await.unwrap();
    ada.walk_to(Vec3::new(0.3, 0.0, 0.6), 0.2, PATIENCE).await.unwrap();

    // Through a kill, a clean stop that folds the journal, and a readable backup.
    server.restart(&storage.args(&[]));
    assert!(server.signal("TERM").success());
    server.restart(&storage.args(&[]));
    let file = scratch.path().join("cellar.jsonl");
    server.json(&["backup", file.to_str().unwrap()]);

    fs::write(&types, declaration).unwrap();
    server.restart(&storage.args(&[]));
    let target = Storage::new(engine);
    for server in [server, target.start(&["--restore", file.to_str().unwrap()])] {
        assert_eq!([barrel, coins].map(|id| server.run(format!("get {id}"))), before);
        let mut ada = server.join("Ada").await;
        until(&mut ada, |view| view.contains(barrel) && view.contains(stone)).await;
        promptly(ada.open(barrel)).await.unwrap();
        assert_eq!(promptly(ada.pick_up(coins)).await, Ok(Some(coins)));
    }
}
